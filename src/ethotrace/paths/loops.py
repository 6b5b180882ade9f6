"""The longest loop that a path makes by crossing itself."""

import math

import numpy as np

from ethotrace.compiled import compiled
from ethotrace.model import Array


def longest_loop(xy: Array, tolerance: float, reach: float) -> float:
    """The length of the longest loop in the path (n, 2), from a crossing back to it; 0 if there is none.

    The path is first simplified to `tolerance`, so that jitter makes no loops. Both its ends are then
    prolonged by `reach`, so that a loop which is nearly closed counts.
    """
    return float(longest_loops(np.ascontiguousarray(xy[None], float), float(tolerance), float(reach))[0])


@compiled()
def longest_loops(paths: Array, tolerance: float, reach: float) -> Array:
    """The same for each of several paths (paths, n, 2)."""
    longest = np.zeros(len(paths))
    for number in range(len(paths)):
        corners = paths[number][corners_kept(paths[number], tolerance)]
        if len(corners) >= 4:
            for end, neighbour in ((0, 1), (-1, -2)):
                x, y = corners[end, 0] - corners[neighbour, 0], corners[end, 1] - corners[neighbour, 1]
                corners[end, 0] += x * reach / math.hypot(x, y)
                corners[end, 1] += y * reach / math.hypot(x, y)
            longest[number] = _longest_crossing(corners)
    return longest


@compiled()
def corners_kept(xy: Array, tolerance: float) -> Array:
    """Which points Douglas and Peucker's simplification keeps."""
    kept = np.zeros(len(xy), np.bool_)
    kept[0] = kept[-1] = True
    first = 0
    while first < len(xy) - 1:
        last = first + 1
        while not kept[last]:
            last += 1
        dx, dy = xy[last, 0] - xy[first, 0], xy[last, 1] - xy[first, 1]
        worst, furthest = -1, tolerance
        for i in range(first + 1, last):
            x, y = xy[i, 0] - xy[first, 0], xy[i, 1] - xy[first, 1]
            along = min(1.0, max(0.0, (x * dx + y * dy) / max(dx * dx + dy * dy, 1e-300)))
            off = math.hypot(x - along * dx, y - along * dy)
            if off > furthest:
                worst, furthest = i, off
        if worst < 0:
            first = last
        else:
            kept[worst] = True
    return kept


@compiled()
def _longest_crossing(xy: Array) -> float:
    longest = 0.0
    for i in range(len(xy) - 1):
        ax, ay = xy[i + 1, 0] - xy[i, 0], xy[i + 1, 1] - xy[i, 1]
        between = 0.0
        for j in range(i + 2, len(xy) - 1):
            between += math.hypot(xy[j, 0] - xy[j - 1, 0], xy[j, 1] - xy[j - 1, 1])
            bx, by = xy[j + 1, 0] - xy[j, 0], xy[j + 1, 1] - xy[j, 1]
            cross = ax * by - ay * bx
            if abs(cross) < 1e-12:
                continue
            x, y = xy[j, 0] - xy[i, 0], xy[j, 1] - xy[i, 1]
            on_a, on_b = (x * by - y * bx) / cross, (x * ay - y * ax) / cross
            if 0 <= on_a <= 1 and 0 <= on_b <= 1:
                longest = max(longest, (1 - on_a) * math.hypot(ax, ay) + between + on_b * math.hypot(bx, by))
    return longest
