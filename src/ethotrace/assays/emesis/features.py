"""The features of a bout that tell retching from grooming, sniffing, scratching, shaking, gait and breathing."""

import math

import numpy as np

from ethotrace.assays.emesis.bouts import LEAST_RHYTHMIC, Bout, Filtered
from ethotrace.assays.emesis.bouts.pulses import median
from ethotrace.assays.emesis.movement import PLACES
from ethotrace.model import Array

FEATURES = {
    "count": +1,  # retches, on a log scale, from three up
    "clarity": +1,  # how clearly each retch stands out as one
    "endless": -1,  # retches well beyond the 12 that the paper saw at most
    "off_centre": -1,  # how near the rate is to either end of the band, beyond which lie shaking and breathing
    "size": +1,  # of a retch's deformation, on a log scale
    "trunk_size": +1,  # the same behind the shoulders
    "trunk_share": +1,  # of the edge's movement: low if only the head moves
    "both_sides": +1,  # the lesser flank's movement over the greater's: low for a scratching foot
    "spread": +1,  # over how much of the outline the movement is shared: low for one foot
    "symmetry": +1,  # between the left side and the right
    "whole_symmetry": +1,  # the same with the rigid part left in: low for a shake
    "rigidity": -1,  # the share of movement that only shifts or turns the body
    "impurity": -1,  # movement that the bout's two main shape components leave unexplained
    "unlikeness": -1,  # between one retch's deformation and the rest
    "unsteadiness": -1,  # of the intervals, leaving out one long retch
    "unevenness": -1,  # of the retches' heights
    "abruptness": +1,  # the lesser of the first and last retch: low for a rhythm that swells and fades
    "one_sided": +1,  # how far the bout lies to one side of the shape before and after it
    "skew": +1,  # of the signal: high for brief pulses from rest, and none for a sway
    "least_stir": -1,  # of the calmer of the periods before and after, over a retch
    "most_stir": -1,  # and of the other
    "rhythm": +1,  # how well all signals repeat after one period
    "jitter": -1,  # how much faster the body moves than the retches' rate explains
    "commotion": -1,  # the edge's usual speed, rigid movement and all, over that of the retches alone
    "restlessness": -1,  # how much the relaxed shape changes from retch to retch
    "travel": -1,  # the body's speed
    "inside": +1,  # how closely the trunk's shading follows the retches
    "misfit": -1,  # of the outline
}
"""Each feature, and whether more of it can only speak for retching (+1) or only against (−1)."""

# Stored models were fitted to features made with these numbers, so changing one invalidates those models.
_TRUNK = np.arange(5, PLACES - 4)  # the places behind the shoulders
_RIGHT = np.arange(2, PLACES // 2 - 1)  # the places along one flank, without the nose and the tail base
_TRUNK_ZONES = PLACES + np.arange(2, 10)  # the channels of the trunk's shading
_OTHER_SIDE = -np.arange(PLACES)  # each place's mirror image

_COUNT_RANGE = 3, 10  # fewer retches are not held against a bout, and more add nothing for it
_MOST_RETCHES = 14  # the paper's 12, and two that may be miscounted
_MAIN_COMPONENTS = 2  # a retch's parts may move out of phase, which takes two components
_LEAST_FOR_STEADINESS = 4  # retches, so that two intervals remain when the worst is left out
_LEAST_FOR_TWO_SLIPS = 6  # retches, from which the two worst intervals are left out
_ONE_SIDED_RANGE = -0.5, 1  # in retch heights, so that a large change of posture cannot dominate

# Stand-ins for features that a bout is too short to show.
_SHORT_UNLIKENESS = -2.5
_SHORT_UNSTEADINESS = -2.5
_SHORT_UNEVENNESS = 0.3
_SHORT_RHYTHM = 0.5

# Floors under logarithms, so that differences between values near zero, which are noise, do not loom large.
_LOG_FLOOR = 1e-4
_TRUNK_SHARE_FLOOR = 0.005
_BOTH_SIDES_FLOOR = 0.02
_UNSTEADINESS_FLOOR = 0.02
_TRAVEL_FLOOR = 0.02
_STIR_FLOOR = 0.01


def describe(signals: Filtered, bout: Bout) -> Array:
    """The value of each of `FEATURES`. None depends on the frame rate, the picture's scale or the retch rate."""
    movement, count = signals.movement, len(bout.peaks)
    period, rhythmic = bout.period, count >= LEAST_RHYTHMIC
    peaks = bout.peaks.round().astype(int)
    span = slice(max(0, round(peaks[0] - period / 2)), round(peaks[-1] + period / 2) + 1)

    def pulses(signal: Array) -> Array:
        return signal[peaks] - (signal[bout.troughs[:, 0]] + signal[bout.troughs[:, 1]]) / 2

    each = pulses(signals.smooth)
    heights = np.maximum(each @ bout.direction, 1e-6)
    height = float(median(heights))
    edge, moved = median(each)[:PLACES], median(pulses(movement.outward))
    brisk = signals.brisk[span]
    signal = brisk @ bout.direction
    components = np.linalg.svd(brisk, compute_uv=False) ** 2
    rests = signals.smooth[bout.troughs]
    sides = [_rms(moved[flank]) + 1e-9 for flank in (_RIGHT, -_RIGHT)]
    speeds = np.linalg.norm(np.diff(movement.outward[span], axis=0), axis=1)
    shading = brisk[:, _TRUNK_ZONES]
    features = {
        "count": math.log(_within(count, *_COUNT_RANGE)),
        "clarity": bout.merit / count,
        "endless": max(0, count - _MOST_RETCHES),
        "off_centre": abs(np.log(period**2 / math.prod(signals.periods)))
        / np.log(signals.band[1] / signals.band[0]),
        "size": _log(_rms(each.mean(axis=0))),
        "trunk_size": _log(min(_rms(edge[_TRUNK]), _rms(moved[_TRUNK]))),
        "trunk_share": _log(_share(moved[_TRUNK], moved) + _TRUNK_SHARE_FLOOR),
        "both_sides": _log(min(sides) / max(sides) + _BOTH_SIDES_FLOOR),
        "spread": np.abs(edge).mean() ** 2 / (_rms(edge) ** 2 + 1e-12),
        "symmetry": _share((edge + edge[_OTHER_SIDE]) / 2, edge),
        "whole_symmetry": _share((moved + moved[_OTHER_SIDE]) / 2, moved),
        "rigidity": 1 - min(1, _share(edge, moved)),
        "impurity": _log(components[_MAIN_COMPONENTS:].sum() / components.sum()),
        "unlikeness": _log(1 - np.mean(heights / np.linalg.norm(each, axis=1)))
        if rhythmic
        else _SHORT_UNLIKENESS,
        "unsteadiness": _unsteadiness(bout),
        "unevenness": np.std(np.log(heights)) if rhythmic else _SHORT_UNEVENNESS,
        "abruptness": _log(min(heights[0], heights[-1]) / height),
        "skew": signal**2 @ signal / len(signal) / (_rms(signal) ** 3 + 1e-18),
        **_against_surroundings(signals, bout, height),
        "rhythm": (_repeats(brisk, period) - _repeats(brisk, period / 2)) / 2 if rhythmic else _SHORT_RHYTHM,
        "jitter": _log(_share(np.diff(brisk, axis=0), brisk) / (2 * np.sin(np.pi / period)) ** 2),
        "commotion": _log(float(median(speeds) / (median(np.abs(np.diff(signal))) + 1e-9))),
        "restlessness": _log(
            np.sort(np.linalg.norm(rests[:, 1] - rests[:, 0], axis=1))[(count - 1) // 2] / height
        ),
        "travel": _log(
            np.sort(np.abs(np.diff(movement.place[bout.troughs])), axis=None)[(count - 1) // 3] / height
            + _TRAVEL_FLOOR
        ),
        "inside": _share(signal @ shading / np.linalg.norm(signal), shading),
        "misfit": 1 - movement.quality[span].mean(),
    }
    return np.array([features[name] for name in FEATURES], np.float32)


def _unsteadiness(bout: Bout) -> float:
    """How far the intervals are from the period, on a log scale, leaving out the worst one or two."""
    if len(bout.peaks) < _LEAST_FOR_STEADINESS:
        return _SHORT_UNSTEADINESS
    off_beat = np.sort(np.abs(np.log(np.diff(bout.peaks) / bout.period)))
    slips = 2 if len(bout.peaks) >= _LEAST_FOR_TWO_SLIPS else 1
    return _log(np.mean(off_beat[:-slips]) + _UNSTEADINESS_FLOOR)


def _against_surroundings(signals: Filtered, bout: Bout, height: float) -> dict[str, float]:
    """The features that set a period at each end of the bout against the period beyond it."""
    outward = np.arange(round(bout.period) + 1) * np.array([[-1], [1]])
    ends = bout.troughs[[0, -1], [0, 1]][:, None]
    beyond, within = (
        signals.smooth.take(ends + way * outward, axis=0, mode="clip") @ bout.direction / height
        for way in (1, -1)
    )
    lift = within.mean(axis=1) - beyond[:, : outward.shape[1] // 2 + 1].mean(axis=1)
    stir = beyond.std(axis=1) + _STIR_FLOOR
    return {
        "one_sided": _within(lift.min(), *_ONE_SIDED_RANGE),
        "least_stir": _log(stir.min()),
        "most_stir": _log(stir.max()),
    }


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _log(value: float) -> float:
    return math.log(max(value, _LOG_FLOOR))


def _rms(values: Array) -> float:
    return math.sqrt(_power(values) / values.size)


def _power(values: Array) -> float:
    return float(np.vdot(values, values))


def _share(part: Array, whole: Array) -> float:
    return _power(part) / (_power(whole) + 1e-14)


def _repeats(signals: Array, lag: float) -> float:
    """The correlation of signals (n, channels) with themselves, `lag` frames later."""
    whole, part = int(lag), lag % 1
    later = signals[whole:-1] * (1 - part) + signals[whole + 1 :] * part
    earlier = signals[: len(later)]
    return float(np.vdot(earlier, later)) / (math.sqrt(_power(earlier) * _power(later)) + 1e-14)
