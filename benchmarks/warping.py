"""Simulated episodes in real footage of mice, which move the body in several unlike ways.

The video slows almost to a stop, and the picture of the animal is warped. No model is fitted to these.
"""

import json
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np

from ethotrace.io.encode import write_video
from ethotrace.simulate import acts
from ethotrace.simulate.shrew import Event
from ethotrace.vision.tracked import TrackedVideo

# From a place (along, across), in body lengths with the nose at 0.5, to its shift for a retch of size 1.
WARPS = {
    "shortens to the nose": lambda u, v: (0.5 - u) + 0j,
    "lengthens from the rump": lambda u, v: (0.5 + u) - 0.5j * v,
    "belly swells": lambda u, v: 2j * v * np.exp(-(((u + 0.1) / 0.25) ** 2)),
    "belly caves in": lambda u, v: -2j * v * np.exp(-(((u + 0.05) / 0.2) ** 2)) + 0.15 * u,
    "hunches all round": lambda u, v: -0.8 * (u + 1j * v),
    "bends and shortens": lambda u, v: 3j * (u**2 - 0.08) - 0.4 * u,
    "thrusts head and chest": lambda u, v: (
        np.maximum(u + 0.15, 0) * 1.5 - 1j * v * np.exp(-((u / 0.25) ** 2))
    ),
}


def warp(picture: np.ndarray, nose: complex, tail: complex, shift, size: float) -> np.ndarray:
    middle, axis = (nose + tail) / 2, nose - tail
    low = np.maximum(np.array([middle.real, middle.imag]) - 1.2 * abs(axis), 0).astype(int)
    y, x = np.indices(
        picture[low[1] :, low[0] :][: round(2.4 * abs(axis)), : round(2.4 * abs(axis))].shape[:2]
    )
    place = x + low[0] + 1j * (y + low[1])
    body = (place - middle) / axis
    fade = np.clip((1.1 - np.hypot(body.real, 1.4 * body.imag)) / 0.45, 0, 1)
    source = place - size * fade * shift(body.real, body.imag) * axis
    warped = picture.copy()
    maps = source.real.astype(np.float32), source.imag.astype(np.float32)
    warped[low[1] :, low[0] :][: len(y), : y.shape[1]] = cv2.remap(
        picture, *maps, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
    )
    return warped


def record(source: TrackedVideo, path: Path, seed: int, episodes: int = 42) -> tuple[Path, list[Event]]:
    truth = path.with_suffix(".json")
    if not truth.exists():
        rng, outlines, events = np.random.default_rng(seed), source.outlines(), []
        ends = outlines.points[:, [0, 20]] @ [1, 1j]

        def pictures():
            real, shown = enumerate(picture for _, picture in source.footage.pictures(0, np.inf)), 0
            for number in range(episodes):
                for _ in range(45):
                    frame, picture = next(real)
                    shown += 1
                    yield picture
                kind, size = list(WARPS)[number % len(WARPS)], rng.uniform(0.04, 0.1)
                bounds_s = acts.retch_times("typical", rng.uniform(4.3, 7), rng) + shown / 30 + 0.2
                events.append(
                    Event(kind, bounds_s[0], bounds_s[-1], tuple((bounds_s[1:] + bounds_s[:-1]) / 2))
                )
                while shown / 30 < bounds_s[-1] + 0.2:
                    if rng.random() < 0.07:
                        frame, picture = next(real)
                    pulse = np.sin(np.pi * np.interp(shown / 30, bounds_s, np.arange(len(bounds_s)))) ** 2
                    shown += 1
                    yield warp(picture, *ends[frame], WARPS[kind], size * pulse)

        write_video(path, pictures(), 30, quality=23)
        truth.write_text(json.dumps([asdict(event) for event in events]))
    return path, [Event(**event) for event in json.loads(truth.read_text())]
