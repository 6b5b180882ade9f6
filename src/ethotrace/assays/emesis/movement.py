"""How a body deforms from frame to frame, as signals in body lengths on an even clock."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline

from ethotrace.assays.emesis.episode import extents
from ethotrace.model import Array, Outlines
from ethotrace.shape.landmarks import NOSE, TAIL, as_complex, signed_area

PLACES = 20  # round the outline, at every other landmark: 0 is the nose and 10 the tail base
SHADING_WEIGHT = 0.1  # a tenth of the coat's contrast counts as much as a hundredth of the body's length
LONGEST_GAP_S = 0.15  # a longer one could hide a whole retch, so it is not bridged
LENGTH_OVER_ROOT_AREA = 1.8  # of a relaxed rodent or shrew; area, unlike length, hardly changes with posture
LONGEST_GAP_FRAMES = 2.5  # so that one lost frame is bridged even in slow video
LARGEST_JUMP = 0.3  # body lengths in one frame; more means that the outline flipped or left the animal
JUMP_LANDMARKS = slice(None, None, 10)  # the nose, the tail base and the two flanks suffice to show a jump
LEAST_FRAMES = 8  # a shorter stretch cannot hold a retch with rest on both sides
RIGID_RIDGE = (
    0.01  # damps the fit of a rigid movement that hardly crosses the edge, such as a round body's spin
)
MOST_JITTER = 0.2  # frames; time stamps that are more uneven would distort a rhythm, so signals are resampled


@dataclass(frozen=True, eq=False)
class Movement:
    """Only changes within about a second mean anything: the signals are sums of steps, and drift."""

    time_s: Array  # (n,), evenly spaced
    deformation: Array  # (n, PLACES + zones): outward movement of the edge, less the rigid part; then shading
    outward: Array  # (n, PLACES): the same with the rigid part left in
    place: Array  # (n,) complex, of the body's middle
    quality: Array  # (n,)
    extents: Array  # (n, 5): the body's length and widths, in pixels

    @cached_property
    def fps(self) -> float:
        return (len(self.time_s) - 1) / float(self.time_s[-1] - self.time_s[0])


def movements(outlines: Outlines, frame_s: float) -> Iterator[Movement]:
    """The movement in each unbroken stretch of observed frames."""
    seen = outlines[outlines.seen]
    points = as_complex(seen.points).astype(np.complex64)
    length = LENGTH_OVER_ROOT_AREA * np.sqrt(np.abs(signed_area(points - points[:, :1])) + 1e-6)
    jump = np.abs(np.diff(points[:, JUMP_LANDMARKS], axis=0)).mean(axis=1) > LARGEST_JUMP * length[1:]
    breaks = (
        np.flatnonzero(jump | (np.diff(seen.time_s) > max(LONGEST_GAP_S, LONGEST_GAP_FRAMES * frame_s))) + 1
    )
    for first, last in pairwise([0, *breaks, len(seen)]):
        if last - first >= LEAST_FRAMES:
            yield _movement(seen[first:last], points[first:last], length[first:last], frame_s)


def _movement(run: Outlines, points: Array, length: Array, frame_s: float) -> Movement:
    between = (points[1:] + points[:-1]) / 2
    step = np.diff(points, axis=0) / length[1:, None]
    tangent = np.roll(between, -1, axis=1) - np.roll(between, 1, axis=1)
    inward = 1j * tangent / (np.abs(tangent) + 1e-6)

    def across_the_edge(shift: Array) -> Array:
        """Landmarks slide along the outline, so only the part of a shift that crosses it is real."""
        normal = -(shift.real * inward.real + shift.imag * inward.imag)
        return normal[:, ::2] / 2 + (normal[:, 1::2] + np.roll(normal[:, 1::2], 1, axis=1)) / 4

    outward = across_the_edge(step)
    axis = (between[:, NOSE] - between[:, TAIL])[:, None] / length[1:, None]
    spin = 1j * (between - between.mean(axis=1, keepdims=True)) / length[1:, None]
    deformation = outward.copy()
    for rigid in map(across_the_edge, (axis, 1j * axis, spin)):  # nearly orthogonal, as a body is symmetric
        amount = np.einsum("ij,ij->i", deformation, rigid) / (
            np.einsum("ij,ij->i", rigid, rigid) + RIGID_RIDGE
        )
        deformation -= amount[:, None] * rigid

    def summed(steps: Array) -> Array:
        return np.concatenate([np.zeros_like(steps[:1]), np.cumsum(steps, axis=0)])

    shading = SHADING_WEIGHT * (run.shading - run.shading.mean(axis=1, keepdims=True))  # lamps flicker
    signals = [np.c_[summed(deformation), shading], summed(outward), summed(step.mean(axis=1))]
    signals += [run.quality, extents(points)]
    time_s = run.time_s
    if np.abs(np.diff(time_s) - frame_s).max() > MOST_JITTER * frame_s:
        time_s = np.linspace(
            time_s[0], time_s[-1], max(LEAST_FRAMES, round((time_s[-1] - time_s[0]) / frame_s) + 1)
        )
        signals = [CubicSpline(run.time_s, signal)(time_s).astype(signal.dtype) for signal in signals]
    return Movement(time_s, *signals)
