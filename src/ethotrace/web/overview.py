"""The study as a whole: its problems, long work and the results."""

from collections import Counter
from contextlib import suppress
from typing import Any, Literal

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

import ethotrace
from ethotrace.errors import InputError
from ethotrace.model import Strict
from ethotrace.model.names import words
from ethotrace.web.session import Current, Session

router = APIRouter()
LEAST_LABELS = 5  # of each class, before classes of the lab's own may take the place of the motifs


@router.get("/api/problems")
def problems(session: Current, blind: bool = True) -> dict[str, Any]:
    outcome, study = ethotrace.check(session.folder), session.study
    included, asked = study.included, study.settings.compare
    return {
        "notes": [session.told(x, blind=blind) for x in outcome.notes[len(outcome.outdated) :]],
        "problems": [session.told(x, blind=blind) for x in outcome.problems],
        "outdated": [session.told(x, blind=blind)["text"] for x in outcome.outdated],
        "designed": all(r.factor(name) for r in included for name in ("animal", *asked.columns)),
        "labels": len(session.labels.keyed),
        "results": sorted(
            x.name for x in study.results.glob("*.*") if x.suffix in (".csv", ".xlsx", ".html")
        ),
    }


class Task(Strict):
    task: Literal["run", "train", "train_shape", "validate", "cancel"]
    method: str = "default"


@router.post("/api/job")
def start_job(session: Current, asked: Task) -> None:
    if asked.task == "cancel":
        if session.job:
            session.job.cancel()
    elif asked.task == "train_shape":
        session.start("train", only="shape")
    elif asked.task == "train":
        _require_enough_of_each(session)
        session.start("train", method=asked.method, only="detector")
    else:
        session.start(asked.task, method=asked.method)


def _require_enough_of_each(session: Session) -> None:
    """With no built-in model to start from, a few labels would name every path."""
    counts = Counter(answer for x in session.labels.counted for answer in x.answers)
    if session.labels.behaviours and not counts:
        return
    if (
        session.study.assay.detectors
        and not session.study.assay.vocabulary
        and min(counts.values(), default=0) < LEAST_LABELS
    ):
        having = ", ".join(
            f"{words(name)} has {count}" for name, count in counts.items() if count < LEAST_LABELS
        )
        raise InputError(
            f"Your classes will take the place of all the motifs, so each needs at least {LEAST_LABELS} labels"
            f"{having and ': '}{having}."
        )


@router.get("/api/job")
def job(session: Current, blind: bool = True) -> dict[str, Any]:
    status = session.job.status if session.job else {}
    return status | {
        name: [session.told(x, blind=blind) for x in status.get(name, ())] for name in ("problems", "notes")
    }


@router.get("/results/{name:path}")
def result(session: Current, name: str) -> FileResponse:
    folder = session.folder / "results"
    with suppress(ValueError, OSError):
        if (path := (folder / name).resolve()).is_relative_to(folder.resolve()) and path.is_file():
            return FileResponse(path)
    raise HTTPException(404)
