"""Accuracy and speed of the emesis detectors. Every episode here is simulated."""

import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import av
import cages
import cv2
import fit_emesis
import numpy as np
import pandas as pd
import repertoire
import warping
from cages import tracked
from examples import WARPS
from harness import main
from scipy.stats import chi2

from ethotrace.assays.emesis.candidates import can_count, find_candidates, size_fault
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.detection import detect
from ethotrace.assays.emesis.episode import EMESIS, interval_s
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.network import EMBEDDING
from ethotrace.assays.emesis.settings import Detection
from ethotrace.io.encode import write_video
from ethotrace.jobs import Runner
from ethotrace.model import Span
from ethotrace.scoring import match
from ethotrace.vision.footage import Footage

BUILT_IN = Cascade()
FIRST_STAGE = replace(
    BUILT_IN, network=fit_emesis.silent_network(), blend=np.r_[0, 1, 0, np.zeros(EMBEDDING)]
)
THRESHOLDS = 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 0.8, 0.9, 0.95, 0.99


def unseen_cages(work: Path):
    """With episodes; and with none. No choice in the detector was made on these."""
    busy = cages.filmed(work, range(3000, 3048), 4, partial(cages.everyday, 0.15))
    return busy, cages.filmed(work, range(2024, 2144), 10, partial(cages.everyday, 0))


@cache
def without(data: Path, work: Path, mouse: str) -> Cascade:
    """Both stages, fitted like the built-in ones but without that mouse."""
    import fit_network  # which needs torch

    others = [x for x in WARPS if x != mouse]
    return Cascade(fit_emesis.fit(data, work, others), fit_network.fit(data, work, others))


def unseen(data: Path, work: Path, videos, mice, threshold=0.5):
    return [
        default([video], threshold, without(data, work, x))[0] for video, x in zip(videos, mice, strict=True)
    ]


def default(videos, threshold=0.5, model=BUILT_IN):
    return [
        detect(x, model, Detection(threshold=threshold)).labelled(EMESIS)
        for x in find_candidates(videos, model.band, model.network, Runner())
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


def real(data: Path, work: Path) -> None:
    """Every real video that can be judged, with its likeliest bout. None of these animals retches."""
    paths = sorted(x for folder in ("video", "scenes") for x in (data / folder).glob("*.mp4"))
    for path, video in zip(paths, tracked(work, paths), strict=True):
        if (
            video.observed.total_s
            and not size_fault(video)
            and can_count(video.footage.frame_s, BUILT_IN.band)
        ):
            model = without(data, work, path.stem) if path.stem in WARPS else BUILT_IN
            for name, own in {"built in": BUILT_IN, "unseen": model}.items():
                top = default([video], 0.01, own)[0].confidence.max(initial=0)
                print(f"{path.name}, {video.observed.total_s:.0f} s, {name}: top confidence {top:.2f}")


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
    (videos, events), (quiet, _) = unseen_cages(work)
    truths, hours = list(map(simulated, events)), sum(x.observed.total_s for x in quiet) / 3600
    for name, model in {"default": BUILT_IN, "first stage": FIRST_STAGE}.items():
        found, false = (default(own, min(THRESHOLDS), model) for own in (videos, quiet))
        for threshold in THRESHOLDS:
            report(f"{name} at {threshold}", videos, truths, [x[x.confidence >= threshold] for x in found])
            count = sum((x.confidence >= threshold).sum() for x in false)
            most = chi2.ppf(0.95, 2 * count + 2) / 2 / hours
            print(
                f"    with no retching: {count} in {hours:.1f} h, {count / hours:.2f} an hour (95%: under {most:.2f})"
            )


def published(data: Path, work: Path) -> None:
    taught, lived = cages.filmed(work, range(8), 3, partial(cages.everyday, 0.2))
    (videos, events), _ = unseen_cages(work)
    found = huang(taught, list(map(simulated, lived))).detect_in(videos, Runner())
    report("huang", videos, list(map(simulated, events)), found)


def left_out(data: Path, work: Path) -> None:
    """Episodes with no stillness beside them; and ways of retching and other acts that were never fitted to."""
    for life, first in ((repertoire.restless, 4000), (repertoire.strange, 4100)):
        videos, events = cages.filmed(work, range(first, first + 12), 4, life)
        for name, model in {"default": BUILT_IN, "first stage": FIRST_STAGE}.items():
            report(
                f"{life.__name__}, {name}", videos, list(map(simulated, events)), default(videos, 0.5, model)
            )


def speed(data: Path, work: Path) -> None:
    """A mouse that never rests, over and over for 72 hours."""
    (video,) = tracked(work, [data / "video/round.mp4"])
    (part,) = video.footage.parts
    parts = [replace(part, offset_s=offset_s) for offset_s in np.arange(0, 72 * 3600, part.end_s)]
    chunks = tuple(replace(chunk, part=part) for part in parts for chunk in video.chunks)
    long = replace(video, key=f"72 h at {time.time()}", footage=Footage(tuple(parts)), chunks=chunks)
    for name, threshold in (("detection", 0.5), ("a new threshold", 0.3)):
        started = time.perf_counter()
        default([long], threshold)
        print(f"{name}: {time.perf_counter() - started:.1f} s for {long.footage.duration_s / 3600:.0f} h")


if __name__ == "__main__":
    parts = clips, real, sizes, warps, home_cage, published, left_out, speed
    main(__doc__, **{part.__name__: part for part in parts})
