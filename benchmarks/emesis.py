"""Accuracy and speed of the emesis detectors. Every episode here is simulated."""

import shutil
import time
from dataclasses import replace
from pathlib import Path

import av
import cages
import cv2
import numpy as np
import pandas as pd
import warping
from fit_emesis import WARPS, fit, tracked
from harness import main

from ethotrace.assays.emesis.candidates import find_candidates
from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.detection import detect
from ethotrace.assays.emesis.episode import EMESIS, interval_s
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.settings import Detection
from ethotrace.io.encode import write_video
from ethotrace.jobs import Runner
from ethotrace.model import Span
from ethotrace.scoring import match
from ethotrace.vision.footage import Footage

BUILT_IN = Classifier.built_in()
UNSEEN_SEEDS = range(1000, 1024)


def unseen(data: Path, work: Path, videos, mice):
    """Each video's episodes, by a classifier that was fitted like the built-in one, but without that mouse."""
    classifiers = {mouse: fit(data, work, [x for x in WARPS if x != mouse]) for mouse in set(mice)}
    return [
        default([video], classifier=classifiers[mouse])[0] for video, mouse in zip(videos, mice, strict=True)
    ]


def default(videos, threshold=0.5, classifier=BUILT_IN):
    return [
        detect(x, classifier, Detection(threshold=threshold)).labelled(EMESIS)
        for x in find_candidates(videos, BUILT_IN.band, Runner())
    ]


def huang(videos, truths) -> Huang:
    return Huang.train(
        [v.outlines(x.start_s, x.end_s) for v, own in zip(videos, truths, strict=True) for _, x in own]
    )


def simulated(events):
    return [
        (x.kind, Span("", x.start_s, x.end_s, EMESIS, events_s=tuple(x.retches_s)))
        for x in events
        if len(x.retches_s) > 2
    ]


def listed(path: Path):
    rows = pd.read_csv(path.with_suffix(".csv")).query("kind == 'episode'").itertuples()
    return [
        (
            path.stem,
            Span(
                "", x.start_s, x.end_s, EMESIS, events_s=tuple(x.start_s + np.arange(x.retches) / x.rate_hz)
            ),
        )
        for x in rows
    ]


def report(name: str, videos, truths, detected) -> None:
    rows, alarms = [], 0
    for own, found in zip(truths, detected, strict=True):
        matches = [None if n is None else found[n] for n in match([episode for _, episode in own], found)]
        alarms += len(found) - sum(map(bool, matches))
        for (kind, true), ours in zip(own, matches, strict=True):
            errors = (
                (len(ours.events_s) - len(true.events_s), 1 / interval_s(ours) - 1 / interval_s(true))
                if ours
                else ()
            )
            rows.append((kind, bool(ours), *np.abs(errors or [np.nan] * 2)))
    table = pd.DataFrame(rows, columns=["kind", "found", "count", "rate"])
    hours = sum(video.observed.total_s for video in videos) / 3600
    print(
        f"{name}: {table['found'].sum()} of {len(table)} ({table['found'].mean():.3f}), {alarms} false alarms in "
        f"{hours:.2f} h ({alarms / hours:.1f} an hour), count within one {(table['count'].dropna() <= 1).mean():.0%}, "
        f"median rate error {table['rate'].median():.2f} Hz"
    )
    print("   ", "; ".join(f"{kind} {x.sum()}/{len(x)}" for kind, x in table.groupby("kind")["found"]))


def clips(data: Path, work: Path) -> None:
    paths = sorted((data / "retching").glob("*.mp4"))
    videos, truths = tracked(work, paths), [listed(path) for path in paths]
    report("default", videos, truths, default(videos))
    report(
        "default, without the mouse", videos, truths, unseen(data, work, videos, [x.stem[:-2] for x in paths])
    )
    for taught, tested in ((0, 1), (1, 0)):
        found = huang([videos[taught]], [truths[taught]]).detect_in([videos[tested]], Runner())
        report(f"huang, trained on {paths[taught].stem}", [videos[tested]], [truths[tested]], found)
    mice = [data / "video" / f"{name}.mp4" for name in ("round", "box", "bedding")]
    for path, found in zip(mice, default(tracked(work, mice), threshold=0.01), strict=True):
        confidence = np.array([0, *(episode.confidence for episode in found)])
        print(f"{path.name}: {np.sum(confidence >= 0.5)} episodes; top confidence {confidence.max():.2f}")


def shrunk(path: Path, scale: float, target: Path) -> Path:
    if not target.exists():
        with av.open(str(path)) as container:
            stream = container.streams.video[0]
            size = 2 * round(scale * stream.width / 2), 2 * round(scale * stream.height / 2)
            frames = (frame.to_ndarray(format="gray") for frame in container.decode(stream))
            small = (cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames)
            write_video(target, small, float(stream.average_rate))
    return target


def sizes(data: Path, work: Path) -> None:
    """The clips, shrunk until the animal is of each length in pixels."""
    paths = sorted((data / "retching").glob("*.mp4"))
    own, truths = [video.body_length() for video in tracked(work, paths)], [listed(path) for path in paths]
    print("lengths:", np.round(own, 1))
    for length in (32, 26, 20):
        small = [
            shrunk(x, length / full, work / f"{x.stem}-{length}.mp4")
            for x, full in zip(paths, own, strict=True)
        ]
        videos = tracked(work, small)
        report(f"{length} px", videos, truths, default(videos))


def warps(data: Path, work: Path) -> None:
    sources = tracked(work, [data / "video/box.mp4", data / "video/round.mp4"])
    made = [
        warping.record(source, work / f"warp-{seed}.mp4", seed) for seed, source in enumerate(sources, 10)
    ]
    videos = tracked(work, [path for path, _ in made])
    truths = [simulated(events) for _, events in made]
    report("default", videos, truths, default(videos))
    report("default, without the mouse", videos, truths, unseen(data, work, videos, ["box", "round"]))


def home_cage(data: Path, work: Path) -> None:
    taught = cages.record_all(work, range(8), minutes=3, share=0.2)
    model = huang(tracked(work, [path for path, _ in taught]), [simulated(events) for _, events in taught])
    made = cages.record_all(work, UNSEEN_SEEDS, minutes=4, share=0.15)
    videos, truths = tracked(work, [path for path, _ in made]), [simulated(events) for _, events in made]
    for threshold in (0.5, 0.8):
        report(f"default at {threshold}", videos, truths, default(videos, threshold))
    report("huang", videos, truths, model.detect_in(videos, Runner()))


def speed(data: Path, work: Path) -> None:
    """A mouse that never rests, over and over for 72 hours."""
    (video,) = tracked(work, [data / "video/round.mp4"])
    (part,) = video.footage.parts
    parts = [replace(part, offset_s=offset_s) for offset_s in np.arange(0, 72 * 3600, part.end_s)]
    chunks = tuple(replace(chunk, part=part) for part in parts for chunk in video.chunks)
    long = replace(video, key="72 h", footage=Footage(tuple(parts)), chunks=chunks)
    shutil.rmtree(work / "cache" / "bouts", ignore_errors=True)
    for name, threshold in (("detection", 0.5), ("a new threshold", 0.3)):
        started = time.perf_counter()
        default([long], threshold)
        print(f"{name}: {time.perf_counter() - started:.1f} s for {long.footage.duration_s / 3600:.0f} h")


if __name__ == "__main__":
    main(__doc__, clips=clips, sizes=sizes, warps=warps, home_cage=home_cage, speed=speed)
