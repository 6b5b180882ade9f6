"""Labelling a lab's own behaviours in short clips, on the video or on the moving skeleton."""

from contextlib import suppress
from typing import Any

import cv2
import numpy as np
import scipy
from fastapi import APIRouter

from ethotrace.assays.ethogram.bodies import Body
from ethotrace.assays.ethogram.suggestions import CLIP_S, is_settled
from ethotrace.assays.ethogram.truth import truth_of
from ethotrace.errors import InputError
from ethotrace.io.tracks.scenery import usual_distance
from ethotrace.io.video import is_video
from ethotrace.jobs import Runner
from ethotrace.model import Array, Recording
from ethotrace.plot.style import class_colours
from ethotrace.shape.landmarks import as_pairs
from ethotrace.study.aligning import as_tracked
from ethotrace.study.tracks import track_of
from ethotrace.vision.pipeline import footage_of, track_videos
from ethotrace.web.pictures import as_address, as_list
from ethotrace.web.session import Current, Session

router = APIRouter(prefix="/api")
FASTEST_HZ = 32  # of a faster recording, only some frames are shown
WIDEST_PX = 800


@router.get("/ethogram")
def ethogram(session: Current, rater: str, blind: bool = True) -> dict[str, Any]:
    """The behaviours; this rater's labels of each recording; and the clips that nobody has scored, the best first."""
    labels, clips, shown = session.labels.behaviours, session.results.clips, session.shown(blind=blind)
    names, own = labels.vocabulary, {x for x in labels if x.rater == rater}
    mine = {name: list[dict[str, Any]]() for name in shown}
    for key, x in session.labels.keyed:
        if x in own:
            mine[x.recording].append({"entry": key, "start_s": x.start_s, "end_s": x.end_s, "label": x.label})
    truths = {x: [truth_of(labels.of(x), name) for name in names] for x in clips.by_recording if x in shown}
    return {
        "behaviours": names,
        "declared": session.study.settings.behaviours.names,
        "colours": class_colours(names),
        "clip_s": CLIP_S,
        "recordings": [
            known | {"first_s": seen.start_s[0], "last_s": seen.end_s[-1], "mine": mine[name]}
            for name, known in shown.items()
            if (seen := clips.observed.get(name))
        ],
        "queue": [
            {"id": f"{key} {x.start_s}", "key": key, "start_s": x.start_s, "end_s": x.end_s}
            for x in clips
            if x.recording in truths and not is_settled(truths[x.recording], x.start_s, x.end_s)
            for key in [shown[x.recording]["key"]]
        ],
    }


@router.get("/ethogram/{key}")
def clip(session: Current, key: str, start_s: float, end_s: float) -> dict[str, Any]:
    """The frames of a clip, with where the animal is in each and its `length`, if those are known."""
    recording, end_s = session.recording(key), min(end_s, start_s + 2 * CLIP_S)
    found = (_filmed if is_video(recording.files[0]) else _posed)(session, recording, start_s, end_s)
    if not found["times_s"]:
        raise InputError("The recording has no frames there. Choose another time.")
    return found


def _posed(session: Session, recording: Recording, start_s: float, end_s: float) -> dict[str, Any]:
    def read() -> tuple[Body, dict[str, Any]]:
        track, arena = track_of(session.study, recording)
        body = Body.of_track(track, arena.cm_per_unit if arena and arena.width_cm else None)
        parts = body.poses(-np.inf, np.inf).parts
        apart = np.nan_to_num([[usual_distance(a, b) for a in parts] for b in parts], posinf=0)
        return body, {
            "links": np.transpose(scipy.sparse.csgraph.minimum_spanning_tree(apart).nonzero()).tolist(),
            "front": body.front,
            "length": body.length,
            "sites": {name: (x.real, x.imag) for name, x in body.sites.items()},
            "roamed": np.quantile(track.observed().xy, [0.002, 0.998], axis=0).tolist(),
            "arena": arena and arena.model_dump(exclude_defaults=True),
            "up": track.unit != "px",
        }

    body, scene = session.remember("poses", recording.files, read, about=recording.id)
    poses = body.poses(start_s - 1e-6, end_s - 1e-6)[:: _stride(body.rate_hz)]
    places = {"parts": as_pairs(poses.parts.T), "centres": as_pairs(poses.centre)}
    return scene | {"times_s": poses.time_s.tolist()} | {name: as_list(xy, 4) for name, xy in places.items()}


def _filmed(session: Session, recording: Recording, start_s: float, end_s: float) -> dict[str, Any]:
    study = session.study
    footage, times_s, pictures, scale = footage_of(recording, study.cache), [], [], 1.0
    for number, (time_s, picture) in enumerate(footage.pictures(start_s, end_s)):
        if number % _stride(1 / footage.frame_s) == 0:
            scale = min(1, WIDEST_PX / max(picture.shape))
            times_s.append(time_s)
            pictures.append(as_address(cv2.resize(picture, None, None, scale, scale, cv2.INTER_AREA)))
    found: dict[str, Any] = {"times_s": times_s, "pictures": pictures}
    with suppress(InputError):  # the video can be labelled without its track
        tracked = [as_tracked(study, recording)]
        (video,) = track_videos(
            tracked, study.cache, Runner(1), study.shape(), span_s=(start_s, end_s), anew=False
        )
        if not isinstance(video, InputError) and (seen := (own := video.outlines(start_s, end_s))[own.seen]):
            centres: Array = np.transpose([np.interp(times_s, seen.time_s, x) for x in seen.centre.T])
            found |= {"centres": as_list(scale * centres, 1), "length": scale * video.body_length()}
    return found


def _stride(rate_hz: float) -> int:
    return int(np.ceil(rate_hz / FASTEST_HZ))
