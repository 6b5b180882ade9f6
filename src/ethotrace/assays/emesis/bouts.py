"""Bouts: runs of like deformations at about the rate of retching. Most of them are something else.

No direction of movement is assumed. Each bout finds its own, so a retch that widens, bends or only shades
the body is found as one that shortens it is.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, rank_filter, uniform_filter1d
from scipy.signal import find_peaks

from ethotrace.assays.emesis.episode import peak_positions
from ethotrace.assays.emesis.movement import PLACES, Movement
from ethotrace.model import Array

LEAST_MOVEMENT = 0.0004  # root mean square round the outline, in body lengths
FASTEST_WALK = 0.8  # body lengths a second
STRIDE = 0.1  # body lengths in one period
ELSEWHERE = 0.3  # body lengths between two retches
JOLT = 1.5  # the longest step between frames, over the larger ones around it
LEAST_HEIGHT, MOST_HEIGHT = 0.18, 3.5  # of a retch, as a share of its neighbours'
MORE_STRAY = 0.65  # how much more of a retch than of its neighbours may lie off the pattern
LONGEST_STEP = 2.6  # between retches, in periods
WINDOW = 2.7  # periods on each side of a frame in which its oscillation is measured
LEAST_CLARITY = 0.2  # of a rhythm, from 0 to 1, for it to be looked into
REACH = 24  # of the slowest periods: how far from its strongest part a bout is followed
Band = tuple[float, float]  # slowest and fastest retch rate, Hz


@dataclass(frozen=True, eq=False)
class Bout:
    peaks: Array  # (k,) the frame of each retch, with a fraction
    period: float  # in frames
    troughs: Array  # (k, 2) the frames before and after each, in which the body is most relaxed
    direction: Array  # (channels,) the retches' mean deformation, of unit length
    merit: float  # about the number of clear retches; of two readings of one stretch, the higher is better


@dataclass(frozen=True, eq=False)
class Filtered:
    """A movement's deformation, prepared for one band of rates."""

    movement: Movement
    band: Band
    smooth: Array  # without noise above the band
    brisk: Array  # also without changes of posture below it

    @classmethod
    def of(cls, movement: Movement, band: Band) -> "Filtered":
        steady = _without_jolts(movement.deformation, movement.fps / band[0])
        smooth = gaussian_filter1d(steady, 0.13 * movement.fps / band[1], axis=0)
        return cls(movement, band, smooth, without_posture(smooth, movement.fps / band[0]))

    @property
    def periods(self) -> tuple[float, float]:
        """The shortest and the longest, in frames."""
        return self.movement.fps / self.band[1], self.movement.fps / self.band[0]


def _without_jolts(signal: Array, longest_period: float) -> Array:
    """Shorten each step that is far larger than those around it, as when the outline jumps or the animal starts."""
    steps, width = np.diff(signal, axis=0, prepend=signal[:1]), 2 * round(0.75 * longest_period) + 1
    size = np.linalg.norm(steps, axis=1) + 1e-9
    steps *= np.minimum(1, JOLT * rank_filter(size, int(0.7 * width), width) / size)[:, None]
    return np.cumsum(steps, axis=0)


def without_posture(signal: Array, longest_period: float) -> Array:
    return signal - gaussian_filter1d(signal, 0.3 * longest_period, axis=0, mode="nearest", truncate=3)


def find_bouts(signals: Filtered) -> list[Bout]:
    """Every bout in a movement. They may overlap, where one stretch can be read in several ways."""
    bouts = []
    explained = np.zeros(len(signals.smooth), bool)
    for seed in _seeds(signals):
        if not explained[seed] and (bout := _grow(signals, seed)):
            bouts.append(bout)
            explained[int(bout.peaks[0]) : int(bout.peaks[-1]) + 1] |= len(bout.peaks) >= 3
    return bouts


def _seeds(signals: Filtered) -> Array:
    """Frames in which an animal that stays put moves rhythmically, or in a burst; the clearest first."""
    shortest, longest = signals.periods
    width = round(1.5 * longest)
    quick = without_posture(signals.brisk, shortest)

    def product(lag: int) -> Array:
        padded = np.zeros(len(quick), np.float32)
        if lag < len(quick):
            values = np.einsum("ij,ij->i", quick[lag:], quick[: len(quick) - lag])
            padded[lag // 2 : lag // 2 + len(values)] = values
        return uniform_filter1d(padded, width)

    lags = np.unique(np.geomspace(shortest, longest, 8).round().astype(int))
    products = {lag: product(lag) for lag in {0, *lags, *lags // 2}}
    energy = products[0] + 1e-12
    rhythm = np.max([products[lag] - products[lag // 2] for lag in lags], axis=0) / energy / 2
    around = np.maximum(np.roll(energy, width), np.roll(energy, -width))
    place = signals.movement.place
    ahead, behind = (
        place[np.clip(np.arange(len(place)) + shift, 0, len(place) - 1)]
        for shift in (width // 2, -width // 2)
    )
    worthy = (energy > PLACES * LEAST_MOVEMENT**2) & (
        np.abs(ahead - behind) * signals.movement.fps / width < FASTEST_WALK
    )
    clarity = gaussian_filter1d(np.maximum(rhythm, 0.4 * (1 - 2 * around / energy)) * worthy, shortest / 2)
    seeds = find_peaks(clarity, height=LEAST_CLARITY, distance=max(1, longest))[0]
    return seeds[np.argsort(-clarity[seeds], kind="stable")]


def _grow(signals: Filtered, seed: int) -> Bout | None:
    reach = round(REACH * signals.periods[1])
    first = max(0, seed - reach)
    shape = signals.smooth[first : seed + reach]
    period, pattern = _oscillation(signals, seed)
    place = signals.movement.place[first : seed + reach]
    still = ~_walking(place, round(period))
    # A retch leaves the resting shape and comes back to it. Read the wrong way up, a run has one peak fewer.
    run = max(
        (_run(shape, place, still, sign * pattern, period, seed - first) for sign in (1, -1)),
        key=lambda run: run.merit,
    )
    if len(run.peaks) > 2:
        run = _run(shape, place, still, run.pattern, _period(run.peaks), seed - first)
    if not len(run.peaks):
        return None
    peaks = run.peaks + first
    period = _period(peaks) if len(peaks) > 1 else float(np.clip(period, *signals.periods))
    edges = np.r_[peaks[0] - period / 2, (peaks[1:] + peaks[:-1]) / 2, peaks[-1] + period / 2]
    edges = edges.round().astype(int).clip(0, len(signals.smooth) - 1)
    return Bout(
        peaks, period, np.c_[edges[:-1], edges[1:]], run.pattern / np.linalg.norm(run.pattern), run.merit
    )


def _period(peaks: Array) -> float:
    """The usual interval, leaving out those in which a retch was skipped."""
    intervals = np.sort(np.diff(peaks))
    return float(np.median(intervals[intervals < 1.6 * intervals[(len(intervals) - 1) // 3]]))


def _walking(place: Array, period: int) -> Array:
    """The frames before and after which the body moves on. One step in the middle of an episode is no walk."""
    frames = np.arange(len(place))
    came, goes = (
        np.abs(place[np.clip(frames + shift, 0, len(place) - 1)] - place) for shift in (-period, period)
    )
    return np.minimum(came, goes) > STRIDE


def _oscillation(signals: Filtered, seed: int) -> tuple[float, Array]:
    """The period of the strongest oscillation at a frame, and its swing in each channel."""
    shortest, longest = signals.periods
    periods = np.geomspace(shortest / 1.15, longest * 1.1, 16)[:, None]
    reach = round(WINDOW * periods.max())
    frames = np.arange(max(0, seed - reach), min(len(signals.brisk), seed + reach + 1))
    cycles = (frames - seed) / periods
    windows = np.cos(np.pi / 2 * np.clip(cycles / WINDOW, -1, 1)) ** 2
    swings = (4 * windows / windows.sum(axis=1, keepdims=True) * np.exp(2j * np.pi * cycles)) @ signals.brisk[
        frames
    ]
    best = np.argmax(np.linalg.norm(swings, axis=1) / periods[:, 0] ** 0.45)  # slow movement is larger anyway
    swing = swings[best]
    return float(periods[best, 0]), (swing * np.exp(-0.5j * np.angle(swing @ swing))).real


class _Run(NamedTuple):
    peaks: Array
    pattern: Array  # the mean pulse
    merit: float


def _run(shape: Array, place: Array, still: Array, pattern: Array, period: float, seed: int) -> _Run:
    """The best run of pulses like `pattern`, about a period apart, that passes the seed."""
    signal = shape @ pattern / (pattern @ pattern)
    half = max(1, round(period / 2))
    level = signal - uniform_filter1d(signal, 2 * half + 1, mode="nearest")
    peaks = find_peaks(level, height=0.03, distance=max(1, 0.5 * period))[0]
    peaks = peaks[(peaks >= half) & (peaks < len(signal) - half) & still[peaks]]
    near = np.abs(peaks - seed) <= 2.1 * period
    if not near.any():
        return _Run(np.empty(0), pattern, -np.inf)
    pulses = shape[peaks] - (shape[peaks - half] + shape[peaks + half]) / 2
    heights = pulses @ pattern / (pattern @ pattern)
    stray = np.linalg.norm(pulses - heights[:, None] * pattern, axis=1) / np.linalg.norm(pattern)
    lesser_side = signal[peaks] - np.maximum(signal[peaks - half], signal[peaks + half])
    height = max(np.sort(heights[near])[near.sum() // 2], 0.5 * heights[near].max(), 1e-6)
    usual_stray = np.sort(stray[near])[(near.sum() - 1) // 2] / height
    tests = (  # each is 0 at its limit, and 1 or more for a clear retch
        (heights / height - LEAST_HEIGHT) / 0.3,
        MOST_HEIGHT - heights / height,
        (lesser_side / height + 0.15) / 0.3,  # a change of posture rises without falling again
        (MORE_STRAY + usual_stray - stray / np.maximum(heights, 0.6 * height)) / 0.4,
    )
    worth = np.clip(np.min(tests, axis=0), -1, 1) - 0.1
    exact = peak_positions(level, peaks)
    centre = int(np.argmax(np.where(near, worth - 0.05 * np.abs(peaks - seed) / period, -np.inf)))
    walks = np.cumsum(np.abs(np.diff(place[peaks], prepend=place[peaks[:1]])) > ELSEWHERE)
    beats = exact / period + LONGEST_STEP * walks  # so that no run goes on in another place
    later, gained = _chain(beats[centre:], worth[centre:])
    earlier, regained = _chain(-beats[centre::-1], worth[centre::-1])
    kept = [*(centre - step for step in earlier[:0:-1]), *(centre + step for step in later)]
    merit = gained + regained + worth[centre] + 0.55 * np.sum(lesser_side[kept].clip(0, 1))
    return _Run(exact[kept], np.median(pulses[kept], axis=0), float(merit))


def _chain(beats: Array, worth: Array) -> tuple[list[int], float]:
    """The most valuable choice of peaks that starts with the first. `beats` are their times in periods.

    A step off the beat has a cost. One retch may take twice as long as the others, or be lost to the video's
    compression, but then good ones must follow.
    """
    times, gains = beats.tolist(), worth.tolist()
    chains = [(0.0, [0])]
    for peak in range(1, len(times)):
        options = []
        for total, chain in chains[-4:]:
            step = times[peak] - times[chain[-1]]
            if step < LONGEST_STEP and total > -2:
                cost = min((math.log(step) / 0.4) ** 2, 0.3 + step / 2 if step > 1 else math.inf)
                options.append((total + gains[peak] - cost, [*chain, peak]))
        if not options:
            break
        chains.append(max(options))
    total, chain = max(chains)
    return chain, total
