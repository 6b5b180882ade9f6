"""Runs of pulses: matching a template against the deformation, and chaining the matches that keep a beat.

A pulse is the deformation at a peak, less the mean of that half a period before and after it. The loops are compiled,
since a restless animal has thousands of runs an hour. The tests have their plain twin.
"""

import math
from typing import NamedTuple

import numpy as np

from ethotrace.compiled import compiled
from ethotrace.model import Array

# Which peaks are considered.
LEAST_PEAK = 0.03  # of the template, above the running mean; it is low because the scores below decide
CLOSEST_PEAKS = 0.5  # periods; closer peaks are ripples on one retch
NEAR_SEED = 2.1  # periods, so that two retches on each side of the seed show what is usual

# A pulse's score is the least of four tests. Each is 0 at its limit, and reaches 1 after its ramp.
USUAL_OF_TALLEST = 0.5  # the usual height is at least this share of the tallest, lest ripples set it
LEAST_HEIGHT, HEIGHT_RAMP = 0.18, 0.3  # of the usual height; a retch may be much weaker than its neighbours
MOST_HEIGHT = 3.5  # of the usual height; a taller pulse is some other movement
LEAST_PROMINENCE, PROMINENCE_RAMP = -0.15, 0.3  # likewise; a change of posture rises and never falls
MOST_RESIDUAL, RESIDUAL_RAMP = 0.65, 0.4  # how much more of a pulse than usual may differ from the template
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
    unit, half = template / (template @ template), max(1, round(period / 2))
    signal = (deformation @ unit.astype(deformation.dtype)).astype(float)
    peaks, exact = _peaks(signal, still, half, CLOSEST_PEAKS * period)
    from_seed = np.abs(peaks - seed) / period
    if not len(peaks) or from_seed.min() > NEAR_SEED:
        return Run(np.empty(0), template, -np.inf)
    pulses, scores, bonuses = _scores(deformation, signal, peaks, half, template.astype(float), from_seed)
    kept, merit = _best_chain(exact / period, place[peaks], scores, from_seed)
    return Run(exact[kept], median(pulses[kept]), merit + bonuses[kept].sum())


@compiled()
def _peaks(signal: Array, still: Array, half: int, closest: float) -> tuple[Array, Array]:
    """The frames in which a signal peaks above its running mean, and the same with a fraction."""
    n = len(signal)
    above, tops, count = np.empty(n), np.empty(n, np.int64), 0
    total = (2 * half + 1) * signal[0]
    for i in range(-half, n):
        total += signal[min(i + half, n - 1)] - signal[max(i - half - 1, 0)]
        above[max(i, 0)] = signal[max(i, 0)] - total / (2 * half + 1)
    for i in range(1, n - 1):
        if above[i - 1] < above[i] >= above[i + 1] and above[i] >= LEAST_PEAK:
            at, count = count, count + 1
            while at and above[tops[at - 1]] <= above[i]:  # the tallest first
                tops[at], at = tops[at - 1], at - 1
            tops[at] = i
    claimed = np.full(n, -1)  # by the tallest peak that is too close for another
    for top in tops[:count]:
        if claimed[top] < 0:
            for i in range(max(0, top - math.ceil(closest) + 1), min(n, top + math.ceil(closest))):
                claimed[i] = top
    exact, count = np.empty(n), 0
    for i in range(half, n - half):
        if claimed[i] == i and still[i]:
            tops[count], exact[count] = i, peak_position(above, i)
            count += 1
    return tops[:count], exact[:count]


@compiled()
def peak_position(signal: Array, peak: int) -> float:
    """A local maximum placed between frames, by a parabola through it and its two neighbours."""
    before, at, after = signal[peak - 1], signal[peak], signal[peak + 1]
    return float(peak + (before - after) / min(2 * (before - 2 * at + after), -1e-12))


@compiled()
def _scores(
    deformation: Array, signal: Array, peaks: Array, half: int, template: Array, from_seed: Array
) -> tuple[Array, Array, Array]:
    """The pulse at each peak, its score and its bonus.

    A score is from about −1 to 1, by how like the pulse is to the template and to the pulses near the seed.
    """
    n, size = len(peaks), 0.0
    for value in template:
        size += value**2
    heights, prominence, residuals, near = np.empty(n), np.empty(n), np.empty(n), 0
    pulses = np.empty((n, len(template)), deformation.dtype)
    for i, peak in enumerate(peaks):
        top, before, after = signal[peak], signal[peak - half], signal[peak + half]
        heights[i], prominence[i], rest = top - (before + after) / 2, top - max(before, after), 0.0
        for channel in range(len(template)):
            relaxed = (deformation[peak - half, channel] + deformation[peak + half, channel]) / 2
            pulses[i, channel] = deformation[peak, channel] - relaxed
            rest += (pulses[i, channel] - heights[i] * template[channel]) ** 2
        residuals[i] = math.sqrt(rest / size)
        near += from_seed[i] <= NEAR_SEED
    tallest = _ranked_near(heights, from_seed, near - 1)
    usual_height = max(_ranked_near(heights, from_seed, near // 2), USUAL_OF_TALLEST * tallest, 1e-6)
    usual_residual = _ranked_near(residuals, from_seed, (near - 1) // 2) / usual_height
    scores, bonuses = np.empty(n), np.empty(n)
    for i in range(n):
        relative_residual = residuals[i] / max(heights[i], RESIDUAL_FLOOR * usual_height)
        least = min(
            (heights[i] / usual_height - LEAST_HEIGHT) / HEIGHT_RAMP,
            MOST_HEIGHT - heights[i] / usual_height,
            (prominence[i] / usual_height - LEAST_PROMINENCE) / PROMINENCE_RAMP,
            (MOST_RESIDUAL + usual_residual - relative_residual) / RESIDUAL_RAMP,
        )
        scores[i] = min(max(least, -1.0), 1.0) - PULSE_COST
        bonuses[i] = PROMINENCE_BONUS * min(max(prominence[i], 0.0), 1.0)
    return pulses, scores, bonuses


@compiled()
def _ranked_near(values: Array, from_seed: Array, rank: int) -> float:
    """Of the few values near the seed, the one with `rank` others below it."""
    found = -np.inf
    for i in range(len(values)):
        if from_seed[i] <= NEAR_SEED:
            below = 0
            for j in range(len(values)):
                below += from_seed[j] <= NEAR_SEED and values[j] < values[i]
            if below <= rank:
                found = max(found, values[i])
    return found


@compiled()
def _best_chain(beats: Array, places: Array, scores: Array, from_seed: Array) -> tuple[Array, float]:
    """Mark the peaks whose scores, less the costs of their intervals, sum highest; and give that sum.

    `beats` are the peaks' times in periods. The chain grows both ways from the best pulse near the seed.
    """
    n, start, best = len(beats), 0, -np.inf
    for i in range(n):
        if from_seed[i] <= NEAR_SEED and scores[i] - DISTANCE_COST * from_seed[i] > best:
            start, best = i, scores[i] - DISTANCE_COST * from_seed[i]
    totals, parents = np.full(n, -np.inf), np.full(n, -1)  # of the best chain that ends at each peak
    kept, merit = np.zeros(n, np.bool_), scores[start]
    totals[start] = 0
    for way in (1, -1):
        end, peak = start, start + way
        while 0 <= peak < n and abs(places[peak] - places[peak - way]) <= FURTHEST_MOVE:
            for back in range(1, min(LOOK_BACK, abs(peak - start)) + 1):
                parent = peak - way * back
                interval = abs(beats[peak] - beats[parent])
                total = totals[parent] + scores[peak] - _interval_cost(interval)
                if interval < LONGEST_INTERVAL and totals[parent] > LEAST_TOTAL and total > totals[peak]:
                    totals[peak], parents[peak] = total, parent
            if parents[peak] < 0:
                break
            if totals[peak] >= totals[end]:
                end = peak
            peak += way
        merit += totals[end]
        while end >= 0:
            kept[end], end = True, parents[end]
    return kept, merit


@compiled()
def _interval_cost(periods: float) -> float:
    """The cost of an interval that is off the beat.

    One retch may take twice as long as the others, or be lost to the video's compression, so the cost of a long
    interval rises only slowly.
    """
    cost = (math.log(periods) / INTERVAL_SD) ** 2
    return min(cost, PAUSE_COST + PAUSE_COST_PER_PERIOD * periods) if periods > 1 else cost
