"""The centre of a body whose parts are now and then doubtful or misplaced.

Places are complex, and NaN where they are unknown. A mean of whichever parts are known would jump whenever one drops
out, so a missing part is first put where the others say that it is.
"""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import median_filter

from ethotrace.io.tracks.scenery import length_of, middle_of, usual_distance
from ethotrace.model import Array

UNKNOWN = complex(np.nan, np.nan)
WILD_LENGTHS = 0.75  # a part is misplaced if it is this many body lengths farther out than usual
MOST_WILD = 0.2  # misplaced parts for each sound one; with more, it is not known which are which
LEAP_LENGTHS = 0.1  # an estimate that is farther than this from the path around it is not used
RECENT_FRAMES = 15  # of two parts that disagree, the wrong one has left its median over this many frames
HELPERS = 4  # the nearest parts say the most about a missing one
FEWEST_FRAMES = 10  # from which to learn how parts lie to each other
BRIEF_S = 0.5  # a body turns little in this time, so one other part is enough to go by
RCOND = 0.02  # parts that always lie in line must not get large opposite weights


def centre_of(time_s: Array, parts: Array, used: Sequence[int]) -> Array:
    """The mean of the `used` ones of the parts (k, n), which is the named centre if that is the only one."""
    as_found = parts[list(used)].mean(axis=0)
    if len(parts) < 2 or not (length := length_of(parts)):
        return as_found
    wild = _wild(parts, length)
    sound = np.where(wild, UNKNOWN, parts)
    centre = np.mean([_completed(time_s, sound, which) for which in used], axis=0)
    counts = np.isfinite(sound).sum(axis=0)
    estimated = np.isnan(sound[list(used)]).any(axis=0)
    # A few parts may all be on something else, and so may the larger half of a body that is torn in two.
    torn = wild.sum(axis=0) > np.maximum(1, MOST_WILD * counts)
    centre[estimated & (torn | (counts < min(len(parts) - 1, len(parts) // 2 + 1)))] = UNKNOWN
    if len(exact := np.flatnonzero(~estimated)):
        leaps = _leaps(centre)
        turning = np.interp(np.arange(len(centre)), exact, leaps[exact])  # a sharp turn leaves the median too
        centre[estimated & (leaps > LEAP_LENGTHS * length + 2 * turning)] = UNKNOWN
    return centre


def _wild(parts: Array, length: float) -> Array:
    """Which parts are far from the rest of the body, in each frame."""
    counts = np.isfinite(parts).sum(axis=0)
    middle = np.where(counts > 1, middle_of(parts), UNKNOWN)
    usual = np.array([[usual_distance(part, middle)] for part in parts])
    # The middle of two parts goes half way with the wrong one, so both seem to be out.
    of_two = counts == 2
    wild = (np.abs(parts - middle) - usual) * np.where(of_two, 2, 1) > WILD_LENGTHS * length
    if (disputed := np.flatnonzero(of_two & wild.any(axis=0))).size:
        leaps = np.array([_leaps(part)[disputed] for part in parts])
        wild[:, disputed] = leaps >= leaps.max(axis=0) / 2
    return wild


def _completed(time_s: Array, parts: Array, which: int) -> Array:
    """One of the parts (k, n), with the frames that lack it filled in from its neighbours where they can be."""
    target, known = parts[which], np.isfinite(parts[which])
    if known.all():
        return target
    apart = np.array([np.inf if n == which else usual_distance(target, x) for n, x in enumerate(parts)])
    helpers = parts[np.argsort(apart)[: min(HELPERS, np.isfinite(apart).sum())]]
    present, result = np.isfinite(helpers), target.copy()
    patterns = 2 ** np.arange(len(helpers)) @ present
    for pattern in np.unique(patterns[~known & (patterns > 0)]):
        wanted = np.flatnonzero(~known & (patterns == pattern))
        used = present[:, wanted[0]]
        examples = np.flatnonzero(known & present[used].all(axis=0))
        if len(examples):
            result[wanted] = _estimate(time_s, target, helpers[used], examples, wanted)
    return result


def _estimate(time_s: Array, target: Array, helpers: Array, examples: Array, wanted: Array) -> Array:
    """The target in the `wanted` frames, learnt from the `examples`, which have it and all these helpers."""
    guess = helpers.mean(axis=0)
    learns = len(helpers) > 1 and len(examples) >= FEWEST_FRAMES
    if learns:  # complex weights turn with the body
        shape = (helpers - guess).T
        guess = guess + shape @ np.linalg.lstsq(shape[examples], (target - guess)[examples], rcond=RCOND)[0]
    # Carrying the error across from both sides joins the estimate to the known positions with no step.
    estimate = guess[wanted] + np.interp(wanted, examples, (target - guess)[examples])
    bounds_s, after = np.r_[-np.inf, time_s[examples], np.inf], np.searchsorted(examples, wanted)
    return np.where(learns | (bounds_s[after + 1] - bounds_s[after] <= BRIEF_S), estimate, UNKNOWN)


def _leaps(part: Array) -> Array:
    """How far a part is from where it is in the frames around, or zero where it is unknown."""
    known, leaps = np.isfinite(part), np.zeros(len(part))
    if known.any():
        x, y = (median_filter(v, RECENT_FRAMES, mode="nearest") for v in (part[known].real, part[known].imag))
        leaps[known] = np.abs(part[known] - x - 1j * y)
    return leaps
