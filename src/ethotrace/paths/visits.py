"""When an animal was in a part of the floor, and which of its crossings of the edge were real entries."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from ethotrace.model import Arena, ArenaPath, Array, Intervals
from ethotrace.model.arena import Region

MARGIN_CM = 1.0  # how far an animal must get past a zone's edge, either way, for that to count at once
NEAR_SHARE, NEAR_S = 0.25, 1.0  # or this share of that distance, for this long
BRIEFEST_S = 0.2  # of an absence between two visits, and of a visit that ends where it began
WALL_CM = 1.0  # no body fits between the wall and an edge that is drawn this close to it
FINEST_CM = 0.25  # at which edges are sampled

Beyond = Callable[[Array], Array]
"""How far points (n, 2) lie outside a zone, negative if inside. All is in centimetres from the arena's middle."""


class Presence(NamedTuple):
    inside: Intervals  # all the observed time in the zone, however slightly
    visits: Intervals  # without the wavering at its edge. An animal that is not seen is taken to stay


def in_region(path: ArenaPath, zone: Region) -> Presence:
    """For a zone in the units of the arena. In a narrow one, the margin is half of its depth."""
    outline = shapely.make_valid(shapely.Polygon(path.arena.to_cm(zone.boundary())))
    depth_cm = shapely.maximum_inscribed_circle(outline.buffer(0)).length
    return presence(path, _beyond_open_edges(path.arena, zone), float(np.clip(depth_cm / 2, 0.05, MARGIN_CM)))


def _beyond_open_edges(arena: Arena, zone: Region) -> Beyond:
    """An edge along the wall cannot be crossed. So an animal near it is deep in the zone, and not about to leave."""

    def beyond(xy: Array, region: Region = zone) -> Array:
        return region.beyond(arena.from_cm(xy)) * arena.cm_per_unit

    corners = shapely.get_coordinates(shapely.LinearRing(arena.to_cm(zone.boundary())).segmentize(FINEST_CM))
    along, edge = np.diff(corners, axis=0), (corners[1:] + corners[:-1]) / 2
    normal = along[:, ::-1] * [1, -1] / np.maximum(np.hypot(*along.T), 1e-12)[:, None]
    outward = normal * np.where(beyond(edge + 0.01 * normal) > 0, 1, -1)[:, None]
    to_wall_cm, ahead_cm = beyond(edge, arena), beyond(edge + WALL_CM * outward, arena)
    closed = (ahead_cm > 0) & (ahead_cm - to_wall_cm > WALL_CM / 2)  # it is near the wall, and faces it
    if not closed.any():
        return beyond
    walls, crossable = KDTree(edge[closed]), KDTree(np.r_[corners[:-1][~closed], corners[1:][~closed]])

    def beyond_open(xy: Array) -> Array:
        found = beyond(xy)
        near = np.flatnonzero(found < 4 * WALL_CM)
        to_open_cm = np.minimum(crossable.query(xy[near])[0], arena.width_cm or np.inf)
        walled = walls.query(xy[near])[0] < to_open_cm
        found[near[walled]] = -to_open_cm[walled]
        return found

    return beyond_open


def presence(path: ArenaPath, beyond: Beyond, margin_cm: float = MARGIN_CM) -> Presence:
    """A visit starts and ends at the last crossing of the edge before the animal got clear of it."""
    time_s, beyond_cm, in_gap = _refined(path, beyond, margin_cm)
    inside = beyond_cm <= 0
    crossings = np.flatnonzero(np.diff(inside))
    share = np.where(
        in_gap[crossings], 1, beyond_cm[crossings] / (beyond_cm[crossings] - beyond_cm[crossings + 1])
    )
    crossed_s = time_s[crossings] + share * np.diff(time_s)[crossings]

    def between(edges_s: Array, first: bool, last: bool) -> Intervals:
        return Intervals.of(
            np.r_[time_s[: int(first)], edges_s, time_s[len(time_s) - int(last) :]].reshape(-1, 2)
        )

    clear = np.abs(beyond_cm) > margin_cm
    for side in (beyond_cm > NEAR_SHARE * margin_cm, beyond_cm < -NEAR_SHARE * margin_cm):
        steps_s = np.c_[time_s[:-1], time_s[1:]][side[:-1] & side[1:] & ~in_gap]
        clear |= Intervals.of(steps_s).drop_short(NEAR_S).contains(time_s)
    if len(known := np.flatnonzero(clear)):
        edges_s = crossed_s[np.searchsorted(crossings, known[1:][np.diff(inside[known])]) - 1]
        visits = between(edges_s, inside[known[0]], inside[known[-1]])
    else:
        visits = between(crossed_s[:0], *[bool(np.median(beyond_cm) <= 0)] * 2)
    return Presence(
        between(crossed_s, inside[0], inside[-1]) & path.seen, _without_slips(path, visits, margin_cm)
    )


def _without_slips(path: ArenaPath, visits: Intervals, margin_cm: float) -> Intervals:
    """A brief visit counts only if the animal passed through, and so left at another place."""
    visits = visits.merge_close(BRIEFEST_S)
    entered, left = (
        np.interp(x, path.track.time_s, path.track.place) for x in (visits.start_s, visits.end_s)
    )
    kept = (visits.end_s - visits.start_s >= BRIEFEST_S - 1e-9) | (np.abs(left - entered) > 2 * margin_cm)
    return Intervals(visits.start_s[kept], visits.end_s[kept])


def _refined(path: ArenaPath, beyond: Beyond, margin_cm: float) -> tuple[Array, Array, Array]:
    """Times, distances outside the zone, and which steps are gaps. A step near the edge is cut into shorter ones,
    so that none can pass over a narrow zone."""
    time_s, steps_cm, coarse_cm = path.track.time_s, np.diff(path.distance_cm), beyond(path.track.xy)
    near = (np.minimum(np.abs(coarse_cm[:-1]), np.abs(coarse_cm[1:])) < steps_cm) & ~path.in_gap
    parts = np.where(near, np.ceil(steps_cm / margin_cm), 1).astype(int)
    step = np.repeat(np.arange(len(parts)), parts)
    into = (np.arange(len(step)) - (np.cumsum(parts) - parts)[step]) / parts[step]
    fine_s, fine_cm = time_s[step] + into * np.diff(time_s)[step], coarse_cm[step]
    place = np.interp(fine_s[into > 0], time_s, path.track.place)
    fine_cm[into > 0] = beyond(np.c_[place.real, place.imag])
    return np.append(fine_s, time_s[-1]), np.append(fine_cm, coarse_cm[-1]), path.in_gap[step]
