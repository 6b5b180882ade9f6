"""Reviewing brief events in video. Frames are decoded here, so any format plays as it was measured."""

from typing import Annotated, Any

import cv2
import numpy as np
from fastapi import APIRouter, Query

from ethotrace.assays.base import Events, EventViewer
from ethotrace.assays.experiment import Experiment
from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.model import Span, Spans
from ethotrace.study.loading import inspect
from ethotrace.study.trackers import pointing_files
from ethotrace.vision.drawing import close_up, whole
from ethotrace.web.pictures import as_address, as_list
from ethotrace.web.session import Current, Session, key_of, shown_as

router = APIRouter(prefix="/api")
SIDE = 400
MOST_FRAMES = 1200
FINEST = 1e-4  # of a recording's length: a briefer stretch would not show on its timeline


def _opened(session: Session) -> tuple[Events, EventViewer, Experiment]:
    """With the videos that the last run left in the cache."""

    def read() -> tuple[Events, EventViewer, Experiment]:
        study = session.study
        if study.assay.events is None:
            raise InputError("This study has no events to review.")
        viewer = study.assay.events.viewer(study.settings, study.detector("default"))
        return study.assay.events, viewer, inspect(study, Runner(1), "cached").experiment

    return session.remember("events", ["models/default.npz", *pointing_files(session.study)], read)


@router.get("/candidates")
def candidates(session: Current, rater: str, blind: bool = True) -> dict[str, Any]:
    """What this rater has not judged, the most doubtful first; and what there is in each recording."""
    proposed, labels = session.results.to_review, Spans(x for x in session.labels if x.rater == rater)
    if not proposed.observed:
        return {"recordings": [], "queue": []}
    events, viewer, data = _opened(session)
    recordings, waiting = [], set[Span]()
    for recording in data.recordings:
        video, name = data.videos[recording.id], recording.id
        confirmed, watched, undecided = viewer.verdicts(data.only({name}), labels.of(name), proposed.of(name))
        waiting.update(undecided)
        recordings.append(
            shown_as(recording, blind=blind)
            | {
                "duration_s": video.footage.duration_s,
                "observed": video.observed.drop_short(FINEST * video.footage.duration_s).pairs(),
                "scored": watched.pairs(),
                "confirmed": list(map(_event, confirmed)),
            }
        )
    queue = [
        {"key": key_of(x.recording), "counted": x.label == events.label, **_event(x)}
        for x in proposed
        if x in waiting
    ]
    return {"recordings": sorted(recordings, key=lambda x: x["title"]), "queue": queue}


def _event(span: Span) -> dict[str, Any]:
    return {name: getattr(span, name) for name in ("start_s", "end_s", "events_s", "confidence")}


@router.get("/clip/{key}")
def clip(
    session: Current,
    key: str,
    start_s: float,
    end_s: float,
    event_s: Annotated[list[float] | None, Query()] = None,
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
    pictures, matrix = [], close_up(outlines, SIDE) if outlines.seen.any() else None
    for _, picture in video.footage.pictures(outlines.time_s[0], outlines.time_s[-1] + 2e-4):
        matrix = whole(picture, SIDE, SIDE) if matrix is None else matrix
        pictures.append(as_address(cv2.warpAffine(picture, matrix, (SIDE, SIDE))))
    event = Span("", start_s, end_s, events.label, events_s=tuple(event_s)) if event_s else None
    return {
        "times_s": outlines.time_s.tolist(),
        "pictures": pictures,
        "outlines": as_list(outlines.points @ np.asarray(matrix)[:, :2].T + np.asarray(matrix)[:, 2], 1),
        "signal": as_list(viewer.signal(outlines, video.footage.frame_s, event), 5),
    }
