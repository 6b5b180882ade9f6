"""Steps that no animal can take, and the stretches of a track between them that are something else.

These functions take the observed samples, with places as complex numbers in centimetres.
"""

import numpy as np

from ethotrace.model import Array

FASTEST_CM_S = 300.0  # no laboratory animal covers a long step at this speed
SHORTEST_JUMP_CM = 15.0
BODY_CM = 25.0  # a tracker that goes from a rat's head to its tail jumps this far, and is still on the rat
BODY_WIDTHS = 0.2  # but no animal is longer than this share of its arena
BRIEF_S = 1.5  # a stretch this short beside a jump is not worth the doubt
STILL_CM = 3.0  # a stretch that stays within this is more likely a lamp or a dropping than the animal
STILL_WEIGHT = 0.1  # so its samples count for this much
MOST_ROUNDS = 30  # each drops about half of the strays that are left


def jumps(time_s: Array, place_cm: Array) -> Array:
    """The numbers of the impossible steps."""
    steps_cm = np.abs(np.diff(place_cm))
    return np.flatnonzero((steps_cm > SHORTEST_JUMP_CM) & (steps_cm > FASTEST_CM_S * np.diff(time_s)))


def off_the_body(time_s: Array, place_cm: Array, width_cm: float) -> Array:
    """The numbers of the impossible steps whose two ends cannot both be on the animal."""
    at = jumps(time_s, place_cm)
    return at[np.abs(place_cm[at + 1] - place_cm[at]) > min(BODY_CM, BODY_WIDTHS * width_cm)]


def strays(time_s: Array, place_cm: Array, width_cm: float) -> Array:
    """Which samples are excursions away and back, or a false start or end."""
    lost = np.zeros(len(time_s), bool)
    for _ in range(MOST_ROUNDS):
        kept = np.flatnonzero(~lost)
        own = time_s[kept], place_cm[kept]
        found = _weakest_stretches(*own, _with_returns(own[1], jumps(*own)), only_flicks=True)
        if not found.any():
            found = _weakest_stretches(*own, off_the_body(*own, width_cm), only_flicks=False)
        if not found.any():
            break
        lost[kept[found]] = True
    return lost


def _with_returns(place_cm: Array, at: Array) -> Array:
    """The jumps `at`, and the steps beside them that undo most of one, though they are just possible themselves."""
    steps = np.diff(place_cm)
    jump, beside = np.r_[at, at], np.r_[at - 1, at + 1].clip(0, len(steps) - 1)
    return np.union1d(at, beside[np.abs(steps[jump] + steps[beside]) < np.abs(steps[jump]) / 2])


def _weakest_stretches(time_s: Array, place_cm: Array, at: Array, *, only_flicks: bool) -> Array:
    """The samples of the stretches between jumps that have less claim to be the animal than their neighbours.

    A flick is a brief stretch between a jump away and one back.
    """
    if not len(at):
        return np.zeros(len(time_s), bool)
    firsts, lasts = np.r_[0, at + 1], np.r_[at, len(time_s) - 1]
    counts = lasts - firsts + 1
    brief = time_s[lasts] - time_s[firsts] < BRIEF_S
    offsets_cm = place_cm - np.repeat(np.add.reduceat(place_cm, firsts) / counts, counts)
    still = np.maximum.reduceat(np.abs(offsets_cm), firsts) < STILL_CM
    weights = counts * np.where(still, STILL_WEIGHT, 1)
    leaps = place_cm[at + 1] - place_cm[at]
    comes_back = np.r_[False, (leaps[:-1] * leaps[1:].conj()).real < 0, False]
    lighter = weights < np.r_[0, weights[:-1]] + np.r_[weights[1:], 0]
    doubtful = (brief & comes_back if only_flicks else brief | still | comes_back) & lighter
    if doubtful[1:-1].any():  # an end may turn out to join on once these are gone
        doubtful[[0, -1]] = False
    # Of two doubtful neighbours only the lighter goes, and of equals every other one.
    ranks = np.where(doubtful, weights - np.arange(len(counts)) % 2 * STILL_WEIGHT / 3, np.inf)
    return np.repeat((ranks < np.r_[np.inf, ranks[:-1]]) & (ranks <= np.r_[ranks[1:], np.inf]), counts)
