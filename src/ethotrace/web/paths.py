"""Browsing paths, and the queue of segments to label."""

import re
from typing import Any, Literal

import numpy as np
from fastapi import APIRouter

from ethotrace.errors import InputError
from ethotrace.io.video import is_video
from ethotrace.model import SCORED, Bundle, Span, Spans
from ethotrace.model.names import simplify, words
from ethotrace.plot.style import class_colours
from ethotrace.scoring.matching import matched
from ethotrace.scoring.stretches import SAME_SEGMENT, settle
from ethotrace.study.models import read_model
from ethotrace.study.tracks import track_of
from ethotrace.web.pictures import as_list
from ethotrace.web.session import JOURNAL, Current, Session

router = APIRouter(prefix="/api")
QUEUE = 500
MOST_POINTS = 8000


@router.get("/trials")
def trials(session: Current, blind: bool = True) -> dict[str, Any]:
    """A lab's own classes are in the order in which they were first used, so that their keys stay the same."""
    timeline, assay = session.results.timeline, session.study.assay
    given = [answer for label in session.labels.given for answer in label.answers if answer != SCORED]
    names = list(dict.fromkeys([*assay.vocabulary, *given, *timeline.classes]))
    return {
        "trials": [shown for name, shown in session.shown(blind=blind).items() if name in timeline.observed],
        "colours": class_colours(names) | class_colours(list(dict.fromkeys([*timeline.classes, *given]))),
        "found": timeline.classes,
        "classes": [
            x for x in names if x in given or not (x in assay.not_offered or re.fullmatch(r"motif_\d+", x))
        ],
        "motifs": timeline.vocabulary if timeline and timeline[0].model == "motifs" else [],
    }


@router.post("/motifs")
def name_motifs(session: Current, names: list[str]) -> None:
    """Naming the motifs also fixes them, so that a name stays with its motif when recordings are added."""
    study, names = session.study, list(map(simplify, names))
    model = read_model(study.results / "motifs.npz", study.settings.assay, {"motifs": lambda stored: stored})
    if not all(names) or not len(set(names)) == len(names) == len(model.facts["names"]):
        raise InputError("Give each motif a name of its own.")
    study.save_model("motifs", Bundle(model.arrays, {**model.facts, "names": names}))


@router.get("/trials/{key}")
def trial(session: Current, key: str) -> dict[str, Any]:
    recording = session.recording(key)
    whole, arena = track_of(session.study, recording)
    track = whole.observed()
    path = np.c_[track.time_s, track.xy][:: len(track) // MOST_POINTS + 1]
    return {
        "path": as_list(path, 4),
        "up": track.unit != "px" and not is_video(recording.files[0]),
        "arena": arena and arena.model_dump(exclude_defaults=True),
        "bouts": [(x.start_s, x.end_s, x.label) for x in session.results.timeline.of(recording.id)],
    }


@router.get("/segments")
def segments(
    session: Current,
    rater: str,
    blind: bool = True,
    label: str = "",
    below: float = 1.01,
    animal: str = "",
    state: Literal["new", "mine", "others", "disputed"] = "new",
) -> list[dict[str, Any]]:
    """The model's segments that nobody has labelled, the most useful first; or the spans of labels.

    Labels are listed by their own spans, which need not be those of today's segments.
    """
    shown, proposed = session.shown(blind=blind), session.results.to_review
    given = set(session.labels.given)
    mine = [(key, span) for key, span in session.labels.keyed if span.rater == rater and span in given]
    spans = _spans_in(state, session, Spans(span for _, span in mine))
    spans = spans[
        np.array([x.recording in shown and animal in ("", shown[x.recording]["animal"]) for x in spans], bool)
    ]
    if label or below <= 1:
        chosen = proposed[
            np.array([label in ("", x.label) and not x.confidence >= below for x in proposed], bool)
        ]
        spans = spans[matched(spans, chosen, SAME_SEGMENT)]
    return [
        shown[span.recording]
        | {
            "id": f"{shown[span.recording]['key']} {span.start_s} {span.end_s}",
            "start_s": span.start_s,
            "end_s": span.end_s,
        }
        | (
            {"mine": span.label, "entries": [key for key, x in mine if _is_the_span(x, span)]}
            if state == "mine"
            else {}
        )
        | ({"disputed": words(span.label)} if state == "disputed" else {})
        for span in spans[:QUEUE]
    ]


def _is_the_span(a: Span, b: Span) -> bool:
    return a.start_s == b.start_s and a.end_s == b.end_s and a.recording == b.recording


def _spans_in(state: str, session: Session, mine: Spans) -> Spans:
    """For a dispute, the label says who answered what."""
    given = Spans(x for x in session.labels.given if x.label != SCORED)
    if state == "new":
        proposed = session.results.to_review
        return session.remember(
            "unlabelled", [JOURNAL], lambda: proposed[~matched(proposed, given, SAME_SEGMENT)]
        )
    if state == "disputed":
        return Spans.from_frame(settle(given).disputes.rename(columns={"answers": "label"}))
    spans = mine if state == "mine" else given[~matched(given, mine, SAME_SEGMENT)]
    return Spans({(x.recording, x.start_s, x.end_s): x for x in spans if x.label != SCORED}.values())
