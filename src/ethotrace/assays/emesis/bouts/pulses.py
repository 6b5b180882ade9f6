"""Runs of pulses: matching a template against the deformation, and chaining the matches that keep a beat.

A pulse is the deformation at a peak, less the mean of that half a period before and after it.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from ethotrace.assays.emesis.episode import peak_positions
from ethotrace.model import Array

# Which peaks are considered.
LEAST_PEAK = 0.03  # of the template, above the running mean; it is low because the scores below decide
CLOSEST_PEAKS = 0.5  # periods; closer peaks are ripples on one retch
NEAR_SEED = 2.1  # periods, so that two retches on each side of the seed show what is usual

# A pulse's score is the least of four tests. Each is 0 at its limit, and reaches 1 after its ramp.
USUAL_OF_TALLEST = 0.5  # the usual height is at least this share of the tallest, lest ripples set it
LEAST_HEIGHT, HEIGHT_RAMP = 0.18, 0.3  # of the usual height; a retch may be much weaker than its neighbours
MOST_HEIGHT = 3.5  # of the usual height; a taller pulse is some other movement
LEAST_PROMINENCE, PROMINENCE_RAMP = (
    -0.15,
    0.3,
)  # of the usual height; a change of posture rises and never falls
MOST_RESIDUAL, RESIDUAL_RAMP = (
    0.65,
    0.4,
)  # how much more than is usual of a pulse may differ from the template
RESIDUAL_FLOOR = 0.6  # of the usual height; a lower pulse counts as this tall, or noise alone would fail it
PULSE_COST = 0.1  # comes off each score, so that a run does not grow by pulses that barely pass
DISTANCE_COST = 0.05  # for each period from the seed, so that of equal pulses the nearest starts the run
PROMINENCE_BONUS = 0.55  # for each pulse that stands out on both sides, which tells a run from its inverse

# Which pulses are chained.
LONGEST_INTERVAL = 2.6  # periods, which allows for one lost retch and not for two
FURTHEST_MOVE = 0.3  # body lengths between two retches; an animal that moves further has begun something else
INTERVAL_SD = 0.4  # of an interval's logarithm: one that is half again as long costs about a clear pulse
PAUSE_COST, PAUSE_COST_PER_PERIOD = 0.3, 0.5  # cap the cost of a long interval, so two clear pulses repay it
LOOK_BACK = 4  # peaks; a chain may thus skip three ripples between two retches
LEAST_TOTAL = -2  # a chain that has lost as much as two clear pulses gain is given up


class Run(NamedTuple):
    """Pulses that follow each other about a period apart."""

    peaks: Array  # in frames, with a fraction
    template: Array  # the median pulse
    merit: float


def median(values: Array) -> Array:
    """Along the first axis. For the few values of a bout, `np.median` takes ten times as long."""
    ordered = np.sort(values, axis=0)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def best_run(
    deformation: Array, place: Array, still: Array, template: Array, period: float, seed: int
) -> Run:
    """Find the best run of pulses like `template` that passes the seed. It is empty if none is near the seed.

    `place` is where the body is in each frame, and `still` marks the frames in which a pulse may peak.
    """
    signal = deformation @ template / (template @ template)
    half = max(1, round(period / 2))
    detrended = signal - uniform_filter1d(signal, 2 * half + 1, mode="nearest")
    peaks = find_peaks(detrended, height=LEAST_PEAK, distance=max(1, CLOSEST_PEAKS * period))[0]
    peaks = peaks[(peaks >= half) & (peaks < len(signal) - half) & still[peaks]]
    from_seed = np.abs(peaks - seed)
    near = from_seed <= NEAR_SEED * period
    if not near.any():
        return Run(np.empty(0), template, -np.inf)
    pulses = deformation[peaks] - (deformation[peaks - half] + deformation[peaks + half]) / 2
    prominence = signal[peaks] - np.maximum(signal[peaks - half], signal[peaks + half])
    scores = _scores(pulses, prominence, template, near)
    start = int(np.argmax(np.where(near, scores - DISTANCE_COST * from_seed / period, -np.inf)))
    exact = peak_positions(detrended, peaks)
    moves = np.cumsum(np.abs(np.diff(place[peaks], prepend=place[peaks[:1]])) > FURTHEST_MOVE)
    beats = exact / period + LONGEST_INTERVAL * moves  # so that no run goes on in another place
    later, later_total = _best_chain(beats[start:], scores[start:])
    earlier, earlier_total = _best_chain(-beats[start::-1], scores[start::-1])
    kept = [*(start - step for step in earlier[:0:-1]), *(start + step for step in later)]
    bonus = PROMINENCE_BONUS * np.sum(prominence[kept].clip(0, 1))
    merit = later_total + earlier_total + scores[start] + bonus
    return Run(exact[kept], median(pulses[kept]), float(merit))


def _scores(pulses: Array, prominence: Array, template: Array, near: Array) -> Array:
    """Score each pulse from about −1 to 1, by how like it is to the template and to the pulses `near` the seed."""
    heights = pulses @ template / (template @ template)
    residuals = np.linalg.norm(pulses - heights[:, None] * template, axis=1) / np.linalg.norm(template)
    usual_height = max(np.sort(heights[near])[near.sum() // 2], USUAL_OF_TALLEST * heights[near].max(), 1e-6)
    usual_residual = np.sort(residuals[near])[(near.sum() - 1) // 2] / usual_height
    relative_residuals = residuals / np.maximum(heights, RESIDUAL_FLOOR * usual_height)
    tests = (
        (heights / usual_height - LEAST_HEIGHT) / HEIGHT_RAMP,
        MOST_HEIGHT - heights / usual_height,
        (prominence / usual_height - LEAST_PROMINENCE) / PROMINENCE_RAMP,
        (MOST_RESIDUAL + usual_residual - relative_residuals) / RESIDUAL_RAMP,
    )
    return np.clip(np.min(tests, axis=0), -1, 1) - PULSE_COST


def _best_chain(beats: Array, scores: Array) -> tuple[list[int], float]:
    """Choose the peaks, starting with the first, whose scores less the costs of their intervals sum highest.

    `beats` are the peaks' times in periods. Returns the chosen indices, and that sum without the first's score.
    """
    times, gains = beats.tolist(), scores.tolist()
    chains = [(0.0, [0])]  # the best that ends at each peak
    for peak in range(1, len(times)):
        options = []
        for total, chain in chains[-LOOK_BACK:]:
            interval = times[peak] - times[chain[-1]]
            if interval < LONGEST_INTERVAL and total > LEAST_TOTAL:
                options.append((total + gains[peak] - _interval_cost(interval), [*chain, peak]))
        if not options:
            break
        chains.append(max(options))
    total, chain = max(chains)
    return chain, total


def _interval_cost(periods: float) -> float:
    """The cost of an interval that is off the beat.

    One retch may take twice as long as the others, or be lost to the video's compression, so the cost of a long
    interval rises only slowly.
    """
    cost = (math.log(periods) / INTERVAL_SD) ** 2
    return min(cost, PAUSE_COST + PAUSE_COST_PER_PERIOD * periods) if periods > 1 else cost
