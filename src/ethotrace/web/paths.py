"""Browsing paths, and the queue of segments to label."""

import re
from typing import Any

import numpy as np
from fastapi import APIRouter

from ethotrace.errors import InputError
from ethotrace.model import Bundle, Span
from ethotrace.model.names import simplify
from ethotrace.plot.style import class_colours
from ethotrace.scoring.matching import SAME_TIME, candidate_pairs, same_times
from ethotrace.study.models import read_model
from ethotrace.study.tracks import track_of
from ethotrace.web.pictures import as_list
from ethotrace.web.session import Current, Session, key_of, shown_as, span_json

router = APIRouter(prefix="/api")
QUEUE = 500
MOST_POINTS = 8000


@router.get("/trials")
def trials(session: Current, blind: bool = True) -> dict[str, Any]:
    timeline, assay = session.results.timeline, session.study.assay
    if not timeline.observed:
        return {"trials": []}
    given = {answer for label in session.labels for answer in label.answers}
    names = list(dict.fromkeys([*assay.vocabulary, *timeline.classes, *sorted(given)]))
    shown = [shown_as(r, blind=blind) for r in session.study.recordings if r.id in timeline.observed]
    return {
        "trials": sorted(shown, key=lambda trial: trial["animal"]),
        "colours": class_colours(names),
        "classes": [x for x in names if x not in assay.not_offered and not re.fullmatch(r"motif_\d+", x)],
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
    state: str = "new",
) -> list[dict[str, Any]]:
    """The most useful first. `state` is `new`, `mine`, or `others`: labelled, but not yet by this rater."""
    names = {r.id for r in session.study.recordings if animal in ("", shown_as(r, blind=blind)["animal"])}
    labelled, queue = _labels_of_segments(session), []
    for number, span in enumerate(session.results.to_review):
        raters = labelled.get(number, {})
        chosen = span.recording in names and label in ("", span.label) and not span.confidence >= below
        if chosen and ("mine" if rater in raters else "others" if raters else "new") == state:
            mine = span_json(raters[rater]) if rater in raters else None
            queue.append(
                {"key": key_of(span.recording), "start_s": span.start_s, "end_s": span.end_s, "mine": mine}
            )
            if len(queue) == QUEUE:
                break
    return queue


def _labels_of_segments(session: Session) -> dict[int, dict[str, Span]]:
    """For each segment that has any, by its number: each rater's latest label of exactly that span."""

    def find() -> dict[int, dict[str, Span]]:
        segments, labels, found = session.results.to_review, session.labels, dict[int, dict[str, Span]]()
        for given, number in sorted(candidate_pairs(labels, segments, SAME_TIME)):
            if same_times(labels[given], segments.start_s[number], segments.end_s[number]):
                found.setdefault(number, {})[labels[given].rater] = labels[given]
        return found

    return session.remember("labelled", ["labels/journal.jsonl"], find)
