"""Proposing a wall from the paths, and the scale that goes with it."""

import math
from collections.abc import Sequence

import numpy as np

from ethotrace.model import Arena, Array, Track
from ethotrace.model.arena import FITTING_WIDTH
from ethotrace.paths.quality_checks import CM_PER_UNIT
from ethotrace.paths.sites import share_followed, wall_circle
from ethotrace.study.starting.draft import Draft, Entry

CLEARANCE = 1.03  # in four labs' round arenas, the wall is 1.015 to 1.035 times as wide as the paths
BOX_CLEARANCE_CM = 2.0  # half a rodent's breadth, which keeps its middle from a box's wall
USUAL_BOX_CM = 50.0  # to turn that into pixels where the width is not given
FOLLOWED = 0.5  # the share of a wall along which paths must run, if it is to set the scale
LIKELY_POOL_CM, LIKELY_FIELD_CM, LIKELY_SPEED_CM_S = (80, 220), (15, 150), (10, 45)
_CORNER = 1.12  # how far out, in half-widths of a box, a place lies in a corner
_IN_CORNERS = 0.002  # a smaller share of samples in the corners means a round arena
_GUESSED = "The files state no unit, but the paths' size suits {0}: check `unit` and `width_cm`."


def propose(draft: Draft, entries: Sequence[Entry], width_cm: float | None, *, pool: bool) -> Arena | None:
    """The wall round the paths. If their unit is known, that sets the scale and `width_cm` sets the wall."""
    tracks = _tracks(entries)
    xy = np.concatenate([track.xy for track in tracks])
    wall = _circle(xy) if pool else _field(xy, CLEARANCE)
    if wall is None:
        return None
    extent, stated = wall.width, _stated_unit(entries)
    unit = stated or _evident_unit(xy, extent, width_cm, pool=pool)
    if unit in CM_PER_UNIT:
        drawn_cm = round(extent * CM_PER_UNIT[unit], 1)
        if width_cm and not _fits(width_cm, drawn_cm):
            draft.problems.append(
                f"The files are in {unit} and the paths span {drawn_cm:g} cm, which does not fit a width of "
                f"{width_cm:g} cm. In study.toml, correct the wall and give its `width_cm`."
            )
            return wall
        if not stated and not width_cm:
            draft.notes.append(_GUESSED.format(unit))
        known = stated or (pool and _swimming(tracks, CM_PER_UNIT[unit]))
        sized = {"unit": unit, "width_cm": width_cm or (drawn_cm if known else None)}
        return Arena.model_validate(wall.model_dump() | sized)
    if share_followed(xy, wall) < FOLLOWED:
        (draft.problems if width_cm else draft.notes).append(
            "The paths seldom run along the wall, so they do not show where it is, and a width would give a "
            "wrong scale. In study.toml, correct the wall from a picture of the arena, and then give `width_cm`."
        )
        return wall
    if wall.shape == "rectangle":
        real_cm = max(width_cm or USUAL_BOX_CM, LIKELY_FIELD_CM[0])
        wall = _field(xy, real_cm / (real_cm - 2 * BOX_CLEARANCE_CM)) or wall
    if width_cm:
        draft.notes.append(
            "The scale rests on how near the animals came to the wall, so lengths may be a few percent out. "
            "For exact ones, put the wall's true place into study.toml."
        )
    return wall.model_copy(update={"width_cm": width_cm})


def give_widths(draft: Draft, entries: Sequence[Entry], width_cm: float | None, *, pool: bool) -> None:
    """Give a real width to arenas whose walls are known, from a picture or from the files."""
    for name, arena in draft.arenas.items():
        if arena.width_cm is None:
            real_cm = width_cm or _real_width(draft, entries, arena.width, pool=pool)
            draft.arenas[name] = arena.model_copy(update={"width_cm": real_cm})
    others = {x.width_cm for x in draft.arenas.values() if x.width_cm and x.width_cm != width_cm}
    if width_cm and others:
        draft.notes.append(f"--width-cm was not used: the files make the arena {min(others):g} cm wide.")


def rounded(value: float, radius: float) -> float:
    """A length to about a thousandth of the arena's size."""
    return round(value, 2 - math.floor(math.log10(radius / 2)))


def _real_width(draft: Draft, entries: Sequence[Entry], extent: float, *, pool: bool) -> float | None:
    if unit := _stated_unit(entries):
        return round(extent * CM_PER_UNIT[unit], 1) if unit in CM_PER_UNIT else None
    if (
        pool
        and entries
        and LIKELY_POOL_CM[0] <= extent <= LIKELY_POOL_CM[1]
        and _swimming(_tracks(entries), 1)
    ):
        note = (
            "The files state no unit. The pool's size and the animals' speed "
            "both suit centimetres: check `width_cm`."
        )
        draft.notes += [] if note in draft.notes else [note]
        return round(extent, 1)
    return None


def _tracks(entries: Sequence[Entry]) -> list[Track]:
    return [trial.observed() for entry in entries if (trial := entry.trial)]


def _fits(width_cm: float, drawn_cm: float) -> bool:
    return FITTING_WIDTH[0] <= width_cm / drawn_cm <= FITTING_WIDTH[1]


def _stated_unit(entries: Sequence[Entry]) -> str | None:
    units = {entry.unit for entry in entries} - {None}
    return units.pop() if len(units) == 1 else None


def _evident_unit(xy: Array, extent: float, width_cm: float | None, *, pool: bool) -> str | None:
    """Never millimetres, since a camera's pixel is often about that size.

    Whole numbers are taken for pixels, unless a width that was given fits them as centimetres.
    """
    low, high = LIKELY_POOL_CM if pool else LIKELY_FIELD_CM
    for unit in () if not width_cm and (xy == xy.round()).all() else ("cm", "m"):
        drawn_cm = extent * CM_PER_UNIT[unit]
        if _fits(width_cm, drawn_cm) if width_cm else low <= drawn_cm <= high:
            return unit
    return None


def _swimming(tracks: Sequence[Track], cm_per_unit: float) -> bool:
    speeds = [np.hypot(*np.diff(track.xy, axis=0).T).sum() / np.ptp(track.time_s) for track in tracks]
    return bool(LIKELY_SPEED_CM_S[0] <= cm_per_unit * np.median(speeds) <= LIKELY_SPEED_CM_S[1])


def _circle(xy: Array) -> Arena | None:
    if (found := wall_circle(xy @ np.array([1, 1j]))) is None:
        return None
    centre, radius = found[0], CLEARANCE * found[1]
    x, y, radius = (rounded(value, radius) for value in (centre.real, centre.imag, radius))
    return Arena(shape="circle", centre=(x, y), radius=radius)


def _field(xy: Array, widening: float) -> Arena | None:
    """The box round the paths or, if they keep out of its corners, the circle that they follow."""
    low, high = np.quantile(xy, [0.001, 0.999], axis=0)
    middle, half = (low + high) / 2, (high - low) / 2
    if not half.all():
        return None
    if np.mean(np.hypot(*((xy - middle) / half).T) > _CORNER) < _IN_CORNERS and (wall := _circle(xy)):
        return wall
    half += (widening - 1) * half[0]  # a body keeps as far from each side
    corners = np.round([middle - half, middle + half], 3).tolist()
    return Arena.model_validate({"shape": "rectangle", "corners": corners})
