"""Many numbers that describe a piece of path in a round arena, none of which changes if it is turned or mirrored.

Places are complex, in arena radii from its centre. A piece is `POINTS` places at equal steps along the path.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import expit

from ethotrace.model import Array

POINTS = 48
CONTEXT_POINTS = 12
CONTEXT = 1.0  # the length of path before and after a piece that is described too
_BLOCK = 500  # pieces at a time, since some tables have a cell for each pair of points
Columns = Iterator[Array]


def describe(pieces: Array, before: Array, after: Array, goals: Array) -> Array:
    """A row for each of `pieces` (n, POINTS), with the path around it (n, CONTEXT_POINTS) and its goal (n,)."""
    rows = []
    for first in range(0, max(1, len(pieces)), _BLOCK):
        piece, early, late, goal = (
            x[first : first + _BLOCK].astype(np.complex64) for x in (pieces, before, after, goals)
        )
        goal = goal[:, None]
        groups = [_places(piece, goal), _extent(piece, goal), _turning(piece), _returns(piece, goal)]
        groups += [_outline(part, goal) for part in (*np.split(piece, 3, axis=1), early, late)]
        rows.append(np.column_stack([column for group in groups for column in group]))
    return np.concatenate(rows).astype(np.float32)


def _within(values: Array, limit: float) -> Array:
    """Softly, whether each value is under the limit, so that a small shift makes a small change."""
    return expit((limit - values) / 0.02)


def _travel(values: Array) -> Array:
    return np.abs(np.diff(values, axis=1)).sum(axis=1)


def _ranked(values: Array) -> Columns:
    yield from np.sort(values, axis=1)[
        :, (np.array([0, 0.1, 0.25, 0.5, 0.75, 0.9, 1]) * (values.shape[1] - 1)).astype(int)
    ].T


def _swept(points: Array) -> Array:
    """The angle through which each point has moved round the origin since the first."""
    return np.cumsum(
        np.angle(points * np.concatenate([points[:, :1], points[:, :-1]], axis=1).conj()), axis=1
    )


def _places(piece: Array, goal: Array) -> Columns:
    """Where the piece lies: from the centre, from the goal, and from the ring through the goal."""
    radius, from_goal = np.abs(piece), np.abs(piece - goal)
    off_ring = np.abs(radius - np.abs(goal))
    for values, limits in (
        (radius, (0.3, 0.6, 0.7, 0.8, 0.87)),
        (from_goal, (0.12, 0.2, 0.3, 0.45)),
        (off_ring, (0.1, 0.2)),
    ):
        yield from _ranked(values)
        yield from (values.mean(axis=1), values.std(axis=1), _travel(values), values[:, 0], values[:, -1])
        for limit in limits:
            inside = _within(values, limit)
            yield from (inside.mean(axis=1), _travel(inside))
    yield np.abs(from_goal.argmin(axis=1) / (POINTS - 1) - 0.5)
    for angle in (_swept(piece), _swept(piece - goal)):
        yield from (np.abs(angle[:, -1]), np.ptp(angle, axis=1), _travel(angle))
    yield np.abs(np.sum(np.diff(_swept(piece), axis=1) * _within(off_ring[:, 1:], 0.18), axis=1))


def _extent(piece: Array, goal: Array) -> Columns:
    middle = piece.mean(axis=1, keepdims=True)
    centred = piece - middle
    spread, stretch = np.mean(np.abs(centred) ** 2, axis=1), np.abs(np.mean(centred**2, axis=1))
    yield from (
        _travel(piece),
        np.abs(piece[:, -1] - piece[:, 0]),
        np.abs(middle[:, 0]),
        np.abs(middle - goal)[:, 0],
    )
    yield from (np.sqrt(spread + stretch), np.sqrt(np.abs(spread - stretch)), stretch / (spread + 1e-9))
    yield from _ranked(np.abs(centred))
    yield np.abs(np.sum((centred[:, :-1].conj() * centred[:, 1:]).imag, axis=1))


def _turning(piece: Array) -> Columns:
    steps = np.diff(piece, axis=1)
    heading = _swept(steps)
    outward = np.abs(np.cos(np.angle(steps * piece[:, 1:].conj())))
    yield from (np.abs(heading[:, -1]), np.ptp(heading, axis=1), _travel(heading), _travel(heading[:, ::4]))
    yield from (outward.mean(axis=1), outward.std(axis=1), np.abs(heading[:, -1] - _swept(piece)[:, -1]))
    for reach in (2, 6, 12, 24):
        turn = np.abs(heading[:, reach:] - heading[:, :-reach])
        yield from (turn.max(axis=1), np.median(turn, axis=1))
    for reach in (6, 12, 20, 32):
        straightness = np.abs(piece[:, reach:] - piece[:, :-reach]) / (
            reach * np.abs(steps).mean(axis=1, keepdims=True) + 1e-9
        )
        yield from (straightness.min(axis=1), straightness.mean(axis=1), straightness.max(axis=1))


def _returns(piece: Array, goal: Array) -> Columns:
    """How the piece comes back to itself, and the loops in which it crosses itself."""
    first, second = np.triu_indices(POINTS - 1, 3)
    steps, rows = np.diff(piece, axis=1), np.arange(len(piece))
    between, own, other = piece[:, second] - piece[:, first], steps[:, first], steps[:, second]

    def cross(a: Array, b: Array) -> Array:
        return a.real * b.imag - a.imag * b.real

    with np.errstate(divide="ignore", invalid="ignore"):
        along, beyond = cross(between, other) / cross(own, other), cross(between, own) / cross(own, other)
    crossing = (along >= 0) & (along < 1) & (beyond >= 0) & (beyond < 1)
    apart, share = np.abs(between), ((second - first) / POINTS).astype(np.float32)
    loops, looped = crossing * share, crossing.sum(axis=1).clip(max=1)
    knot = piece[rows, first[loops.argmax(axis=1)]]
    yield from (
        looped,
        np.minimum(crossing.sum(axis=1), 4),
        loops.max(axis=1),
        np.where(crossing, share, 1).min(axis=1),
    )
    yield from (looped * np.abs(knot), looped * np.abs(knot - goal[:, 0]), apart.max(axis=1))
    for least in (0.15, 0.3, 0.5):
        far = apart[:, share >= least]
        yield from (far.min(axis=1), np.sqrt(np.maximum(1 - far / 0.2, 0).mean(axis=1)))


def _outline(part: Array, goal: Array) -> Columns:
    """The gist of a short stretch."""
    radius, from_goal = np.abs(part), np.abs(part - goal)
    yield from (
        radius.mean(axis=1),
        radius.min(axis=1),
        radius.max(axis=1),
        from_goal.min(axis=1),
        from_goal.mean(axis=1),
    )
    yield from (np.abs(part[:, -1] - part[:, 0]), _travel(part), np.abs(_swept(part)[:, -1]))
