"""A lab's own behaviours: real freezing, simulated grooming and scratching on video, and twenty pose files."""

import shutil
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from harness import ethotrace, main

import ethotrace as et

import posing  # isort: skip (from tests, which the harness makes importable)
from ethotrace.io.encode import write_video
from ethotrace.io.labels import label_table
from ethotrace.simulate import camera, shrew

RATES = {"mouse-1": 50, "mouse-2": 30}
BOUTS = 20  # of each behaviour, that are labelled
VIDEO_S, TRAINING, UNSEEN = 180, 8, 4
ACTS = ("groom", "scratch")


def new_study(folder: Path, rows: list[dict], settings: str = "") -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    pd.DataFrame(rows).to_csv(folder / "recordings.csv", index=False)
    (folder / "study.toml").write_text(f'assay = "behaviour"\n{settings}')
    return folder


def freezing(data: Path, work: Path) -> None:
    rows = [
        {"recording": x, "file": (data / f"freezing/{x}.csv").resolve(), "animal": x, "fps": fps}
        for x, fps in RATES.items()
    ]
    for seed in range(8):
        study = new_study(work / "freezing", rows, f"seed = {seed}\n")
        et.import_labels(study, data / "freezing/labels.csv")
        table = et.validate(study, workers=1).tables["validation_animals"]
        print(
            table.round(3).to_string() if not seed else f"seed {seed}: {table['frame_f1'].round(3).tolist()}"
        )


def filmed(data: Path, work: Path) -> None:
    """Each of the first animals is scored from its start, for as long as it takes to label its share of the bouts."""
    truth = []
    for number in range(TRAINING + UNSEEN):
        rng, stage = np.random.default_rng([21, number]), camera.Stage()
        motion, events = shrew.live(shrew.everyday(rng), VIDEO_S, 30, stage.cage, rng)
        truth += [
            et.Span(f"a{number}", x.start_s, min(x.end_s, VIDEO_S), x.kind) for x in events if x.kind in ACTS
        ]
        if not (path := work / f"a{number}.mp4").exists():
            write_video(path, camera.film(motion, stage, rng), 30)
    names = [f"a{number}" for number in range(TRAINING + UNSEEN)]
    study = new_study(work / "filmed", [{"recording": x, "file": f"../{x}.mp4", "animal": x} for x in names])
    labels = []
    for act in ACTS:
        own = sorted(
            (x for x in truth if x.label == act and x.recording in names[:TRAINING]), key=lambda x: x.end_s
        )
        until_s = own[BOUTS - 1].end_s
        labels += own[:BOUTS]
        for name in names[:TRAINING]:
            begun_s = min([until_s, *(x.start_s for x in own[BOUTS:] if x.recording == name)])
            labels.append(et.Span(name, 0, begun_s, f"scored_{act}"))
    label_table(labels).to_csv(work / "labels.csv", index=False)
    ethotrace("labels", "import", study, work / "labels.csv")
    ethotrace("train", study)
    ethotrace("run", study)
    for act in ACTS:
        print(
            f"simulated {act}, {BOUTS} bouts labelled, {UNSEEN} other animals:",
            scores(study, truth, act, names[TRAINING:]),
        )


def scores(study: Path, truth: list, act: str, names: list[str]) -> str:
    real, found = (
        et.Spans(x for x in own if x.label == act and x.recording in names)
        for own in (truth, et.Study(study).results.ethogram)
    )
    pairs = [(real.of(name).intervals(), found.of(name).intervals()) for name in names]
    frames = 2 * sum((a & b).total_s for a, b in pairs) / sum(a.total_s + b.total_s for a, b in pairs)
    bouts = 2 * sum(x is not None for x in et.scoring.match(real, found)) / (len(real) + len(found))
    error = sum(abs(a.total_s - b.total_s) for a, b in pairs) / sum(a.total_s for a, _ in pairs)
    return f"frame F1 {frames:.2f}, bout F1 {bouts:.2f} on {len(real)} bouts, totals out by {error:.0%}"


def twenty(data: Path, work: Path) -> None:
    shutil.rmtree(work / "twenty", ignore_errors=True)
    study = posing.write_study(work / "twenty", 20, 300)
    ethotrace("labels", "import", study, study / "truth.csv")
    for command in ("train", "validate", "run"):
        print(f"{command}: {ethotrace(command, study, '--workers', 2)[0]:.0f} s")
    print(pd.read_csv(study / "results/validation_behaviours.csv").round(2).to_string())


def proposals(data: Path, work: Path) -> None:
    """A simulated rater labels 12 random clips of eight animals, and then three times 6 more, proposed or random."""
    shutil.rmtree(work / "proposals", ignore_errors=True)
    study = posing.write_study(work / "proposals", 12, 180)
    truth, names = et.Spans.from_frame(pd.read_csv(study / "truth.csv")), [f"m{n}" for n in range(12)]
    for seed in range(3):
        for way in ("proposed", "random"):
            shutil.rmtree(study / "labels", ignore_errors=True)
            every = [
                et.Span(name, at_s, at_s + 10, "scored") for name in names[:8] for at_s in range(0, 180, 10)
            ]
            order, done = [every[n] for n in np.random.default_rng(seed).permutation(len(every))], []
            for turn, size in zip(count(), (12, 6, 6, 6)):
                offered = et.Study(study).results.clips if turn and way == "proposed" else order
                clips = [x for x in offered if x.recording in names[:8] and x not in done][:size]
                done += clips
                labels = [
                    x
                    for c in clips
                    for x in truth.of(c.recording).intersect(et.Intervals.of([(c.start_s, c.end_s)]))
                ]
                label_table(labels).to_csv(work / f"round-{turn}.csv", index=False)
                et.import_labels(study, work / f"round-{turn}.csv")
                et.run(study, workers=1)
            for act in ("explore", *ACTS):
                print(seed, way, act, scores(study, list(truth), act, names[8:]), flush=True)


if __name__ == "__main__":
    main(__doc__, freezing=freezing, filmed=filmed, twenty=twenty, proposals=proposals)
