"""Simulated home-cage recordings for fitting and measuring the emesis detector. One seed is one animal."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
from repertoire import KINDS

from ethotrace.io.encode import write_video
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Recording
from ethotrace.simulate import camera, shrew
from ethotrace.vision.pipeline import track_videos


def everyday(share: float, seconds: float, fps: float, cage: complex, rng: np.random.Generator):
    """The simulator's own life. `share` of its acts are retching."""
    return shrew.live(shrew.everyday(rng, list(rng.permutation(KINDS)), share), seconds, fps, cage, rng)


def record(folder: Path, minutes: float, life, seed: int) -> tuple[Path, list[shrew.Event]]:
    """Film one animal, unless that was done before. `life` is like `everyday` without its first argument."""
    video, truth = folder / f"cage-{seed}.mp4", folder / f"cage-{seed}.json"
    if not truth.exists():
        rng = np.random.default_rng(seed)
        length, light = 36 * 2.4 ** rng.random(), rng.random() < 0.15
        frugal = rng.random() < 0.35  # a camera that smooths away its noise, and with it some small movements
        stage = camera.Stage(
            width=int(max(224, 3.8 * length)) // 16 * 16,
            height=int(max(160, 2.9 * length)) // 16 * 16,
            body_length=length,
            surface="bare" if frugal else "bedding",
            floor=55 if light else rng.uniform(110, 200),
            coat=205 if light else rng.uniform(20, 45),
            noise=0.3 if frugal else rng.uniform(1, 3.5),
            bedding_moves_s=tuple(np.sort(rng.uniform(0, 60 * minutes, 2))),
            lights=((40 * minutes, rng.uniform(0.4, 0.9)),),
        )
        fps = float(rng.choice([25, 25, 30, 30, 30, 30, 60]))
        motion, events = life(60 * minutes, fps, stage.cage, rng)
        write_video(
            video, camera.film(motion, stage, rng), fps, quality=int(rng.integers(18, 27) + 5 * frugal)
        )
        truth.write_text(json.dumps([asdict(event) for event in events]))
    return video, [shrew.Event(**event) for event in json.loads(truth.read_text())]


def tracked(work: Path, paths):
    return track_videos([Recording("", (path,), {}) for path in paths], Cache(work / "cache"), Runner())


def filmed(work: Path, seeds: Sequence[int], minutes: float, life):
    """The tracked video of each seed's animal, and all that each did."""
    paths, events = zip(*Runner().map("Filming", partial(record, work, minutes, life), seeds), strict=True)
    return tracked(work, paths), events
