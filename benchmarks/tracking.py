"""Accuracy of the tracker, and the time of one fit."""

import time
import timeit
from fractions import Fraction
from itertools import islice, pairwise
from pathlib import Path

import av
import joblib
import numpy as np
import pandas as pd
from harness import ethotrace, main

from ethotrace.jobs import Cache, Runner
from ethotrace.model import Recording
from ethotrace.shape import landmarks
from ethotrace.shape.fit import fit
from ethotrace.vision.follow import ITERATIONS
from ethotrace.vision.pipeline import track_videos


def tracked(work: Path, *videos: Path) -> pd.DataFrame:
    ethotrace("track", *videos, "-o", work / "track.csv")
    return pd.read_csv(work / "track.csv")


def point(table: pd.DataFrame, prefix: str = "") -> np.ndarray:
    return (table[f"{prefix}x"] + 1j * table[f"{prefix}y"]).to_numpy()


def report_accuracy(data: Path, track, names=("stills", "box", "round")) -> None:
    """`track` gives the table for a video."""
    references = {"stills": "stills", "box": "box-deeplabcut", "round": "round-tracktor"}
    for name in names:
        truth = pd.read_csv(data / f"video/{references[name]}.csv")
        truth = truth[truth["likelihood"] > 0.9] if "likelihood" in truth else truth
        ours = track(data / f"video/{name}.mp4").loc[truth["frame"]]
        if "nose_x" not in truth:
            off = np.abs(point(ours) - point(truth))
            print(
                f"{name}: median {np.nanmedian(off):.2f} px, {np.mean(off < 8):.2%} of {len(truth)} within 8 px"
            )
            continue
        nose, tail = (
            np.nanmedian(np.abs(point(ours, end) - point(truth, end))) for end in ("nose_", "tail_")
        )
        ours_axis, true_axis = (point(table, "nose_") - point(table, "tail_") for table in (ours, truth))
        facing = np.mean((ours_axis * true_axis.conj()).real > 0)
        print(f"{name}: nose {nose:.1f} px, tail base {tail:.1f} px, facing {facing:.1%} of {len(truth)}")


def accuracy(data: Path, work: Path) -> None:
    report_accuracy(data, lambda video: tracked(work, video))
    empty = tracked(work, data / "video/empty.wmv")
    print(f"empty: an animal in {empty['x'].count()} of {len(empty)} frames")


def troubles(data: Path, work: Path) -> None:
    from encoding import encode

    with av.open(str(data / "video/round.mp4")) as container:
        frames = [frame.to_ndarray(format="gray") for frame in islice(container.decode(video=0), 1800)]
    truth = point(pd.read_csv(data / "video/round-tracktor.csv").set_index("frame").reindex(range(1800)))
    every = np.arange(1800)
    kept = every[
        (every % 600 % 599 == 0) | (np.random.default_rng(0).random(1800) > 0.1) & (every // 20 != 50)
    ]
    dimmed = [
        frame if number < 900 else (0.5 * frame).astype(np.uint8) for number, frame in enumerate(frames)
    ]
    camcorder = {"codec": "mpeg2video", "interlaced": True, "bf": "2", "aspect": Fraction(8, 9)}

    def write(name, pictures, numbers, parts, **options):
        return [
            encode(work / f"{part}-{name}", [pictures[i] for i in own], stamps=own - own[0], **options)
            for part in range(parts)
            for own in [numbers[numbers * parts // 1800 == part]]
        ]

    cases = {
        "interlaced MPEG-2": (every, write("a.mpg", frames, every, 1, **camcorder)),
        "three parts": (every, write("b.mp4", frames, every, 3)),
        "dropped frames": (kept, write("c.mp4", frames, kept, 1)),
        "lights dimmed": (every, write("d.mp4", dimmed, every, 1)),
        "all four at once": (kept, write("e.ts", dimmed, kept, 3, **camcorder)),
    }
    for name, (numbers, files) in cases.items():
        ours = tracked(work, *files)
        right = (np.abs(point(ours) - truth[numbers]) < 8) & (np.abs(ours["time_s"] - numbers / 30) < 0.005)
        print(f"{name}: {len(ours)} rows for {len(numbers)} frames, {right.mean():.1%} within 8 px and 5 ms")


def _decode(path: Path, first_s: float, last_s: float) -> None:
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        container.seek(int(first_s * av.time_base))
        next((frame for frame in container.decode(video=0) if frame.time >= last_s), None)


def decoding_s(path: Path) -> float:
    """The time to decode and nothing else, with one process on each core and no time spent starting them."""
    with av.open(str(path)) as container:
        edges = np.linspace(0, container.duration / av.time_base, joblib.cpu_count() + 1)
    with joblib.Parallel(-1) as pool:
        pool(joblib.delayed(_decode)(path, 0, 1) for _ in edges)
        started = time.perf_counter()
        pool(joblib.delayed(_decode)(path, *span) for span in pairwise(edges))
        return time.perf_counter() - started


def one_fit(data: Path, work: Path) -> None:
    from pycpd import DeformableRegistration

    (video,) = track_videos([Recording("", (data / "video/box.mp4",), {})], Cache(work / "cache"), Runner(1))
    before, now = landmarks.as_complex(video.outlines(10, 11).points[:2].astype(float))
    edge = landmarks.evenly(np.append(now, now[0]), 100)
    pair = [landmarks.as_pairs((points - edge.mean()) / edge.std()) for points in (edge, before)]
    ways = {
        f"ours, {ITERATIONS} iterations as in tracking": lambda: fit(
            video.shape, edge, before, iterations=ITERATIONS
        ),
        "ours, 30 iterations": lambda: fit(video.shape, edge, before, iterations=30),
        "pycpd, to its own tolerance": lambda: DeformableRegistration(X=pair[0], Y=pair[1]).register(),
    }
    for name, way in ways.items():
        print(f"{name}: {min(timeit.repeat(way, number=20, repeat=5)) / 20 * 1000:.3f} ms")


if __name__ == "__main__":
    main(__doc__, accuracy=accuracy, troubles=troubles, one_fit=one_fit)
