"""Placing anatomical points on frames, to teach the shape model."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from fastapi import APIRouter
from pydantic import Field

from ethotrace.errors import InputError
from ethotrace.model import Strict
from ethotrace.model.arena import Point
from ethotrace.shape.anatomy import ANATOMY
from ethotrace.study.editing import edit_table, read_cells
from ethotrace.study.outlines import LEAST_OUTLINES, outlines_path
from ethotrace.web.arenas import outlined
from ethotrace.web.blinding import key_of
from ethotrace.web.session import Current
from ethotrace.web.undoing import undoable

router = APIRouter(prefix="/api")
_COLUMNS = [f"{name}_{axis}" for name in ANATOMY for axis in "xy"]


@router.get("/outlines")
def outlines(session: Current) -> dict[str, Any]:
    path = outlines_path(session.study)
    rows = read_cells(path).to_dict("records") if path.exists() else []
    placed = [
        {
            "key": key_of(row["recording"]),
            "time_s": row.get("time_s"),
            "rater": row.get("rater"),
            "numbers": [row.get(name) for name in _COLUMNS],
        }
        for row in rows
    ]
    return {"names": ANATOMY, "placed": placed, "needed": LEAST_OUTLINES}


class Placed(Strict):
    recording: str
    at: float  # the share of the way through
    rater: str
    points: Annotated[tuple[Point, ...], Field(min_length=len(ANATOMY), max_length=len(ANATOMY))]


@router.post("/outlines")
def save_outline(session: Current, placed: Placed) -> dict[str, str]:
    if len(set(placed.points)) < len(ANATOMY):
        raise InputError("Two points lie on each other. Move them apart.")
    recording = session.recording(placed.recording)
    ((_, found),) = outlined(session, recording, np.array([placed.at]))
    body, middle = found.points[0], np.median(placed.points, axis=0)
    if not found.seen[0] or np.hypot(*(middle - body.mean(axis=0))) > np.ptp(body, axis=0).max():
        raise InputError(
            "The tracker sees no animal under these points. Choose another frame, or point at the animal."
        )
    row = {"recording": recording.id, "time_s": f"{found.time_s[0]:.3f}", "rater": placed.rater}
    added = pd.DataFrame(
        [row | dict(zip(_COLUMNS, np.ravel(placed.points).tolist(), strict=True))], dtype=object
    )

    def add(cells: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([cells, added]).drop_duplicates(list(row), keep="last")

    return undoable(session, lambda: edit_table(outlines_path(session.study), add))
