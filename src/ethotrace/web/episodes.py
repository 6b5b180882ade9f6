"""Reviewing emetic episodes. Frames are decoded here, so any format plays and each is the one that was measured."""

from typing import Annotated, Any

import cv2
import numpy as np
from fastapi import APIRouter, Query

from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.detection import Subject, classifier_for, counts, detect, subjects_of
from ethotrace.assays.emesis.episode import Episode
from ethotrace.assays.emesis.settings import Detection, EmesisSettings
from ethotrace.assays.emesis.signal import retch_signal
from ethotrace.assays.emesis.verdicts import Verdicts
from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.study.experiment import inspect
from ethotrace.vision.drawing import close_up, whole
from ethotrace.web.pictures import as_address, as_list
from ethotrace.web.session import Current, Session, key_of, shown_as

router = APIRouter(prefix="/api")
SIDE = 400
MOST_FRAMES = 1200


def _review(session: Session) -> tuple[Detection, Classifier, dict[str, tuple[Subject, list[Episode]]]]:
    """Each recording with its episodes and near misses, from the cache of the last run."""

    def read() -> tuple[Detection, Classifier, dict[str, tuple[Subject, list[Episode]]]]:
        study = session.study
        if not isinstance(study.settings, EmesisSettings):
            raise InputError("This is not a study of emesis.")
        settings = study.settings.emesis
        classifier = classifier_for(settings, study.model("default"))
        subjects = subjects_of(inspect(study, Runner(1), "cached").experiment, classifier)
        return (
            settings,
            classifier,
            {
                key_of(s.recording.id): (
                    s,
                    [x for some in detect(s.candidates, classifier, settings) for x in some],
                )
                for s in subjects
            },
        )

    return session.remember("review", ["models/default.npz"], read)


@router.get("/candidates")
def candidates(session: Current, rater: str, blind: bool = True) -> dict[str, Any]:
    """What this rater has not judged, the most doubtful first; and what there is in each recording."""
    if session.result("episodes") is None:
        return {"recordings": [], "queue": []}
    settings, classifier, review = _review(session)
    recordings, queue = [], []
    for key, (subject, readings) in review.items():
        own = [x for x in session.labels if x.recording == subject.recording.id and x.rater == rater]
        scoring = Verdicts.of(own, subject.candidates, classifier)
        waiting = [x for x in readings if not scoring.rules_out(x)]
        queue += [{"key": key, "counted": counts(x, settings), **_span(x)} for x in waiting]
        recordings.append(
            shown_as(subject.recording, blind=blind)
            | {
                "duration_s": subject.video.footage.duration_s,
                "observed": [
                    x
                    for x in subject.video.observed.pairs()
                    if x[1] - x[0] > subject.video.footage.duration_s / 1e4
                ],
                "scored": scoring.watched.pairs(),
                "confirmed": [_span(x.episode) for x in scoring.episodes],
            }
        )
    queue.sort(
        key=lambda x: (
            abs(x["confidence"] - settings.threshold) + (len(x["retches_s"]) < settings.least_retches) / 4
        )
    )
    return {"recordings": sorted(recordings, key=lambda x: x["title"]), "queue": queue}


def _span(episode: Episode) -> dict[str, Any]:
    return {name: getattr(episode, name) for name in ("start_s", "end_s", "retches_s", "confidence")}


@router.get("/clip/{key}")
def clip(
    session: Current,
    key: str,
    start_s: float,
    end_s: float,
    retch: Annotated[list[float] | None, Query()] = None,
) -> dict[str, Any]:
    """The frames of a span with a margin, close up, with their outlines and the retch signal."""
    _, classifier, review = _review(session)
    if key not in review:
        raise InputError("That recording was not analysed. The Study screen says why.")
    video, margin_s = review[key][0].video, 2.5 / classifier.band[0]
    last_s = min(end_s + margin_s, start_s + MOST_FRAMES * video.footage.frame_s)
    outlines = video.outlines(start_s - margin_s, last_s)
    if not len(outlines):
        raise InputError("The recording has no frames there. Choose another time.")
    pictures, matrix = [], close_up(outlines, SIDE) if outlines.seen.any() else None
    for _, picture in video.footage.pictures(outlines.time_s[0], outlines.time_s[-1] + 2e-4):
        matrix = whole(picture, SIDE, SIDE) if matrix is None else matrix
        pictures.append(as_address(cv2.warpAffine(picture, matrix, (SIDE, SIDE))))
    episode = Episode(start_s, end_s, tuple(retch), np.nan, 1) if retch else None
    return {
        "times_s": outlines.time_s.tolist(),
        "pictures": pictures,
        "outlines": as_list(outlines.points @ np.asarray(matrix)[:, :2].T + np.asarray(matrix)[:, 2], 1),
        "signal": as_list(retch_signal(outlines, video.footage.frame_s, classifier.band, episode), 5),
    }
