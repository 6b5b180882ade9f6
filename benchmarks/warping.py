"""Simulated episodes in real footage of mice, which move the body in several unlike ways.

The video slows almost to a stop, and the picture of the animal is warped. The built-in judge is fitted
to warps drawn at random, and measured on the seven fixed ones.
"""

import json
from dataclasses import asdict
from functools import partial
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


def drawn_shift(rng: np.random.Generator):
    """A new mixture of a change in length, a change in girth and a bend, each at its own place."""
    stations = np.linspace(-1.2, 1.2, 97)

    def bump(u, centre, width):
        return np.exp(-0.5 * ((u - centre) / width) ** 2)

    along = np.cumsum(bump(stations, rng.uniform(-0.25, 0.2), rng.uniform(0.15, 1)))
    rump, anchor, nose = np.interp([-0.5, rng.uniform(-0.5, 0.5), 0.5], stations, along)
    along = (along - anchor) / (nose - rump)
    belly, hinge = (rng.uniform(-0.25, 0.1), rng.uniform(0.12, 0.5)), rng.uniform(-0.2, 0.2)
    mixture = rng.dirichlet([1, 0.8, 0.4])
    length, girth, bend = mixture / mixture.max() * rng.choice([-1, 1], 3)
    return lambda u, v: (
        length * np.interp(u, stations, along)
        + 1.6j * girth * v * bump(u, *belly)
        + 2j * bend * min(1, abs(length) + abs(girth)) * ((u - hinge) ** 2 - 0.08)
    )


def drawn_act(start_s: float, rng: np.random.Generator):
    """An episode, or now and then something else, and the shift that it gives to (time, along, across)."""
    kind = str(rng.choice(["typical"] * 14 + ["single", "rest", "shake", "pause"]))
    shift, size, rate_hz = drawn_shift(rng), rng.uniform(0.035, 0.1), rng.uniform(4.2, 7.2)
    if kind == "rest":
        size, rate_hz = rng.uniform(0.005, 0.02), rng.uniform(1.8, 3.2)
    elif kind == "shake":
        shift, rate_hz = (lambda u, v: 2j * u), rng.uniform(8.3, 14)
    bounds_s = start_s + acts.retch_times(kind, rate_hz, rng)
    ramp = np.linspace(-1, 1, len(bounds_s))  # along which the retches may grow, fade, or do both
    heights = np.exp(
        rng.normal(0, 0.12, len(ramp)) + rng.normal(0, 0.2) * ramp - 0.4 * rng.random() * ramp**2
    )
    heights *= (kind != "pause") * size / heights.mean()
    rise, sharpness = rng.uniform(0.3, 0.65), rng.uniform(1.4, 3)
    swing = rng.random() < 0.12  # about the resting shape, and not away from it and back
    delay_s = rng.choice([0, 0, 0.4]) * rng.normal() / rate_hz  # of a wave that runs along the body

    def shift_at(time_s, u, v):
        number, phase = np.divmod(np.interp(time_s - delay_s * u, bounds_s, np.arange(len(bounds_s))), 1)
        pulse = np.sin(np.pi * np.interp(phase, [0, rise, 1], [0, 0.5, 1])) ** sharpness
        pulse = np.sin(2 * np.pi * phase) / 2 if swing else pulse
        return heights[number.astype(int)] * pulse * shift(u, v)

    retches_s = bounds_s[:-1] + rise * np.diff(bounds_s) if kind in ("typical", "single") else ()
    return Event(kind, bounds_s[0], bounds_s[-1], tuple(retches_s)), shift_at


def record_drawn(source: TrackedVideo, path: Path, seed: int, pauses: int = 48) -> tuple[Path, list[Event]]:
    """Part of the source, at a drawn size and compression, with a newly drawn act in each pause."""
    truth = path.with_suffix(".json")
    if not truth.exists():
        rng, outlines, events = np.random.default_rng(seed), source.outlines(), []
        ends = outlines.points[:, [0, 20]] @ [1, 1j]
        first = int(rng.integers(len(ends) - 45 * pauses))
        scale = min(1, rng.uniform(40, 90) / np.nanmedian(np.abs(ends[:, 0] - ends[:, 1])))
        real = (
            (cv2.resize(picture, None, None, scale, scale, cv2.INTER_AREA), scale * own)
            for (_, picture), own in zip(
                source.footage.pictures(outlines.time_s[first], np.inf), ends[first:], strict=False
            )
        )

        def pictures():
            shown = 0
            for _ in range(pauses):
                for _ in range(rng.integers(25, 42)):
                    picture, body = next(real)
                    shown += 1
                    yield picture
                event, shift_at = drawn_act(shown / 30 + rng.uniform(0.05, 0.4), rng)
                events.append(event)
                until_s, creep = event.end_s + rng.uniform(0.05, 0.4), rng.uniform(0.02, 0.15)
                while shown / 30 < until_s:
                    if rng.random() < creep:
                        picture, body = next(real)
                    yield warp(picture, *body, partial(shift_at, shown / 30), 1)
                    shown += 1

        write_video(path, pictures(), 30, quality=int(rng.integers(20, 28)))
        truth.write_text(json.dumps([asdict(event) for event in events]))
    return path, [Event(**event) for event in json.loads(truth.read_text())]
