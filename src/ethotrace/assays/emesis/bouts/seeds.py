"""Seeds: the frames at which to look for a bout, and a first estimate of the oscillation at each."""

from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.signal import find_peaks

from ethotrace.assays.emesis.bouts.filtering import Filtered, without_posture
from ethotrace.assays.emesis.movement import PLACES
from ethotrace.model import Array

SEED_WINDOW = 1.5  # longest periods: more than one retch, yet within the shortest episode
LAGS = 8  # tried across the band; they are rounded to frames, so more would mostly repeat
LEAST_MOVEMENT = 0.0004  # root mean square round the outline, in body lengths; less is taken for noise
FASTEST_WALK = 0.8  # body lengths a second; a faster animal is travelling, and its rhythm is its gait
BURST_CONTRAST = 2  # how many times the energy of its surroundings a burst must exceed to score at all
BURST_SCORE = (
    0.4  # of a burst amid stillness: enough to seed a bout too short to repeat, but after clear rhythms
)
LEAST_SEED_SCORE = 0.2  # from 0 to 1; it is low because the classifier rejects what is not retching

PERIODS = 16  # tried at a seed; the retches' own intervals refine the best
SHORT_MARGIN, LONG_MARGIN = 1.15, 1.1  # periods this far beyond the band are tried, for a rate at its edge
OSCILLATION_REACH = 2.7  # periods on each side of a seed, which together are about one episode
SLOWNESS_EXPONENT = (
    0.45  # amplitudes are divided by the period to this power, as slow movement is larger anyway
)


def find_seeds(signals: Filtered) -> Array:
    """Find the frames in which an animal that stays put moves rhythmically or in a burst, the clearest first."""
    shortest, longest = signals.periods
    width = round(SEED_WINDOW * longest)
    quick = without_posture(signals.brisk, shortest)
    lags = np.unique(np.geomspace(shortest, longest, LAGS).round().astype(int))
    covariance = {lag: _autocovariance(quick, lag, width) for lag in {0, *lags, *lags // 2}}
    energy = covariance[0] + 1e-12
    # A rhythm is like itself a period later, and opposite half a period later.
    rhythm = np.max([covariance[lag] - covariance[lag // 2] for lag in lags], axis=0) / energy / 2
    surroundings = np.maximum(np.roll(energy, width), np.roll(energy, -width))
    burst = BURST_SCORE * (1 - BURST_CONTRAST * surroundings / energy)
    eligible = (energy > PLACES * LEAST_MOVEMENT**2) & (_speed(signals, width) < FASTEST_WALK)
    score = gaussian_filter1d(np.maximum(rhythm, burst) * eligible, shortest / 2)
    seeds = find_peaks(score, height=LEAST_SEED_SCORE, distance=max(1, longest))[0]
    return seeds[np.argsort(-score[seeds], kind="stable")]


def _autocovariance(signal: Array, lag: int, width: int) -> Array:
    """The autocovariance at one lag, summed over the channels, in a window of `width` around each frame."""
    padded = np.zeros(len(signal), np.float32)
    if lag < len(signal):
        products = np.einsum("ij,ij->i", signal[lag:], signal[: len(signal) - lag])
        padded[lag // 2 : lag // 2 + len(products)] = products
    return uniform_filter1d(padded, width)


def _speed(signals: Filtered, width: int) -> Array:
    """The body's speed across a window of `width` around each frame, in body lengths a second."""
    place = signals.movement.place
    ahead, behind = (
        place[np.clip(np.arange(len(place)) + shift, 0, len(place) - 1)]
        for shift in (width // 2, -width // 2)
    )
    return np.abs(ahead - behind) * signals.movement.fps / width


def strongest_oscillation(signals: Filtered, seed: int) -> tuple[float, Array]:
    """Estimate the period of the strongest oscillation at a frame, and its swing in each channel.

    This is a Fourier transform under a Hann window. The swing is from trough to peak, and of either sign.
    """
    periods, windows, waves = _wavelets(*signals.periods)
    reach = windows.shape[1] // 2
    first, stop = max(0, seed - reach), min(len(signals.brisk), seed + reach + 1)
    within = slice(first - seed + reach, stop - seed + reach)
    # A Fourier coefficient is half the amplitude, and so a quarter of the swing.
    swings = (
        waves[:, within] @ signals.brisk[first:stop] * (4 / windows[:, within].sum(axis=1, keepdims=True))
    )
    best = np.argmax(np.linalg.norm(swings, axis=1) / periods**SLOWNESS_EXPONENT)
    swing = swings[best]
    phase = np.angle(swing @ swing) / 2  # at which the channels together are furthest out
    return float(periods[best]), (swing * np.exp(-1j * phase)).real


@lru_cache(1)
def _wavelets(shortest: float, longest: float) -> tuple[Array, Array, Array]:
    """The periods that are tried; and for each, its window round a seed, and a complex wave under that."""
    periods = np.geomspace(shortest / SHORT_MARGIN, longest * LONG_MARGIN, PERIODS)
    reach = round(OSCILLATION_REACH * periods.max())
    cycles = np.arange(-reach, reach + 1) / periods[:, None]
    windows = np.cos(np.pi / 2 * np.clip(cycles / OSCILLATION_REACH, -1, 1)) ** 2
    return periods, windows, windows * np.exp(2j * np.pi * cycles)
