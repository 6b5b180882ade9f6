"""What a simulated animal does on the spot. Each act adds its movements to the frames that it is given.

Only the rate, count and duration of retches come from measurements (Huang et al. 2011). How a retch changes
the outline is not known, beyond that the abdomen takes part, so it is drawn anew for each episode from a
wide family. All sizes are assumptions.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from ethotrace.model import Array
from ethotrace.simulate.body import Motion, around

EPISODES = ("typical", "little_lengthwise", "nose_at_wall", "broken_run", "small", "curved", "long_retch")
"""The usual episode, and the six kinds that the published method missed."""


def wander(time_s: Array, scale_s: float, rng: Generator) -> Array:
    """Smooth noise of unit size that changes in about `scale_s`."""
    frames = scale_s / (time_s[1] - time_s[0])
    pad = int(4 * frames) + 1
    noise = gaussian_filter1d(rng.normal(size=len(time_s) + 2 * pad), frames)[pad:-pad]
    return noise * np.sqrt(max(1, 2 * np.sqrt(np.pi) * frames))


def fade(time_s: Array, ramp_s: float = 0.15) -> Array:
    """1 throughout, but rising from 0 and falling back to it."""
    ramp = np.clip(np.minimum(time_s - time_s[0], time_s[-1] - time_s) / ramp_s, 0, 1)
    return ramp**2 * (3 - 2 * ramp)


def rhythm(time_s: Array, rate_hz: float, unsteadiness: float, rng: Generator) -> Array:
    """A complex oscillation whose rate and size both wander."""
    rate = rate_hz * np.exp(unsteadiness * wander(time_s, 0.12, rng))
    phase = 2 * np.pi * np.cumsum(rate) * (time_s[1] - time_s[0])
    return np.exp(1j * phase + 1.5 * unsteadiness * wander(time_s, 0.15, rng)) * fade(time_s)


def _shifted(wave: Array, rng: Generator) -> Array:
    return (wave * np.exp(2j * np.pi * rng.random())).real


def fidget(body: Motion, size: float, rng: Generator) -> None:
    """Irregular movement of the whole body, and more of the head, in fits and starts."""
    time_s, quick = body.time_s, rng.uniform(0.1, 0.5)
    fits = size * fade(time_s) * np.exp(0.3 * wander(time_s, 0.3, rng))

    def noise(amount: float) -> Array:
        return amount * fits * (wander(time_s, 0.2, rng) + quick * wander(time_s, 0.035, rng))

    body.lengthen(noise(1), around(0.2, 0.15), anchor=0.8)
    body.lengthen(noise(0.4), around(0.6, 0.3), anchor=0.8)
    body.bend(noise(6), around(0.25, 0.1))
    body.heading[:] += noise(0.8)
    body.place[:] += noise(0.4) + 1j * noise(0.4)
    for _ in range(4):
        body.widen(noise(0.5), around(rng.random(), rng.uniform(0.08, 0.25)), (rng.random(), rng.random()))
        body.shade[:] += noise(0.3)[:, None] * around(rng.random(), 0.15)


def lurch(body: Motion, time_s: float, rng: Generator) -> None:
    """A sudden step or change of posture, which is slowly undone."""
    step = np.clip((body.time_s - time_s) / rng.uniform(0.02, 0.1), 0, 1) * fade(body.time_s, 0.3)
    step *= rng.uniform(0.01, 0.05)
    body.place[:] += step * rng.exponential(1.5) * np.exp(1j * (body.heading + rng.normal(0, 0.6)))
    body.lengthen(rng.normal(0, 0.6) * step, around(rng.uniform(0.2, 0.6), 0.2), rng.random())
    body.bend(rng.normal(0, 3) * step, around(0.3, 0.15))


def breathe(body: Motion, rng: Generator) -> None:
    wave = rhythm(body.time_s, rng.uniform(1.5, 3.3), 0.04, rng).real
    body.widen(rng.uniform(0.001, 0.008) * wave, around(0.6, 0.2))
    body.lengthen(rng.uniform(-0.008, 0.008) * wave, around(0.5, 0.3))
    body.shade[:] += 0.004 * wave[:, None] * around(0.6, 0.2)


def pant(body: Motion, rng: Generator) -> None:
    """Breathing as fast as retching, but shallow."""
    wave = rhythm(body.time_s, rng.uniform(3.5, 6), 0.05, rng).real
    body.widen(rng.uniform(0.001, 0.005) * wave, around(0.55, 0.2))
    body.lengthen(rng.uniform(-0.003, 0.003) * wave, around(0.5, 0.3))


def groom(body: Motion, rng: Generator) -> None:
    """Strokes of the head and forepaws, in runs, which rock the hunched trunk a little."""
    time_s = body.time_s
    runs = np.clip(wander(time_s, rng.uniform(0.25, 1), rng) + 1, 0, 1)
    wave = rhythm(time_s, rng.uniform(3, 8), rng.uniform(0.05, 0.25), rng) * runs * rng.uniform(0.01, 0.05)
    body.lengthen(
        wave.real, around(rng.uniform(0.05, 0.25), rng.uniform(0.08, 0.15)), anchor=rng.uniform(0.4, 1)
    )
    body.bend(rng.uniform(0, 6) * _shifted(wave, rng), around(0.25, 0.1))
    body.widen(rng.random() * _shifted(wave, rng), around(0.25, 0.12), (rng.random(), rng.random()))
    body.widen(rng.uniform(0, 0.25) * _shifted(wave, rng), around(0.6, 0.2), (rng.random(), rng.random()))
    body.place[:] += rng.uniform(0, 0.25) * _shifted(wave, rng) * np.exp(1j * (body.heading + rng.normal()))
    body.shade[:] += _shifted(wave, rng)[:, None] * around(0.2, 0.1)
    fidget(body, rng.uniform(0.008, 0.03), rng)


def sniff(body: Motion, rng: Generator) -> None:
    wave = rhythm(body.time_s, rng.uniform(5, 12), rng.uniform(0.03, 0.15), rng) * rng.uniform(0.003, 0.02)
    body.lengthen(wave.real, around(0.08, 0.08), anchor=1)
    body.bend(rng.uniform(0, 8) * _shifted(wave, rng), around(0.15, 0.08))
    body.widen(0.12 * _shifted(wave, rng), around(0.45, 0.15))
    fidget(body, rng.uniform(0.003, 0.04), rng)


def chew(body: Motion, rng: Generator) -> None:
    """As fast and as steady as retching, but only the head moves."""
    wave = rhythm(body.time_s, rng.uniform(4, 7), 0.03, rng) * rng.uniform(0.005, 0.025)
    body.lengthen(wave.real, around(0.1, 0.08), anchor=1)
    body.widen(0.4 * _shifted(wave, rng), around(0.18, 0.08))
    fidget(body, rng.uniform(0, 0.008), rng)


def scratch(body: Motion, rng: Generator) -> None:
    """One hind foot beats against the flank, often too fast for the camera."""
    wave = rhythm(body.time_s, rng.uniform(9, 22), 0.06, rng) * rng.uniform(0.03, 0.1)
    body.widen(wave.real, around(rng.uniform(0.35, 0.65), 0.08), (1, 0) if rng.random() < 0.5 else (0, 1))
    body.bend(1.5 * _shifted(wave, rng), around(0.25, 0.1))
    fidget(body, rng.uniform(0.002, 0.015), rng)


def shake(body: Motion, rng: Generator) -> None:
    wave = rhythm(body.time_s, rng.uniform(8.3, 16), 0.03, rng) * rng.uniform(0.03, 0.1)
    body.heading[:] += rng.uniform(0, 2) * wave.real
    body.bend(
        rng.uniform(0, 6) * _shifted(wave, rng), around(0.3, 0.2) - rng.uniform(0, 0.6) * around(0.8, 0.15)
    )
    body.place[:] += rng.uniform(0, 0.5) * _shifted(wave, rng) * 1j * np.exp(1j * body.heading)
    body.widen(rng.uniform(0, 0.5) * np.abs(wave.real), around(0.5, 0.3))


def stride(body: Motion, speed: Array, rng: Generator) -> None:
    """The gait of an animal that moves at `speed` body lengths a second."""
    wave = (
        rhythm(body.time_s, rng.uniform(2.5, 6), 0.08, rng) * np.minimum(speed, 1) * rng.uniform(0.01, 0.04)
    )
    body.lengthen((wave**2 / (np.abs(wave) + 1e-9) if rng.random() < 0.5 else wave).real, around(0.55, 0.3))
    body.bend(4 * _shifted(wave, rng), around(0.6, 0.2))
    body.widen(0.6 * _shifted(wave, rng), around(0.75, 0.1), (1, -1))
    fidget(body, rng.uniform(0.005, 0.025), rng)


ON_THE_SPOT: dict[str, tuple[Callable[[Motion, Generator], None], tuple[float, float]]] = {
    "rest": (breathe, (2, 8)),
    "pant": (pant, (3, 8)),
    "groom": (groom, (2, 10)),
    "sniff": (sniff, (1, 5)),
    "chew": (chew, (1, 5)),
    "scratch": (scratch, (0.6, 2)),
    "shake": (shake, (0.4, 1)),
}
"""Each behaviour, and the range of its duration in seconds."""


def retch_times(kind: str, rate_hz: float, rng: Generator, count: int | None = None) -> Array:
    """When each retch starts, and then when the last one ends, in seconds from the first's start."""
    count = {"single": 1, "pair": 2, "broken_run": int(rng.integers(3, 6))}.get(kind, count)
    count = count or int(np.clip(round(rng.normal(6.5, 2)), 3, 12))
    drift = np.linspace(-1, 1, count) * rng.normal(0, 0.06)
    durations = np.exp(drift + rng.normal(0, rng.uniform(0.01, 0.08), count)) / rate_hz
    if kind == "long_retch":
        durations[rng.integers(1, count)] *= rng.uniform(1.7, 2.5)
    return np.concatenate([[0], np.cumsum(durations)])


def retch(body: Motion, kind: str, bounds_s: Array, rng: Generator) -> Array:
    """Retch between each pair of `bounds_s`, and return the time of each retch's height."""
    count = len(bounds_s) - 1
    size = rng.uniform(0.02, 0.035) if kind == "small" else rng.uniform(0.04, 0.1)
    heights = size * np.exp(rng.normal(0, 0.12, count) + np.linspace(-1, 1, count) * rng.normal(0.05, 0.15))
    heights[-1] *= rng.choice([1, 1, 1.4])  # the expulsion
    if kind == "broken_run":
        heights[rng.integers(1, count - 1)] *= rng.uniform(0.35, 0.55)
    rise, sharpness, relaxes = rng.uniform(0.33, 0.6), rng.uniform(0.8, 1.6), rng.uniform(0, 0.35)

    def pulses(lag: float = 0) -> Array:
        cycle = np.interp(body.time_s - lag * np.median(np.diff(bounds_s)), bounds_s, np.arange(count + 1))
        pulse = np.sin(np.pi * np.interp(cycle % 1, [0, rise, 1], [0, 0.5, 1])).clip(0) ** (2 * sharpness)
        held = relaxes * size * np.clip(2 * np.minimum(cycle, count - cycle), 0, 1)  # it stays a little tense
        return pulse * heights[np.minimum(cycle.astype(int), count - 1)] + held

    lengthwise = rng.uniform(0, 0.2) if kind == "little_lengthwise" else rng.uniform(0.7, 1)
    sideways = rng.uniform(0.3, 0.8) if kind == "little_lengthwise" else rng.uniform(0.35, 0.8) ** 2
    anchor = 0 if kind == "nose_at_wall" else rng.uniform(0.2, 1)
    trunk = around(rng.uniform(0.45, 0.7), rng.uniform(0.15, 0.8))
    belly = around(rng.uniform(0.5, 0.75), rng.uniform(0.12, 0.35)) - rng.uniform(0, 0.5) * around(0.3, 0.1)
    body.lengthen(rng.choice([-1, -1, -1, 1]) * lengthwise * pulses(), trunk, anchor)
    body.widen(rng.choice([-1, 1]) * sideways * pulses(rng.normal(0, 0.07)), belly, (1, rng.uniform(0.6, 1)))
    swing = rng.uniform(1, 5) if kind == "curved" else rng.uniform(0, 1)
    body.bend(rng.choice([-1, 1]) * swing * pulses(rng.normal(0, 0.07)), around(rng.uniform(0.3, 0.6), 0.25))
    body.shade[:] += rng.choice([0, 0.4]) * rng.normal() * pulses()[:, None] * (belly - belly.mean())
    fidget(body, rng.uniform(0, 0.6) ** 2 * size, rng)
    for time_s in rng.uniform(bounds_s[0], bounds_s[-1], rng.poisson(rng.choice([0, 1.5]))):
        lurch(body, time_s, rng)
    return bounds_s[:-1] + rise * np.diff(bounds_s)
