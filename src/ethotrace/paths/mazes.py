"""The shape of a maze whose arms meet in a hub."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from ethotrace.errors import InputError
from ethotrace.model import Array

SHORTEST_ARM = (
    2.0  # an arm's end lies at least this many times as far from the middle as the hub's corners do
)


def maze_of(corners: Array, names: Sequence[str]) -> dict[str, Any]:
    """The fields of an Arena, from three corners (3 × arms, 2) for each arm: two at its end and one of the hub.

    They may come in any order, but the first must be at the end of the arm that gets the first of the `names`. The
    other arms follow from +x towards +y.
    """
    places, count = corners @ [1, 1j], len(names)
    rank = np.abs(places - places.mean()).argsort().argsort()
    offsets = places - places[rank < count].mean()
    ring = np.argsort(np.angle(offsets))
    ring = np.roll(ring, -int(np.flatnonzero(ring == 0)[0]))
    ring = np.roll(ring, 1 if rank[ring[-1]] < count else 2)  # to the hub's corner before the first arm
    inner, outer = np.abs(offsets[rank < count]), np.abs(offsets[rank >= count])
    wall = corners[ring]
    if (rank[ring[::3]] >= count).any() or outer.min() < SHORTEST_ARM * inner.max() or rank[0] < count:
        raise InputError(
            f"These are not the corners of a maze with {count} arms. Mark both corners at the end of each arm, "
            "beginning with one of those, and each corner of the hub."
        )
    arms = [np.roll(wall, -3 * number, axis=0)[:4] for number in range(count)]
    zones = [
        {"name": name, **_polygon(own)} for name, own in zip([*names, "hub"], [*arms, wall[::3]], strict=True)
    ]
    return {**_polygon(wall), "zones": zones}


def share_in(zones: Sequence[dict[str, Any]], xy: Array) -> float:
    """Of some points (n, 2), the share that lies in any of these zones of `maze_of`."""
    floor = shapely.union_all([shapely.Polygon(zone["corners"]) for zone in zones])
    return float(shapely.contains_xy(floor, *xy.T).mean())


def _polygon(corners: Array) -> dict[str, Any]:
    return {"shape": "polygon", "corners": corners.tolist()}
