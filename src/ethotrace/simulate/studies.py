"""Study folders of simulated animals. `study.toml` is written last, and marks the folder as whole."""

from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from ethotrace.io.encode import write_video
from ethotrace.io.labels import label_table
from ethotrace.io.tables import write_table
from ethotrace.jobs import Runner
from ethotrace.model import Span
from ethotrace.simulate import acts, camera, shrew
from ethotrace.simulate.swim import simulate_swim

_WATERMAZE = """\
format = 1
assay = "watermaze"
title = "Simulated water maze"
simulated = true
trial_limit_s = 60

[arenas.pool]
shape = "circle"
centre = [0, 0]
radius = 75
width_cm = 150
goal = { centre = [-28, 26], radius = 5 }
"""

_EMESIS = """\
format = 1
assay = "emesis"
title = "Simulated emesis"
simulated = true

[emesis]
acute_hours = 0.00625  # the clips are short; in a real study this is 24
"""


def write_watermaze_study(folder: Path, animals: int = 8, seed: int = 0) -> None:
    """Two groups of `animals`, of which one learns more slowly, over four days of three trials."""
    rng = np.random.default_rng(seed)
    design, truth = [], []
    for (group, pace), number in product({"control": 0.085, "lesion": 0.035}.items(), range(1, animals + 1)):
        animal, gift = f"{group[0]}{number:02}", rng.normal(0.05, 0.05)
        for trial in range(1, 13):
            name = f"{animal}-t{trial:02}"
            track, labels = simulate_swim(name, float(np.clip(gift + pace * (trial - 1), 0, 1)), rng)
            table = pd.DataFrame({"time_s": track.time_s, "x": track.xy[:, 0], "y": track.xy[:, 1]})
            write_table(folder / "tracks" / f"{name}.csv", table.round(2))
            design.append((name, f"tracks/{name}.csv", animal, group, (trial + 2) // 3, trial))
            truth += labels
    _finish(
        folder,
        pd.DataFrame(design, columns=["recording", "file", "animal", "group", "day", "trial"]),
        truth,
        _WATERMAZE,
    )


def write_emesis_study(
    folder: Path, runner: Runner, animals: int = 4, duration_s: float = 45, seed: int = 0
) -> None:
    """Two groups of `animals` given an emetic, of which one also had an antiemetic."""
    groups = {"vehicle": 0.5, "antiemetic": 0.1}
    cast = [(f"{group[0]}{number}", group) for group, number in product(groups, range(1, animals + 1))]
    tasks = [(name, groups[group], [seed, number]) for number, (name, group) in enumerate(cast)]
    truth = runner.map("Simulating video", partial(_film, folder, duration_s), tasks)
    rows = [(name, f"videos/{name}.mp4", name, group) for name, group in cast]
    design = pd.DataFrame(rows, columns=["recording", "file", "animal", "group"])
    _finish(folder, design, [label for labels in truth for label in labels], _EMESIS)


def _film(folder: Path, duration_s: float, task: tuple[str, float, list[int]]) -> list[Span]:
    name, share, seed = task
    rng, stage = np.random.default_rng(seed), camera.Stage()
    script = shrew.everyday(rng, ["typical", *rng.permutation(acts.EPISODES)], share)
    motion, events = shrew.live(script, duration_s, 30, stage.cage, rng)
    write_video(folder / "videos" / f"{name}.mp4", camera.film(motion, stage, rng), 30)
    episodes = [Span(name, round(x.start_s, 3), round(x.end_s, 3), "emesis") for x in events if x.retches_s]
    return [Span(name, 0, duration_s, "scored"), *episodes]


def _finish(folder: Path, design: pd.DataFrame, truth: list[Span], settings: str) -> None:
    write_table(folder / "recordings.csv", design)
    write_table(folder / "simulated-truth.csv", label_table(truth).assign(rater="simulator"))
    (folder / "study.toml").write_text(settings, encoding="utf-8")


DEMONSTRATIONS: dict[str, Callable[[Path, Runner], None]] = {
    "watermaze": lambda folder, _: write_watermaze_study(folder),
    "emesis": write_emesis_study,
}
"""What writes each study of the demo, by the name of its folder."""
