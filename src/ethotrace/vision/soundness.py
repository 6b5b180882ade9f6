"""How surely an outline that was cut from a background holds the animal, and all of it."""

import numpy as np

from ethotrace.compiled import compiled
from ethotrace.model import Array

EDGE_STEP = 0.3  # of the gap between coat and floor: the least step in the picture that is an edge
BRIGHTER = 0.07  # the contrast from which a place is brighter than its floor, as no shadow is
DEEPEST_SHADOW = 0.5  # the share of the light that a shadow can take
SPILL = 0.5  # a presence just outside the outline that is more than a shadow's
ALLOWANCE = 0.1  # of an outline, that the tail, the feet and the ears can take
SPOILT = 0.4  # of an outline: with so much of it astray, nothing is left of its soundness
CLOSED_IN = 0.6  # of an outline; with more of it along no edge, it could be anywhere
EVERY = 4  # edge points, of which one is looked at


@compiled(fastmath=True)
def outside(edge: Array, area: float) -> Array:
    """Points a little outside a clockwise edge: clear of its blur and fur, and well within a body's width."""
    reach, count = max(2.5, area**0.5 / 5), len(edge)
    around = np.empty(count // EVERY, np.complex128)
    for number in range(len(around)):
        i = number * EVERY
        tangent = edge[(i + 2) % count] - edge[i - 2]
        around[number] = edge[i] - 1j * reach * tangent / (abs(tangent) + 1e-9)
    return around


@compiled(fastmath=True)
def rim_shares(
    edge: Array,
    area: float,
    corner: complex,
    picture: Array,
    background: Array,
    weights: Array,
    bars: Array,
    black: int,
    gain: float,
) -> tuple[float, float]:
    """The shares of the points round an outline at which the body seems to go on, and at which it could do so unseen.

    It seems to go on where the picture has changed in a way that no shadow explains. It could go on unseen where the
    picture has the shade of the coat, so that there is no edge.

    `edge` is in `picture`, which is a window of the view at `corner`.
    """
    height, width = picture.shape
    left, top, around = int(corner.real), int(corner.imag), outside(edge, area)
    middle, coat = edge.mean(), 0.0
    for point in edge[::EVERY]:
        inside = (point + middle) / 2
        coat += (picture[int(inside.imag), int(inside.real)] - black) / gain / len(edge[::EVERY])
    astray = edgeless = 0
    for point in around:
        x, y = round(point.real), round(point.imag)
        if not (0 <= x < width and 0 <= y < height):
            edgeless += 1
            continue
        if bars[top + y, left + x]:
            continue  # nothing shows on them, and the body is bridged across them
        now, floor, weight = (
            (picture[y, x] - black) / gain,
            background[top + y, left + x],
            weights[top + y, left + x],
        )
        presence = (floor - now) * weight
        unshadowlike = now > floor * (1 + 2 * BRIGHTER) or now < floor * (1 - DEEPEST_SHADOW)
        if presence > SPILL or (presence < -BRIGHTER and unshadowlike):
            astray += 1
        elif abs((now - coat) * weight) < EDGE_STEP:
            edgeless += 1
    return astray / len(around), edgeless / len(around)


def soundness(astray: float, edgeless: float, size: float) -> float:
    """From 0 to 1, given the two `rim_shares` and the body's area over its usual one.

    An outline with no edge on one side is sound if it is of full size, as that of an animal along a dark wall is.
    """
    whole = 1 - max(0.0, astray - ALLOWANCE) / (SPOILT - ALLOWANCE)
    on_edge = 1 - max(0.0, edgeless - CLOSED_IN) / (1 - CLOSED_IN)
    in_sight = min(1.0, size) ** 2 if edgeless > ALLOWANCE else 1.0
    return max(0.0, whole) * on_edge * in_sight
