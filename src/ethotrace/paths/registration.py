"""One drawing of an arena for recordings in which it lies differently, and a tilted view made level.

A track is moved into the frame of the drawing, and both are then levelled. So all that follows sees a plain arena.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import shapely

from ethotrace.errors import InputError
from ethotrace.model import Arena, Array, Track
from ethotrace.model.arena import Circle, Perspective, Region
from ethotrace.model.names import simplify
from ethotrace.model.projection import Projection

MOST_MISFIT = 0.04  # of the arena's size, by which a fixed point may miss its place in the drawing
MOST_NUDGE = 0.07  # of that size, by which an animal may push an object
MOST_TILT = 0.2  # of that size, by which a change of perspective may move a point
WELL_SPREAD = 0.3  # of the floor's hull, that fixed points must span to show a change of perspective
ROUND = 0.04  # a wall whose radius varies by less than this share, once it is level, is a circle
STRETCHES = 10  # of a recording, in each of which the fixed points must be in one place
_CUT = "Keep a steady part with `start_s` and `end_s`."
_TIES: dict[str, Any] = {"anchors": (), "drawn_on": None, "perspective": None, "ruler": None}


@dataclass(frozen=True)
class Placed:
    arena: Arena  # level, with its real size, and tied to nothing
    projection: Projection  # to its frame, from that of the recording's file

    def moved(self, track: Track) -> Track:
        if (self.projection.matrix == np.eye(3)).all():
            return track
        return track.transformed(self.projection, self.arena.unit or track.unit)


def placed(arena: Arena, track: Track, source: str, to_drawing: Projection | None = None) -> Placed:
    """`to_drawing` is for a video that was aligned by its background. Any other track is placed by its fixed points."""
    if to_drawing is None and arena.drawn_on and not arena.anchors:
        raise InputError(
            f"{source} is no video of a study, so its arena cannot be aligned with `drawn_on`. Give it an arena "
            "of its own, or tie that to fixed points with `anchors`."
        )
    to_drawing = to_drawing or (by_anchors(arena, track, source) if arena.anchors else Projection())
    zones = tuple(
        zone.model_copy(update={"centre": _place_of(zone.at, track, arena, to_drawing, source), "at": None})
        if zone.at
        else zone
        for zone in arena.zones
    )
    level = levelled(arena.model_copy(update={"zones": zones}))
    return Placed(level.arena, to_drawing.then(level.projection))


@lru_cache(maxsize=64)
def levelled(arena: Arena) -> Placed:
    """The arena as it would look from straight above, with the size that its `ruler` or `perspective` gives it."""
    extent = arena.width
    if arena.ruler:
        ends = [next(x.at for x in arena.anchors if x.point == name) for name in arena.ruler.between]
        width_cm = extent * arena.ruler.cm / float(np.hypot(*np.ptp(ends, axis=0)))
        return Placed(arena.model_copy(update=_TIES | {"width_cm": width_cm}), Projection())
    if not arena.perspective:
        return Placed(arena.model_copy(update=_TIES), Projection())
    projection, per_cm = _levelling(arena.perspective)
    level = moved(arena, projection)
    wall = _circle(level.boundary())
    radii = np.hypot(*(level.boundary() - wall.centre).T)
    if arena.shape == "circle" or (len(radii) > 8 and np.ptp(radii) < ROUND * wall.radius):
        level = level.model_copy(update={"shape": "circle", "corners": (), **dict(wall)})
    width_cm = level.width / per_cm
    return Placed(level.model_copy(update={"width_cm": width_cm}), projection)


def moved(arena: Arena, projection: Projection) -> Arena:
    """The arena in another view, with the same width. Goals stay circles, and the other parts become polygons."""

    def polygon(region: Region) -> dict[str, Any]:
        corners = tuple(map(_point, projection(region.boundary())))
        return {"shape": "polygon", "centre": None, "radius": None, "corners": corners}

    parts: dict[str, Any] = {
        name: tuple(x.model_copy(update=polygon(x)) for x in getattr(arena, name))
        for name in ("zones", "ignore")
    }
    for name in ("goal", "old_goal"):
        if goal := getattr(arena, name):
            parts[name] = _circle(projection(Region(shape="circle", **dict(goal)).boundary()))
    return arena.model_copy(update=polygon(arena) | parts | _TIES | {"unit": None})


def _levelling(view: Perspective) -> tuple[Projection, float]:
    """To a view that is as near as can be to the tilted one, but square to the axes; and its units in a centimetre."""
    corners, (first_cm, second_cm) = np.array(view.corners), view.sides_cm
    across = second_cm if shapely.LinearRing(corners).is_ccw else -second_cm
    real = np.array([(0, 0), (first_cm, 0), (first_cm, across), (0, across)])
    turn = complex(*Projection.rigid(real, corners).matrix[:2, 0])
    square = (real - real.mean(axis=0)) @ [1, 1j] * abs(turn) * 1j ** round(2 * np.angle(turn) / np.pi)
    return Projection.tilted(corners, np.c_[square.real, square.imag] + corners.mean(axis=0)), abs(turn)


def by_anchors(arena: Arena, track: Track, source: str) -> Projection:
    """From the frame of a track to that of the drawing."""
    named = {simplify(name): xy for name, xy in track.points.items() if np.isfinite(xy).any()}
    found = [x for x in arena.anchors if simplify(x.point) in named]
    if len(found) < max(2, len(arena.anchors) / 2):
        absent = ", ".join(x.point for x in arena.anchors if x not in found)
        raise InputError(
            f"{source} does not show the points {absent}, to which its arena is tied. Track them, or give it an "
            "arena without `anchors`."
        )
    points = np.array([named[simplify(x.point)] for x in found])
    usual, drawn = np.nanmedian(points, axis=1), np.array([x.at for x in found])
    size, projection = _size(arena), Projection.rigid(usual, drawn)
    hulls = [shapely.MultiPoint(x).convex_hull.area for x in (drawn, arena.boundary())]
    if len(found) >= 4 and hulls[0] > WELL_SPREAD * hulls[1]:
        tilted = Projection.tilted(usual, drawn)
        projection = (
            tilted if np.abs(tilted(usual) - projection(usual)).max() < MOST_TILT * size else projection
        )
    misfits = np.hypot(*(projection(usual) - drawn).T)
    if misfits.max() > MOST_MISFIT * size:
        raise InputError(
            f"The fixed points of {source} do not lie as in its arena's `anchors`, least of all "
            f"{found[int(misfits.argmax())].point}. Track them again, or give it an arena of its own."
        )
    shifts = projection(points) - projection(usual)[:, None]
    if when := _when_elsewhere(track.time_s, shifts, MOST_MISFIT * size / 2):
        raise InputError(
            f"The fixed points of {source} lie elsewhere {when}, so the camera or the arena moved. {_CUT}"
        )
    return projection


def _size(arena: Arena) -> float:
    return float(np.ptp(arena.boundary(), axis=0).max())


def _when_elsewhere(time_s: Array, shifts: Array, most: float) -> str:
    """In words, or "" if never. `shifts` (points, n, 2) are from each point's usual place."""
    for frames in np.array_split(np.arange(len(time_s)), min(STRETCHES, len(time_s))):
        apart = np.hypot(*shifts[:, frames].T)
        if np.isfinite(apart).any() and np.nanmedian(apart) > most:
            return f"from about {time_s[frames[0]]:.0f} to {time_s[frames[-1]]:.0f} s"
    return ""


def _place_of(
    point: str, track: Track, arena: Arena, to_drawing: Projection, source: str
) -> tuple[float, float]:
    for name, xy in track.points.items():
        if simplify(name) == simplify(point) and np.isfinite(xy).any():
            usual = to_drawing(np.nanmedian(xy, axis=0))
            if when := _when_elsewhere(track.time_s, to_drawing(xy)[None] - usual, MOST_NUDGE * _size(arena)):
                raise InputError(
                    f"The point {point} of {source} lies elsewhere {when}, so it was moved. {_CUT}"
                )
            return _point(usual)
    raise InputError(
        f"{source} does not show the point {point}, at which a zone of its arena lies. Track it, or remove `at`."
    )


def _circle(edge: Array) -> Circle:
    """The circle with the middle and the mean radius of a closed line."""
    centre = np.array(shapely.Polygon(edge).centroid.coords[0])
    return Circle(centre=_point(centre), radius=float(np.hypot(*(edge - centre).T).mean()))


def _point(xy: Array) -> tuple[float, float]:
    return float(xy[0]), float(xy[1])
