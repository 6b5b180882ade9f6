"""Learning what the built-in model does not know from ten labelled episodes, through the commands. All is simulated."""

import shutil
from pathlib import Path

import cages
import emesis
import numpy as np
import pandas as pd
import repertoire
from harness import ethotrace, main

from ethotrace.model import Span, Spans
from ethotrace.simulate import shrew
from ethotrace.simulate.body import HALF_WIDTH

LABELS = 10


def ferret(seconds, fps, cage, rng):
    """A slender animal that retches at about 1 Hz, for 10 s."""
    script = shrew.everyday(rng, ["typical:10"], 0.06)
    motion, events = shrew.live(script, seconds, fps, cage, rng, rate_hz=1)
    motion.swell[:] -= 0.3 * HALF_WIDTH
    return motion, events


def learned(work: Path, name: str, videos, events) -> None:
    """Train on key presses for the first ten episodes, and count in the animals that gave none of them."""
    study, truths = work / name, list(map(emesis.simulated, events))
    shutil.rmtree(study, ignore_errors=True)
    study.mkdir()
    (study / "cache").symlink_to((work / "cache").resolve())  # so that nothing is tracked again
    (study / "study.toml").write_text('assay = "emesis"\nsimulated = true\n')
    files = [video.footage.parts[0].video.path.resolve() for video in videos]
    design = pd.DataFrame({"recording": range(len(files)), "file": files, "animal": range(len(files))})
    design.to_csv(study / "recordings.csv", index=False)
    presses = [(n, x.end_s + 0.5, "emesis") for n, own in enumerate(truths) for _, x in own][:LABELS]
    pd.DataFrame(presses, columns=["recording", "start_s", "label"]).to_csv(
        study / "presses.csv", index=False
    )
    others = slice(presses[-1][0] + 1, None)
    for state in ("untrained", "trained"):
        if state == "trained":
            ethotrace("labels", "import", study, study / "presses.csv")
            ethotrace("train", study)
        ethotrace("run", study)
        table, retches = (pd.read_csv(study / f"results/{x}.csv") for x in ("episodes", "retches"))
        found = [
            Spans(
                Span(
                    "",
                    x.start_s,
                    x.end_s,
                    "emesis",
                    events_s=tuple(retches.query(f"recording == {n} and episode == {k}")["time_s"]),
                )
                for k, x in enumerate(table[table["recording"] == n].itertuples(), 1)
            )
            for n in range(len(videos))
        ]
        emesis.report(f"{name}, {state}", videos[others], truths[others], found[others])
    print(f"    episodes last {np.median([x.duration_s for own in truths for _, x in own]):.1f} s")


def slower(data: Path, work: Path) -> None:
    learned(work, "ferrets", *cages.filmed(work, range(4200, 4216), 5, ferret))


def other_ways(data: Path, work: Path) -> None:
    learned(work, "strangers", *cages.filmed(work, range(4100, 4112), 4, repertoire.strange))


if __name__ == "__main__":
    main(__doc__, slower=slower, other_ways=other_ways)
