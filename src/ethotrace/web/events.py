"""Reviewing brief events in video. Frames are decoded here, so any format plays as it was measured."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
import numpy as np
from fastapi import APIRouter, Query

from ethotrace.assays.base import Events, EventViewer
from ethotrace.assays.experiment import Experiment
from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.model import SCORED, Span, Spans
from ethotrace.scoring.review import Queue
from ethotrace.study.loading import inspect
from ethotrace.study.trackers import pointing_files
from ethotrace.vision.drawing import close_up, whole
from ethotrace.web.blinding import key_of
from ethotrace.web.pictures import as_address, as_list
from ethotrace.web.session import Current, Session

router = APIRouter(prefix="/api")
SIDE = 400
MOST_FRAMES = 1200
MOST_ITEMS = 500  # of the queue that the page is sent, which asks again after each verdict
ALIKE = 7  # that are shown beside a candidate
FINEST = 1e-4  # of a recording's length: a briefer stretch would not show on its timeline


def _opened(session: Session) -> tuple[Events, EventViewer, Experiment]:
    """With the videos that the last run left in the cache."""

    def read() -> tuple[Events, EventViewer, Experiment]:
        study = session.study
        if study.assay.events is None:
            raise InputError("This study has no events to review.")
        viewer = study.assay.events.viewer(study.settings, study.detector("default"))
        return study.assay.events, viewer, inspect(study, Runner(1), "cached").experiment

    return session.remember("events", _inputs(session), read)


def _inputs(session: Session) -> list[str | Path]:
    return ["models/default.npz", "models/shape.npz", *pointing_files(session.study)]


@router.get("/candidates")
def candidates(
    session: Current, rater: str, blind: bool = True, state: Literal["new", "disputed"] = "new"
) -> dict[str, Any]:
    """What waits for a look, in order; how much of it is needed; and what this rater has said about each recording.

    What only other raters have judged comes last, for a second opinion. `unready` counts the recordings that cannot
    be reviewed until the study is run again.
    """
    proposed, included = session.results.to_review, session.study.included
    nothing = {"recordings": [], "queue": [], "unready": len(included), "disputes": 0}
    if not proposed.observed:
        return nothing
    events, viewer, data = _opened(session)
    if not (ready := [r.id for r in data.recordings if r.id in proposed.observed]):
        return nothing
    review = session.remember("review", _inputs(session), lambda: viewer.review(data, proposed))
    labels, shown = session.labels, session.shown(blind=blind)
    counted, recordings, unjudged = Spans(labels.counted), [], list[Span]()
    own = Spans(x for x in counted if x.rater == rater)
    scored = [(key, span) for key, span in labels.keyed if (span.label, span.rater) == (SCORED, rater)]
    for name in ready:
        video, (confirmed, undecided) = data.videos[name], review.verdicts(name, own.of(name))
        unjudged += undecided
        recordings.append(
            shown[name]
            | {
                "duration_s": video.footage.duration_s,
                "observed": video.observed.drop_short(FINEST * video.footage.duration_s).pairs(),
                "scored": [_event(x) | {"entry": key} for key, x in scored if x.recording == name],
                "confirmed": list(map(_event, confirmed)),
                "detected": list(map(_event, undecided.labelled(events.label))),
            }
        )
    queue = review.queue(counted, labels.imported)
    disputes = [
        _event(x) | {"id": _id(x), "key": key_of(name), "disputed": x.label}
        for name in ready
        for x in review.disputes(name, counted.of(name))
    ]
    return {
        "recordings": sorted(recordings, key=lambda x: x["title"]),
        "queue": disputes if state == "disputed" else _items(queue, unjudged, events.label),
        "progress": {name: getattr(queue, name) for name in ("needed", "minutes", "tests_wait")},
        "unready": len(included) - len(ready),
        "disputes": len(disputes),
    }


def _items(queue: Queue, unjudged: Sequence[Span], event: str) -> list[dict[str, Any]]:
    """The head of the queue, and beyond it each event that the detector counts."""
    head, waiting = queue.items[:MOST_ITEMS], set(queue.items)
    others = sorted((x for x in unjudged if x not in waiting), key=lambda x: x.label != event)[:MOST_ITEMS]
    items = [
        _event(x)
        | {"id": _id(x), "key": key_of(x.recording), "counted": x.label == event, "watch": x.label == SCORED}
        for x in (*head, *queue.items[MOST_ITEMS:].labelled(event), *others)
    ]
    for item, again, alike in zip(items, queue.again, queue.look_alikes(MOST_ITEMS, ALIKE), strict=False):
        item |= {"again": bool(again), "alike": None if alike is None else [items[n]["id"] for n in alike]}
    return items


def _id(span: Span) -> str:
    return f"{key_of(span.recording)} {span.start_s} {span.label}"


def _event(span: Span) -> dict[str, Any]:
    return {name: getattr(span, name) for name in ("start_s", "end_s", "events_s")}


@router.get("/clip/{key}")
def clip(
    session: Current,
    key: str,
    start_s: float,
    end_s: float,
    event_s: Annotated[list[float] | None, Query()] = None,
    side: Annotated[int, Query(gt=0, le=SIDE)] = SIDE,
) -> dict[str, Any]:
    """The frames of a span with a margin, close up, with their outlines and the signal."""
    events, viewer, data = _opened(session)
    if (video := data.videos.get(session.recording(key).id)) is None:
        raise InputError("That recording was not analysed. The Study screen says why.")
    margin_s = viewer.margin_s
    last_s = min(end_s + margin_s, start_s + MOST_FRAMES * video.footage.frame_s)
    outlines = video.outlines(start_s - margin_s, last_s)
    if not len(outlines):
        raise InputError("The recording has no frames there. Choose another time.")
    pictures, matrix = [], close_up(outlines, side) if outlines.seen.any() else None
    for _, picture in video.footage.pictures(outlines.time_s[0], outlines.time_s[-1] + 2e-4):
        matrix = whole(picture, side, side) if matrix is None else matrix
        pictures.append(as_address(cv2.warpAffine(picture, matrix, (side, side))))
    event = Span("", start_s, end_s, events.label, events_s=tuple(event_s)) if event_s else None
    return {
        "times_s": outlines.time_s.tolist(),
        "pictures": pictures,
        "outlines": as_list(outlines.points @ np.asarray(matrix)[:, :2].T + np.asarray(matrix)[:, 2], 1),
        "signal": as_list(viewer.signal(outlines, video.footage.frame_s, event), 5),
    }
