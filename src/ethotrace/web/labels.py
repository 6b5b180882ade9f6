"""Changing the journal of labels, and listing what is in it."""

from dataclasses import replace
from typing import Annotated, Any, Self

from fastapi import APIRouter
from pydantic import Field, NonNegativeFloat, model_validator

from ethotrace.model import Span, Strict
from ethotrace.model.names import simplify, words
from ethotrace.scoring import agreement
from ethotrace.study.standing import Standing
from ethotrace.web.session import Current

router = APIRouter(prefix="/api")
MOST_LISTED = 200
Name = Annotated[str, Field(pattern=r"^[\w-]{8,64}$")]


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
    id: Name  # so that a change that is sent twice is made once
    add: tuple[Given, ...] = ()
    withdraw: tuple[str, ...] = ()  # keys in the journal
    undo: Name | None = None  # the id of an earlier change


@router.post("/labels")
def change_labels(session: Current, change: Change) -> None:
    """Answers only when the change is on disk."""

    def label(given: Given) -> Span:
        name = "+".join(map(simplify, given.label.split("+")))
        recording = session.recording(given.recording).id
        return Span(recording, given.start_s, given.end_s, name, given.rater, given.events_s)

    if change.undo:
        session.study.journal.undo(change.id, change.undo)
    else:
        session.study.journal.revise(change.id, list(map(label, change.add)), change.withdraw)


@router.get("/labels")
def labels(
    session: Current, rater: str, blind: bool = True, find: str = "", everyones: bool = False
) -> dict[str, Any]:
    """The newest labels whose rows have every word that is sought, and the keys of all such."""
    shown = session.shown(blind=blind)
    rows = [_row(x, shown, blind=blind) for x in reversed(session.labels.standing)]
    found = [
        row
        for row in rows
        if (everyones or row["rater"] == rater)
        and all(
            x in words(" ".join(row[name] for name in _SOUGHT)).casefold()
            for x in words(find).casefold().split()
        )
    ]
    return {"rows": found[:MOST_LISTED], "keys": [row["entry"] for row in found], "total": len(rows)}


_SOUGHT = ("title", "label", "rater", "source")


def _row(label: Standing, shown: dict[str, dict[str, str]], *, blind: bool) -> dict[str, Any]:
    span, source = (*label.spans, label.entry.label)[0], label.entry.source.name
    absent = {
        "key": None,
        "title": "Footage that is not in the study" if blind else f"{span.recording} (absent footage)",
    }
    return {
        **(shown[span.recording] if label.spans else absent),
        **{name: getattr(span, name) for name in ("start_s", "end_s", "events_s", "label", "rater")},
        "entry": label.entry.key,
        "source": "the app" if not source else "a file" if blind else source,
    }


@router.get("/agreement")
def raters(session: Current) -> list[dict[Any, Any]]:
    events, included = session.study.assay.events, {r.id for r in session.study.included}
    labels = [
        x for x in (session.labels.counted if events else session.labels.given) if x.recording in included
    ]
    if events:  # an event of a special kind is an event all the same
        labels = [replace(x, label=events.label) if x.label == events.variant else x for x in labels]
    table = agreement(labels, rejection=session.study.assay.rejection)
    return table.astype(object).where(table.notna(), None).to_dict("records")
