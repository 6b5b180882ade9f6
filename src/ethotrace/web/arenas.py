"""Drawing arenas, previewing the silhouette, and placing anatomical points."""

from contextlib import suppress
from typing import Annotated, Any

import numpy as np
import pandas as pd
from fastapi import APIRouter, Query
from pydantic import Field, PositiveFloat

from ethotrace.errors import InputError
from ethotrace.io.tracks import read_track
from ethotrace.io.video import is_video
from ethotrace.model import Arena, Strict
from ethotrace.model.arena import Point
from ethotrace.shape.anatomy import ANATOMY
from ethotrace.study.editing import edit_table, read_cells, set_arena
from ethotrace.study.labelling import LEAST_OUTLINES, outlines_path
from ethotrace.study.trackers import pointed
from ethotrace.study.tracks import read_options_of
from ethotrace.vision.pipeline import footage_of, preview
from ethotrace.web.pictures import as_address, as_list
from ethotrace.web.session import Current, shown_as

router = APIRouter(prefix="/api")
MOST_PATHS = 60


@router.get("/arenas")
def arenas(session: Current, blind: bool = True) -> dict[str, Any]:
    settings = session.study.settings
    names = {id(arena): name for name, arena in settings.arenas.items()}
    return {
        "arenas": {name: arena.model_dump(exclude_defaults=True) for name, arena in settings.arenas.items()},
        "trial_limit_s": settings.model_dump().get("trial_limit_s"),
        "recordings": [
            shown_as(r, blind=blind) | {"arena": names.get(id(r.arena)), "video": is_video(r.files[0])}
            for r in sorted(session.study.recordings, key=lambda r: shown_as(r, blind=blind)["animal"])
        ],
    }


@router.get("/backdrop/{key}")
def backdrop(session: Current, key: str) -> dict[str, Any]:
    """A frame of the video or else the paths in the same arena, in the units of the files."""
    study, recording = session.study, session.recording(key)
    if is_video(recording.files[0]):
        return {"picture": as_address(next(footage_of(recording, study.cache).pictures(0, np.inf))[1])}
    alike = [r for r in study.recordings if r.arena is recording.arena and not is_video(r.files[0])]
    paths = []
    for other in alike[:: len(alike) // MOST_PATHS + 1]:
        with suppress(InputError):
            xy = read_track(other.files[0], read_options_of(study, other)).observed().xy
            paths += (
                [as_list(xy[np.linspace(0, len(xy) - 1, min(len(xy), 500)).astype(int)], 4)]
                if len(xy)
                else []
            )
    if not paths:
        raise InputError("None of these tracks can be read. The Study screen says why.")
    return {"paths": paths}


class Drawn(Strict):
    name: Annotated[str, Field(min_length=1)]
    arena: Arena
    trial_limit_s: PositiveFloat | None = None
    only_for: str | None = None  # the key of a recording that is to get this arena, as a new one


@router.post("/arenas")
def save_arena(session: Current, drawn: Drawn) -> None:
    study = session.study
    if drawn.only_for:
        if drawn.name in study.settings.arenas:
            raise InputError(f"There is an arena named {drawn.name} already. Choose another name.")
        chosen, others = session.recording(drawn.only_for).id, next(iter(study.settings.arenas), drawn.name)

        def assign(cells: pd.DataFrame) -> pd.DataFrame:
            headers = {header.casefold(): header for header in cells}
            column = headers.get("arena", "arena")
            cells[column] = cells.get(column, pd.Series("", cells.index)).replace("", others)
            cells.loc[cells[headers["recording"]] == chosen, column] = drawn.name
            return cells

        edit_table(session.folder / "recordings.csv", assign)
    limited = drawn.trial_limit_s and study.assay.has_time_limit
    set_arena(
        session.folder / "study.toml",
        drawn.name,
        drawn.arena,
        {"trial_limit_s": drawn.trial_limit_s or 0} if limited else {},
    )


@router.get("/silhouettes/{key}")
def silhouettes(
    session: Current, key: str, at: Annotated[list[float], Query(max_length=12)]
) -> list[dict[str, Any]]:
    """Frames at shares of the way through, each with the outline that tracking would find."""
    (recording,) = pointed(session.study, [session.recording(key)])
    found = preview(recording, session.study.cache, np.clip(np.nan_to_num(at), 0, 0.999))
    return [
        {
            "time_s": float(x.time_s[0]),
            "picture": as_address(picture),
            "outline": as_list(x.points[0], 1) if x.seen[0] else None,
        }
        for picture, x in found
    ]


@router.get("/outlines")
def outlines(session: Current) -> dict[str, Any]:
    path = outlines_path(session.study)
    return {
        "names": ANATOMY,
        "placed": len(read_cells(path)) if path.exists() else 0,
        "needed": LEAST_OUTLINES,
    }


class Placed(Strict):
    recording: str
    time_s: float
    rater: str
    points: Annotated[tuple[Point, ...], Field(min_length=len(ANATOMY), max_length=len(ANATOMY))]


@router.post("/outlines")
def save_outline(session: Current, placed: Placed) -> None:
    if len(set(placed.points)) < len(ANATOMY):
        raise InputError("Two points lie on each other. Move them apart.")
    row: dict[str, object] = {
        "recording": session.recording(placed.recording).id,
        "time_s": f"{placed.time_s:.3f}",
        "rater": placed.rater,
    }
    row |= {
        f"{name}_{axis}": x
        for name, point in zip(ANATOMY, placed.points, strict=True)
        for axis, x in zip("xy", point, strict=True)
    }
    edit_table(
        outlines_path(session.study),
        lambda cells: pd.concat([cells, pd.DataFrame([row], dtype=object)]).drop_duplicates(
            ["recording", "time_s", "rater"], keep="last"
        ),
    )
