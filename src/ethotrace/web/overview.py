"""The study as a whole: its design, its problems, its labels, long work and the results."""

import getpass
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse
from pydantic import Field, NonNegativeFloat, NonNegativeInt, model_validator

import ethotrace
from ethotrace.assays.registry import ASSAYS
from ethotrace.errors import InputError
from ethotrace.io.video import is_video
from ethotrace.model import Span, Strict
from ethotrace.model.names import simplify
from ethotrace.scoring import agreement
from ethotrace.study.columns import headers_by_name
from ethotrace.study.editing import edit_table, read_cells
from ethotrace.web.session import Current, key_of

router = APIRouter()


@router.get("/api/about")
def about(session: Current) -> dict[str, Any]:
    known: dict[str, Any] = {
        "id": key_of(str(session.folder)),
        "title": session.folder.name,
        "assays": list(ASSAYS),
        "user": "me",
    }
    with suppress(OSError, KeyError):
        known["user"] = getpass.getuser()
    if not (session.folder / "study.toml").exists():
        if session.was_a_study:
            raise InputError(
                f"The study is no longer in {session.folder}. Stop the app, and open it where it is now."
            )
        return known
    study, assay = session.study, session.study.assay
    return known | {
        "title": study.settings.title or session.folder.name,
        "assay": study.settings.assay,
        "methods": list(assay.detectors),
        "arena_parts": assay.arena_parts,
        "has_time_limit": assay.has_time_limit,
        "events": assay.events
        and {name: getattr(assay.events, name) for name in ("label", "rejection", "moment", "variant")},
        "video": any(is_video(recording.files[0]) for recording in study.recordings),
    }


@router.get("/api/design")
def design(session: Current) -> dict[str, Any]:
    cells, results = read_cells(session.folder / "recordings.csv"), session.folder / "results"
    return {
        "columns": list(cells),
        "rows": cells.to_numpy().tolist(),
        "results": sorted(
            path.name for path in results.glob("*.*") if path.suffix in (".csv", ".xlsx", ".html")
        ),
        "labels": len(session.labels),
        "agreement": agreement(session.labels, rejection=session.study.assay.rejection)
        .astype(object)
        .where(lambda x: x.notna(), None)
        .to_dict("records"),
    }


@router.get("/api/problems")
def problems(session: Current) -> dict[str, Any]:
    outcome = ethotrace.check(session.folder)
    return {
        "notes": outcome.notes[len(outcome.outdated) :],
        "problems": outcome.problems,
        "outdated": outcome.outdated,
    }


class Cells(Strict):
    rows: dict[NonNegativeInt, str]  # each with the recording that the page has in it
    column: str
    value: str


@router.post("/api/design")
def set_cells(session: Current, edit: Cells) -> None:
    """A group also goes to the animals' other rows, where they have none."""

    def change(cells: pd.DataFrame) -> pd.DataFrame:
        headers, rows = headers_by_name(cells), list(edit.rows)
        if any(cells[headers["recording"]].get(row) != name for row, name in edit.rows.items()):
            raise InputError("recordings.csv was changed elsewhere. Reload the page.")
        if simplify(edit.column) in ("recording", ""):
            raise InputError("A column needs a name, and a recording is renamed in recordings.csv.")
        column = headers.get(simplify(edit.column), edit.column)
        cells[column] = cells.get(column, "")
        cells.loc[rows, column] = edit.value.strip()
        if simplify(column) == simplify(headers.get("group", "group")) and "animal" in headers:
            same = cells[headers["animal"]].isin(set(cells.loc[rows, headers["animal"]]) - {""})
            cells.loc[same & (cells[column] == ""), column] = edit.value.strip()
        return cells

    edit_table(session.folder / "recordings.csv", change)


class Files(Strict):
    source: Annotated[str, Field(min_length=1)]
    assay: str
    pattern: str = ""
    fps: float | None = None


@router.post("/api/files")
def add_files(session: Current, files: Files) -> dict[str, Any]:
    source = Path(files.source.strip().strip('"')).expanduser()
    outcome = ethotrace.init(
        session.folder, source, assay=files.assay, pattern=files.pattern or None, fps=files.fps
    )
    return {"notes": outcome.notes, "problems": outcome.problems}


class Given(Strict):
    recording: str
    start_s: NonNegativeFloat
    end_s: float
    label: str
    rater: str
    events_s: tuple[float, ...] = ()

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.end_s < self.start_s or not all(map(simplify, self.label.split("+"))):
            raise ValueError("a label needs a name, and cannot end before it starts")
        return self


class Change(Strict):
    study: str
    id: Annotated[str, Field(pattern=r"^[\w-]{8,64}$")]  # so that a change that is sent twice is made once
    add: tuple[Given, ...] = ()
    withdraw: tuple[Given, ...] = ()


@router.post("/api/labels")
def change_labels(session: Current, change: Change) -> None:
    """Answers only when the change is on disk."""
    if change.study != key_of(str(session.folder)):
        raise HTTPException(409, "Another study is open at this address. Open this one again to save.")

    def label(given: Given) -> Span:
        name = "+".join(map(simplify, given.label.split("+")))
        return Span(
            session.recording(given.recording).id,
            given.start_s,
            given.end_s,
            name,
            given.rater,
            given.events_s,
        )

    added, withdrawn = list(map(label, change.add)), list(map(label, change.withdraw))
    session.study.journal.change(change.id, added, withdrawn, undo=True)


class Task(Strict):
    task: Literal["run", "train", "validate", "cancel"]
    method: str = "default"


@router.post("/api/job")
def start_job(session: Current, asked: Task) -> None:
    if asked.task == "cancel":
        if session.job:
            session.job.cancel()
    else:
        session.start(asked.task, method=asked.method)


@router.get("/api/job")
def job(session: Current) -> dict[str, Any]:
    return session.job.status if session.job else {}


@router.get("/results/{name:path}")
def result(session: Current, name: str) -> FileResponse:
    folder = session.folder / "results"
    with suppress(ValueError, OSError):
        if (path := (folder / name).resolve()).is_relative_to(folder.resolve()) and path.is_file():
            return FileResponse(path)
    raise HTTPException(404)
