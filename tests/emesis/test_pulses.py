"""The compiled search for a run of pulses, against its plain twin."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.signal import find_peaks

from ethotrace.assays.emesis.bouts import pulses as own


def plain_run(deformation, place, still, template, period, seed):
    signal = deformation @ template / (template @ template)
    half = max(1, round(period / 2))
    detrended = signal - uniform_filter1d(signal, 2 * half + 1, mode="nearest")
    peaks = find_peaks(detrended, height=own.LEAST_PEAK, distance=max(1, own.CLOSEST_PEAKS * period))[0]
    peaks = peaks[(peaks >= half) & (peaks < len(signal) - half) & still[peaks]]
    from_seed = np.abs(peaks - seed)
    near = from_seed <= own.NEAR_SEED * period
    if not near.any():
        return own.Run(np.empty(0), template, -np.inf)
    pulses = deformation[peaks] - (deformation[peaks - half] + deformation[peaks + half]) / 2
    prominence = signal[peaks] - np.maximum(signal[peaks - half], signal[peaks + half])
    scores = _scores(pulses, prominence, template, near)
    start = int(np.argmax(np.where(near, scores - own.DISTANCE_COST * from_seed / period, -np.inf)))
    exact = np.array(
        [np.roots(np.polyder(np.polyfit([-1, 0, 1], detrended[n - 1 : n + 2], 2)))[0] + n for n in peaks]
    )
    moves = np.cumsum(np.abs(np.diff(place[peaks], prepend=place[peaks[:1]])) > own.FURTHEST_MOVE)
    beats = exact / period + own.LONGEST_INTERVAL * moves  # so that no run goes on in another place
    later, later_total = _best_chain(beats[start:], scores[start:])
    earlier, earlier_total = _best_chain(-beats[start::-1], scores[start::-1])
    kept = [*(start - step for step in earlier[:0:-1]), *(start + step for step in later)]
    bonus = own.PROMINENCE_BONUS * np.sum(prominence[kept].clip(0, 1))
    merit = later_total + earlier_total + scores[start] + bonus
    return own.Run(exact[kept], np.median(pulses[kept], axis=0), float(merit))


def _scores(pulses, prominence, template, near):
    heights = pulses @ template / (template @ template)
    residuals = np.linalg.norm(pulses - heights[:, None] * template, axis=1) / np.linalg.norm(template)
    usual_height = max(
        np.sort(heights[near])[near.sum() // 2], own.USUAL_OF_TALLEST * heights[near].max(), 1e-6
    )
    usual_residual = np.sort(residuals[near])[(near.sum() - 1) // 2] / usual_height
    relative_residuals = residuals / np.maximum(heights, own.RESIDUAL_FLOOR * usual_height)
    tests = (
        (heights / usual_height - own.LEAST_HEIGHT) / own.HEIGHT_RAMP,
        own.MOST_HEIGHT - heights / usual_height,
        (prominence / usual_height - own.LEAST_PROMINENCE) / own.PROMINENCE_RAMP,
        (own.MOST_RESIDUAL + usual_residual - relative_residuals) / own.RESIDUAL_RAMP,
    )
    return np.clip(np.min(tests, axis=0), -1, 1) - own.PULSE_COST


def _best_chain(beats, scores):
    times, gains = beats.tolist(), scores.tolist()
    chains = [(0.0, [0])]  # the best that ends at each peak
    for peak in range(1, len(times)):
        options = []
        for total, chain in chains[-own.LOOK_BACK :]:
            interval = times[peak] - times[chain[-1]]
            if interval < own.LONGEST_INTERVAL and total > own.LEAST_TOTAL:
                options.append((total + gains[peak] - own._interval_cost(interval), [*chain, peak]))
        if not options:
            break
        chains.append(max(options))
    total, chain = max(chains)
    return chain, total


def test_the_compiled_run_is_the_plain_one():
    lengths = set()
    for rng in map(np.random.default_rng, range(200)):
        frames, period, template = np.arange(rng.integers(9, 300)), rng.uniform(3, 12), rng.normal(size=6)
        seed = rng.integers(len(frames))
        rhythm = np.sin(np.pi * frames / period) ** 2 * (np.abs(frames - seed) < rng.uniform(0, 6) * period)
        noise = gaussian_filter1d(rng.normal(0, rng.uniform(0.05, 1.5), (len(frames), 6)), 1, axis=0)
        place = np.cumsum(rng.random(len(frames)) < 0.02) * (0.3 + 0.2j)
        given = (
            rhythm[:, None] * template + noise,
            place,
            rng.random(len(frames)) < 0.95,
            template,
            period,
            seed,
        )
        for ours, plain in zip(own.best_run(*given), plain_run(*given), strict=True):
            assert ours == pytest.approx(plain)
        lengths.add(len(plain_run(*given).peaks))
    assert lengths > set(range(10))
