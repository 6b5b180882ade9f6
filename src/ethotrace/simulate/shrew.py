"""A simulated animal's day in a cage: it walks from place to place, and does something at each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from ethotrace.simulate import acts
from ethotrace.simulate.body import STATIONS, Motion, around

RETCHING = (*acts.EPISODES, "single", "pair")
EVERYDAY = (
    "walk",
    "walk",
    "walk",
    "rest",
    "groom",
    "groom",
    "sniff",
    "sniff",
    "chew",
    "pant",
    "scratch",
    "shake",
)
CLEARANCE = 0.62  # body lengths between the middle of the animal and a wall, so that it can turn


@dataclass(frozen=True)
class Event:
    kind: str
    start_s: float
    end_s: float
    retches_s: tuple[float, ...] = ()


def everyday(rng: Generator, retching: Sequence[str] = (), share: float = 0.15) -> Iterator[str]:
    """An endless order of acts, of which about `share` are the kinds in `retching`, taken in turn."""
    kinds = cycle(retching)
    while True:
        yield next(kinds) if retching and rng.random() < share else str(rng.choice(EVERYDAY))


def live(
    script: Iterator[str],
    duration_s: float,
    fps: float,
    cage: complex,
    rng: Generator,
    *,
    rate_hz: float = 5.4,
) -> tuple[Motion, list[Event]]:
    """Act out a script in a cage that spans 0 to `cage` in body lengths. `sleep:60` sleeps for a minute, and
    `typical:10` retches for about ten seconds.

    `rate_hz` is the species' mean retch rate. An act that would not end in time is left out.
    """
    motion = Motion.at_rest(np.arange(round((duration_s + 30) * fps)) / fps)
    posture = np.zeros((len(motion.time_s), 2))  # shortening and bend, smoothed at the end
    events: list[Event] = []
    now, place, heading = 0, cage / 2, rng.uniform(0, 2 * np.pi)

    def take(seconds: float, hunch: float, bend: float) -> Motion:
        nonlocal now
        frames = slice(now, now + max(4, round(seconds * fps)))
        body, now = motion[frames], frames.stop
        body.place[:], body.heading[:], posture[frames] = place, heading, (hunch, bend)
        return body

    def walk(target: complex, facing: float | None = None) -> None:
        nonlocal place, heading
        body = take(0.7 + abs(target - place) / rng.uniform(0.6, 2), rng.uniform(-0.08, 0.02), 0)
        _walk(body, target, facing, rng)
        place, heading = target, body.heading[-1]
        events.append(Event("walk", body.time_s[0], body.time_s[-1]))

    while now < duration_s * fps:
        kind, _, seconds = next(script, "rest").partition(":")
        spot = complex(*(rng.uniform(CLEARANCE, side - CLEARANCE) for side in (cage.real, cage.imag)))
        hunch, bend = rng.uniform(0, 0.2), rng.normal(0, 0.3)
        if kind == "walk":
            walk(spot)
        elif kind in RETCHING:
            if kind == "nose_at_wall":
                walk(complex(spot.real, 0.43 * (1 - hunch)), facing=-np.pi / 2)
            own_hz = rate_hz * np.clip(rng.normal(1, 0.14), 0.74, 1.4)
            bounds_s = acts.retch_times(kind, own_hz, rng, round(own_hz * float(seconds or 0)))
            before, after = rng.uniform(0.1, 1.2, 2)
            bend = rng.choice([-1, 1]) * rng.uniform(1, 1.8) if kind == "curved" else bend
            body = take(before + bounds_s[-1] + after, hunch, bend)
            bounds_s += body.time_s[0] + before
            retches_s = acts.retch(body, kind, bounds_s, rng)
            events.append(Event(kind, bounds_s[0], bounds_s[-1], tuple(retches_s.tolist())))
            if bounds_s[-1] > duration_s - 0.5:
                events.pop()
                for field in (body.stretch, body.swell, body.curve, body.shade):
                    field[:] = 0
                body.place[:] = place
            elif kind == "nose_at_wall":
                walk(spot)
        else:
            act, span_s = acts.ON_THE_SPOT["rest" if kind == "sleep" else kind]
            curled = {"sleep": (0.25, 1.2), "groom": (rng.uniform(0.1, 0.35), rng.normal(0, 0.6))}
            body = take(float(seconds or rng.uniform(*span_s)), *curled.get(kind, (hunch, bend)))
            act(body, rng)
            events.append(Event(kind, body.time_s[0], body.time_s[-1]))
    hunches, bends = gaussian_filter1d(posture, 0.18 * fps, axis=0).T
    motion.lengthen(-hunches, np.ones_like(STATIONS))
    motion.widen(0.35 * hunches, around(0.5, 0.35))
    motion.bend(bends, around(0.45, 0.3))
    return motion[: round(duration_s * fps)], events


def _walk(body: Motion, target: complex, facing: float | None, rng: Generator) -> None:
    """Turn towards the target and go there."""
    time_s = body.time_s - body.time_s[0]

    def eased(start_s: float, end_s: float) -> np.ndarray:
        return (1 - np.cos(np.pi * np.clip((time_s - start_s) / (end_s - start_s), 0, 1))) / 2

    def turn_to(angle: float, start_s: float, end_s: float) -> None:
        body.heading[:] += np.angle(np.exp(1j * (angle - body.heading[-1]))) * eased(start_s, end_s)

    way = target - body.place[0]
    turn_to(float(np.angle(way)), 0, 0.6)
    if facing is not None:
        turn_to(facing, time_s[-1] - 0.6, time_s[-1])
    body.place[:] += way * eased(0.2, time_s[-1])
    body.bend(np.clip(0.15 * np.gradient(body.heading, time_s), -1, 1), around(0.4, 0.3))
    acts.stride(body, np.abs(np.gradient(body.place, time_s)), rng)
