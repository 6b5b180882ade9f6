"""When an animal was in a part of the floor, and which of its crossings of the edge were real entries."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy
import shapely

from ethotrace.errors import InputError
from ethotrace.model import Arena, ArenaPath, Array, Intervals, Track
from ethotrace.model.arena import Zone
from ethotrace.model.body_parts import NOSE, TAIL_BASE, usual_names

MARGIN_CM = 1.0  # how far an animal must get past a zone's edge, either way, for that to count at once
NEAR_SHARE, NEAR_S = 0.25, 1.0  # or this share of that distance, for this long
BRIEFEST_S = 0.2  # of an absence between two visits, and of a visit that ends where it began
WALL_CM = 1.0  # no body fits between the wall and an edge that is drawn this close to it
FINEST_CM = 0.25  # at which edges are sampled
FARTHEST_PART = (
    2.5  # times its usual distance from the centre, beyond which a nose or a tail base is misplaced
)
NOTABLY_LOST = 0.05  # of the time, in long gaps
_PARTS = {"centre": (), "nose": (NOSE,), "body": (NOSE, TAIL_BASE)}

Beyond = Callable[[Array], Array]
"""How far points (n, 2) lie outside a zone, negative if inside. All is in centimetres from the arena's middle."""


class Presence(NamedTuple):
    inside: Intervals  # all the observed time in the zone, however slightly
    visits: Intervals  # without the wavering at its edge. An animal that is not seen is taken to stay


def in_zone(path: ArenaPath, shapes: Sequence[Zone]) -> Presence:
    """For the shapes of one zone. A visit by the whole body ends only if its centre leaves too."""
    if shapes[0].by == "nose":
        return in_region(path_of(NOSE, path), shapes)
    centre = in_region(path, shapes)
    if shapes[0].by == "centre":
        return centre
    whole = centre.visits
    for end in _PARTS["body"]:
        whole &= in_region(path_of(end, path), shapes).visits
    stays = (whole & Intervals.of([visit]) for visit in centre.visits.pairs())
    return Presence(centre.inside & whole, Intervals.of((x.start_s[0], x.end_s[-1]) for x in stays if len(x)))


def path_of(part: str, path: ArenaPath) -> ArenaPath:
    """It is not smoothed, since a head's quick turns would pass for jitter."""
    return ArenaPath(_following(part, path.as_recorded.track).observed(), path.arena)


def part_doubts(track: Track, arena: Arena) -> list[str]:
    """About the parts of the body by which the arena's zones are entered. Raises an InputError if one is absent."""
    doubts, track = list[str](), track.observed()
    for part in dict.fromkeys(part for zone in arena.zones for part in _PARTS[zone.by]):
        path = ArenaPath(_following(part, track).observed(), arena)
        doubts += _hidden_in_zones(path) if part == NOSE else []
        if (lost := 1 - path.seen.total_s / max(ArenaPath(track, arena).seen.total_s, 1e-9)) > NOTABLY_LOST:
            doubts.append(
                f"its {part.replace('_', ' ')} is lost for {lost:.0%} of the time, so zones may hold too little"
            )
    return doubts


def _hidden_in_zones(nose: ArenaPath) -> Iterator[str]:
    """An object hides a nose just when it matters, so a few seconds of a session can be most of its exploration."""
    for name, shapes in nose.arena.shapes_of_zones.items():
        if shapes[0].by == "nose" and nose.in_gap.any():
            near = beyond_zone(nose.arena, shapes)(nose.arena.to_cm(nose.track.xy)) <= MARGIN_CM
            steps_s = np.diff(nose.track.time_s) * (near[:-1] | near[1:])
            if (lost_s := steps_s[nose.in_gap].sum()) > NOTABLY_LOST * steps_s.sum():
                yield f"its nose is lost for {lost_s:.0f} s at the zone {name}, which may so hold too little"


def _following(part: str, track: Track) -> Track:
    """The track of the nose or the tail base, which is lost wherever it is too far from the centre."""
    name = usual_names(track.points).get(part)
    apart = np.hypot(*(track.points[name] - track.xy).T) if name else np.empty(0)
    if name is None or np.isfinite(apart).sum() < 2:
        raise InputError(
            f"The track has no {part.replace('_', ' ')}, which a zone of its arena needs. Export that point too, "
            "or have the zone entered `by` the centre."
        )
    near = apart <= FARTHEST_PART * np.nanmedian(apart)
    return Track(track.time_s, np.where(near[:, None], track.points[name], np.nan))


def outline_cm(arena: Arena, shapes: Sequence[Zone]) -> shapely.Geometry:
    """A zone's floor. Shapes that touch, or were drawn to, are one piece with no edge between them."""
    pieces = [
        shapely.make_valid(shapely.Polygon(arena.to_cm(x.boundary()))).buffer(x.within_cm, quad_segs=30)
        for x in shapes
    ]
    if len(pieces) == 1:
        return pieces[0]
    joined = shapely.union_all(shapely.buffer(pieces, FINEST_CM, join_style="mitre"))
    return joined.buffer(-FINEST_CM, join_style="mitre")


def beyond_zone(arena: Arena, shapes: Sequence[Zone]) -> Beyond:
    if len(shapes) == 1:
        return lambda xy: shapes[0].beyond(arena.from_cm(xy)) * arena.cm_per_unit - shapes[0].within_cm
    outline = outline_cm(arena, shapes)
    return lambda xy: (
        np.where(shapely.contains_xy(outline, *xy.T), -1, 1)
        * shapely.distance(outline.boundary, shapely.points(xy))
    )


def in_region(path: ArenaPath, shapes: Sequence[Zone]) -> Presence:
    """For whichever point the path follows. In a narrow zone, the margin is half of its depth."""
    depth_cm = shapely.maximum_inscribed_circle(outline_cm(path.arena, shapes)).length
    return presence(
        path, _beyond_open_edges(path.arena, shapes), float(np.clip(depth_cm / 2, 0.05, MARGIN_CM))
    )


def _beyond_open_edges(arena: Arena, shapes: Sequence[Zone]) -> Beyond:
    """An edge along the wall cannot be crossed. So an animal near it is deep in the zone, and not about to leave."""
    beyond = beyond_zone(arena, shapes)
    rings = shapely.get_rings(shapely.get_parts(outline_cm(arena, shapes).segmentize(FINEST_CM)))
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    starts, ends = (x[ring[1:] == ring[:-1]] for x in (corners[:-1], corners[1:]))
    along, edge = ends - starts, (starts + ends) / 2
    normal = along[:, ::-1] * [1, -1] / np.maximum(np.hypot(*along.T), 1e-12)[:, None]
    outward = normal * np.where(beyond(edge + 0.01 * normal) > 0, 1, -1)[:, None]
    to_wall_cm, ahead_cm = (
        arena.beyond(arena.from_cm(xy)) * arena.cm_per_unit for xy in (edge, edge + WALL_CM * outward)
    )
    closed = (ahead_cm > 0) & (ahead_cm - to_wall_cm > WALL_CM / 2)  # it is near the wall, and faces it
    if not closed.any():
        return beyond
    walls, crossable = (
        scipy.spatial.KDTree(edge[closed]),
        scipy.spatial.KDTree(np.r_[starts[~closed], ends[~closed]]),
    )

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
