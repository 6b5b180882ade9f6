"""The 40 landmarks of an outline: 10 anatomical points, with three more between each pair."""

import numpy as np

from ethotrace.model import Array

COUNT = 40
NOSE, TAIL = 0, 20
_REAR_LESS_FRONT = np.repeat([-1.0, 0, 1], [6, 5, 6])  # of the 17 widths that are clear of both ends
_BOTH = np.abs(_REAR_LESS_FRONT)


def as_complex(xy: Array) -> Array:
    return xy[..., 0] + 1j * xy[..., 1]


def as_pairs(points: Array) -> Array:
    return np.stack([points.real, points.imag], axis=-1)


def signed_area(points: Array) -> Array:
    """The area inside outlines (..., n): positive if they run clockwise on the screen, where y points down."""
    return (np.conj(points) * np.roll(points, -1, axis=-1)).imag.sum(axis=-1) / 2


def turned_round(points: Array) -> Array:
    """The same outlines (..., 40) with nose and tail exchanged."""
    return np.roll(points, TAIL, axis=-1)


def mirrored(points: Array) -> Array:
    """The outlines (..., 40) of the same postures, bent to the other side."""
    return np.conj(np.roll(points[..., ::-1], 1, axis=-1))


def evenly(line: Array, count: int) -> Array:
    """`count` points at equal steps along a polyline, from its start up to but not including its end."""
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(line)))])
    return np.interp(np.arange(count) * (along[-1] / count), along, line)


def from_edge(edge: Array) -> Array:
    """Landmarks for a clockwise edge, with no person's help and with either end as the nose.

    The two ends are the points farthest along the body's axis, and each side is cut into equal steps.
    """
    centred = edge - edge.mean()
    along = (centred * np.exp(-0.5j * np.angle(np.sum(centred**2)))).real
    reach = along * np.abs(centred)  # on a bent body this favours the tip over the shoulder
    nose, tail = _middle_of_end(reach), _middle_of_end(-reach)
    ring = np.roll(edge, -nose)
    split = (tail - nose) % len(edge)
    return np.concatenate([evenly(ring[: split + 1], TAIL), evenly(np.append(ring[split:], ring[0]), TAIL)])


def _middle_of_end(reach: Array) -> int:
    """The index in the middle of the part that reaches farthest. On a blunt rump the maximum wanders."""
    weight = np.maximum(reach - 0.85 * reach.max(), 0)
    turn = np.angle(np.sum(weight * np.exp(2j * np.pi * np.arange(len(reach)) / len(reach))))
    return int(np.round(turn / (2 * np.pi) * len(reach))) % len(reach)


def taper(points: Array) -> Array:
    """How much wider outlines (..., 40) are at the rear than at the front, from −1 to 1."""
    widths = np.abs(points[..., 2 : TAIL - 1] - points[..., -2 : TAIL + 1 : -1])
    return (widths @ _REAR_LESS_FRONT) / (widths @ _BOTH)
