"""Positions that a tracker writes while it has lost the animal: a parking place, or the last one seen.

Both repeat exactly, as a resting animal's may. They differ from rest in how they are reached and left. These functions
take the observed samples, with places as complex numbers.
"""

import numpy as np

from ethotrace.model import Array

FAST_QUANTILE = 0.95  # of an animal's steps is its fast pace; the rest may be the tracker's faults
ABRUPT = 2.0  # times the fast pace: one such step is not the animal's own
OFTEN_ABRUPT = 1.25  # is enough if it recurs at one exact place
OFTEN = 3  # visits
LEAST_FAST_CM_S = 30.0  # however idle it has been, an animal can dart off at twice this
LEAST_STEP_CM = 8.0  # a tracker's point can flick this far along the body
FEWEST_STEPS = 10  # from which to know a pace
MOST_PLACES = 4  # a tracker has one parking place, and a file that was put together has a few
LARGE_CODE = 999  # as in (999, 999) and (9999, 9999)
COMES_BACK = 0.25  # of a jump's length: the next one undoes it if it lands this near


def parked(time_s: Array, xy: Array, cm_per_unit: float | None) -> Array:
    """Which samples are at a parking place. Without a scale, steps are judged only against each other."""
    place, lost = xy @ np.array([1, 1j]), np.zeros(len(xy), bool)
    if (place == place[0]).all():
        return _is_code(place)
    for _ in range(MOST_PLACES):
        kept = np.flatnonzero(~lost)
        found = _at_one_place(time_s[kept], place[kept], 1 / cm_per_unit if cm_per_unit else 0)
        if not found.any():
            break
        lost[kept[found]] = True
    return lost


def held(time_s: Array, place_cm: Array) -> Array:
    """Which samples repeat the last position until the track jumps to where the animal has got to."""
    lost = np.zeros(len(time_s), bool)
    steps_cm = np.abs(np.diff(place_cm))
    moves = np.flatnonzero(steps_cm)
    if not len(moves):
        return lost
    speeds = steps_cm / np.diff(time_s)
    fast = max(np.quantile(speeds[moves], FAST_QUANTILE, method="lower"), LEAST_FAST_CM_S)
    abrupt = np.flatnonzero((speeds > ABRUPT * fast) & (steps_cm > LEAST_STEP_CM))
    if not len(abrupt):
        return lost
    firsts = np.r_[0, moves + 1][np.searchsorted(moves, abrupt)]
    darts_on = np.r_[speeds, 0][abrupt + 1] > speeds[abrupt] / ABRUPT
    lands = np.r_[place_cm[abrupt[1:] + 1], np.inf]
    comes_back = np.abs(lands - place_cm[abrupt]) < COMES_BACK * steps_cm[abrupt]
    # A run that is also reached abruptly is a stray, and not the last position of the animal.
    holds = (firsts < abrupt) & ~darts_on & ~comes_back & ~np.isin(firsts - 1, abrupt[firsts == abrupt])
    for first, last in zip(firsts[holds], abrupt[holds], strict=True):
        lost[first + 1 : last + 1] = True
    return lost


def _is_code(place: Array) -> Array:
    """Which places are numbers that programs write for a missing value."""
    x = place.real
    return (x == place.imag) & (x == x.round()) & ((x == 0) | (x == -1) | (np.abs(x) >= LARGE_CODE))


def _at_one_place(time_s: Array, place: Array, cm: float) -> Array:
    """The samples at the likeliest parking place, if it is one. `cm` is a centimetre in the track's units."""
    moves = np.flatnonzero(np.diff(place))
    firsts = np.r_[0, moves + 1]
    visits, counts = place[firsts], np.diff(np.r_[firsts, len(place)])
    steps = np.abs(np.diff(visits))
    speeds = steps / (time_s[moves + 1] - time_s[moves])
    suspects = _suspects(visits, counts, steps)
    touched = np.isin(visits, suspects)
    own = speeds[~(touched[:-1] | touched[1:])]
    pace = np.quantile(own, FAST_QUANTILE, method="lower") if len(own) else 0
    for suspect in suspects if len(own) >= FEWEST_STEPS or cm else ():
        there = visits == suspect
        often = there.sum() >= OFTEN
        likely = len(own) >= FEWEST_STEPS and (often or _is_code(suspect))
        fast = pace if likely else max(pace, LEAST_FAST_CM_S * cm)
        abrupt = (speeds > (OFTEN_ABRUPT if often else ABRUPT) * fast) & (steps > LEAST_STEP_CM * cm)
        doors = there[:-1] | there[1:]
        if 2 * abrupt[doors].sum() > doors.sum():
            # The animal may also pass through the place, at its own pace both in and out.
            easy = speeds <= OFTEN_ABRUPT * pace
            return np.repeat(there & ~(np.r_[True, easy] & np.r_[easy, True]), counts)
    return np.zeros(len(place), bool)


def _suspects(visits: Array, counts: Array, steps: Array) -> Array:
    """The places that are codes or that repeat, with codes first and then those reached by the longest steps."""
    long = np.r_[0, steps] + np.r_[steps, 0]
    places, which = np.unique(visits, return_inverse=True)
    codes = _is_code(places)
    candidates = np.flatnonzero(codes | (np.bincount(which, counts) > 1))
    # Squares, so that a few jumps outweigh a resting animal's many flickers between two pixels.
    order = np.lexsort((-np.bincount(which, long**2)[candidates], ~codes[candidates]))
    return places[candidates[order[:MOST_PLACES]]]
