"""Drawing arenas, and previewing the silhouette in one."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Literal

import cv2
import numpy as np
import pandas as pd
from fastapi import APIRouter
from pydantic import Field

from ethotrace.errors import InputError
from ethotrace.io.tracks.scenery import fixed_points
from ethotrace.io.video import is_video
from ethotrace.model import Arena, Array, Outlines, Recording, Strict
from ethotrace.model.arena import Point
from ethotrace.model.names import simplify
from ethotrace.paths.registration import by_anchors
from ethotrace.study.aligning import as_tracked, to_drawing
from ethotrace.study.exports import export_of
from ethotrace.study.settings_editing import set_arena
from ethotrace.vision.pipeline import footage_of, preview
from ethotrace.web.blinding import key_of
from ethotrace.web.design import change_table, column_of, with_row
from ethotrace.web.pictures import as_address, as_list
from ethotrace.web.session import Current, Session
from ethotrace.web.undoing import undoable

router = APIRouter(prefix="/api")
# The columns that two cages in one video share.
OF_THE_VIDEO = ("file", "fps", "gaps_s", "background", "rig", "phase", "probe", "day", "trial")
MOST_PATHS, MOST_POINTS = 60, 500


@router.get("/arenas")
def arenas(session: Current, blind: bool = True) -> dict[str, Any]:
    """The arenas, and the recordings that are not excluded."""
    known, recordings = session.study.settings.arenas, {r.id: r for r in session.study.recordings}
    names = {id(arena): name for name, arena in known.items()}
    return {
        "arenas": {name: _as_shown(arena) for name, arena in known.items()},
        "recordings": [
            shown
            | {
                "arena": names.get(id(r.arena)),
                "video": is_video(r.files[0]),
                "day": r.factor("day"),
                "occasion": _occasion(r),
            }
            for name, shown in session.shown(blind=blind).items()
            if not (r := recordings[name]).exclusion
        ],
    }


def _as_shown(arena: Arena) -> dict[str, Any]:
    """The page knows a recording only by its key."""
    return arena.model_dump(exclude_defaults=True) | (
        {"drawn_on": key_of(arena.drawn_on)} if arena.drawn_on else {}
    )


def _as_stored(session: Session, arena: Arena) -> Arena:
    return (
        arena.model_copy(update={"drawn_on": session.recording(arena.drawn_on).id})
        if arena.drawn_on
        else arena
    )


def _occasion(recording: Recording) -> str:
    """Days may be counted afresh in each phase."""
    return key_of(f"{recording.factor('phase')} {recording.factor('day')}")


@router.get("/backdrop/{key}")
def backdrop(session: Current, key: str) -> dict[str, Any]:
    """A frame of the video or else the paths of the same arena and day, with the recording's fixed points.

    They are in the frame of the drawing, unless they are `unaligned` because the arena could not be found in them.
    """
    study, recording = session.study, session.recording(key)
    if is_video(recording.files[0]):
        picture = next(footage_of(recording, study.cache).pictures(0, np.inf))[1]
        try:
            projection = to_drawing(study, recording)
        except InputError:
            return {"picture": as_address(picture), "unaligned": True}
        if projection and recording.arena:
            size = (
                footage_of(study.recording(str(recording.arena.drawn_on)), study.cache)
                .parts[0]
                .video.to_display()[1]
            )
            picture = cv2.warpPerspective(picture, projection.matrix, size)
        return {"picture": as_address(picture)}
    alike = [
        r
        for r in study.recordings
        if r.arena is recording.arena and _occasion(r) == _occasion(recording) and r is not recording
        if not is_video(r.files[0]) and not r.exclusion
    ]
    tracks, tied, aligned = (
        {},
        recording.arena if recording.arena and recording.arena.anchors else None,
        set(),
    )
    for other in (recording, *alike[:: len(alike) // MOST_PATHS + 1]):
        with suppress(InputError, OSError):
            tracks[other.id] = track = export_of(study, other).track
            tracks[other.id] = track.transformed(by_anchors(tied, track, ""), track.unit) if tied else track
            aligned.add(other.id)
    if not (paths := [x.observed().xy for x in tracks.values() if x.seen.any()]):
        raise InputError("None of these tracks can be read. The Study screen says why.")
    sites = fixed_points(tracks[recording.id]) if recording.id in tracks else {}
    return {
        "paths": [
            as_list(xy[np.linspace(0, len(xy) - 1, min(len(xy), MOST_POINTS)).astype(int)], 4) for xy in paths
        ],
        "up": next(iter(tracks.values())).unit != "px",
        "sites": {name: (round(x.real, 3), round(x.imag, 3)) for name, x in sites.items()},
        "unaligned": bool(tied) and recording.id not in aligned,
    }


@router.post("/template")
def template(session: Current, clicks: list[Point]) -> dict[str, Any]:
    """The parts of an arena that the assay's template draws from these clicks."""
    known = session.study.assay.template
    if known is None or len(clicks) != known.clicks:
        raise InputError("This assay has no template for so many clicks.")
    return known.drawn(np.array(clicks))


class Drawn(Strict):
    arena: Arena
    recording: str
    # Who gets the drawing: all that share the recording's arena; or, as a new one, some of them or a copy of it.
    scope: Literal["shared", "recording", "day", "cage"] = "shared"
    name: str = ""


@router.post("/arenas")
def save_arena(session: Current, drawn: Drawn) -> dict[str, str]:
    study, recording = session.study, session.recording(drawn.recording)
    if (goal := drawn.arena.goal) and drawn.arena.beyond(np.array([goal.centre]))[0] > 0:
        raise InputError(
            "That would leave the platform outside. Draw one of them again, or undo the last step."
        )
    old = next((name for name, x in study.settings.arenas.items() if x is recording.arena), None)
    name = old or "arena" if drawn.scope == "shared" else drawn.name.strip()
    if drawn.scope != "shared" and (not old or not name or name in study.settings.arenas):
        raise InputError(
            "Give the new arena a name that no other has." if old else "Save the first arena first."
        )
    alike = [
        r.id for r in study.recordings if _occasion(r) == _occasion(recording) and r.arena is recording.arena
    ]

    def assign(cells: pd.DataFrame) -> pd.DataFrame:
        names, column = cells[column_of(cells, "recording")], column_of(cells, "arena")
        if len(study.settings.arenas) == 1:
            cells[column] = cells[column].replace("", str(old))
        if drawn.scope == "cage":  # which holds another animal
            row = int(names.index[names == recording.id][0])
            blank = {header: "" for header in cells if simplify(header) not in OF_THE_VIDEO}
            return with_row(cells, f"{recording.id} {name}", row, blank | {column: name})
        cells.loc[names.isin(alike if drawn.scope == "day" else [recording.id]), column] = name
        return cells

    def edit() -> None:
        set_arena(session.folder / "study.toml", name, _as_stored(session, drawn.arena))
        if drawn.scope != "shared":
            change_table(session, assign)

    return undoable(session, edit) | {"name": name}


class Looked(Strict):
    at: Annotated[tuple[float, ...], Field(max_length=12)]  # shares of the way through
    arena: Arena | None = None  # a drawing to try in place of the recording's own; it is not saved


@router.post("/silhouettes/{key}")
def silhouettes(session: Current, key: str, looked: Looked) -> list[dict[str, Any]]:
    """Frames, each with the outline that tracking would find."""
    recording = session.recording(key)
    arena = _as_stored(session, looked.arena) if looked.arena else recording.arena
    return [
        {
            "time_s": float(x.time_s[0]),
            "picture": as_address(picture),
            "outline": as_list(x.points[0], 1) if x.seen[0] else None,
        }
        for picture, x in outlined(session, replace(recording, arena=arena), np.array(looked.at))
    ]


def outlined(session: Session, recording: Recording, shares: Array) -> list[tuple[Array, Outlines]]:
    study = session.study
    return preview(as_tracked(study, recording), study.cache, shares.clip(0, 0.999), study.shape())
