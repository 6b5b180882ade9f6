"""SLEAP's own file of predictions and corrections (.slp). Each video in it is a trial.

Its tables point into each other: a frame has a range of instances, and an instance a range of points.
"""

import json
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.tracks import hdf5
from ethotrace.io.tracks.export import Export, ReadOptions, Trial
from ethotrace.io.tracks.sleap import by_frame, instances_of
from ethotrace.model import Array

_BY_HAND = 0  # an instance's type; 1 is predicted
_CENTRED_PIXELS = 1.1  # the format from which (0, 0) is the middle of the first pixel, and not its corner


def find_in_hdf5(file: Any, source: str) -> list[Trial]:
    if not all(name in file for name in ("frames", "instances", "videos_json", "metadata")):
        return []
    videos = [json.loads(text) for text in hdf5.texts(file["videos_json"], source)]
    frames = hdf5.whole(file["frames"], source)
    frames = frames[frames["instance_id_end"] > frames["instance_id_start"]]
    if not len(frames):
        raise InputError(
            f"{source} has no predicted or labelled frames. Run inference in SLEAP, and save it."
        )
    trials = []
    for number in np.unique(frames["video"]):
        video = videos[number].get("backend") or videos[number]
        read = partial(_read, file, source, frames[frames["video"] == number], video.get("fps"))
        trials.append(Trial(read, PureWindowsPath(str(video.get("filename", ""))).name))
    return trials


def _read(file: Any, source: str, frames: Array, fps: float | None, options: ReadOptions) -> Export:
    everything = hdf5.whole(file["instances"], source)
    ranges = frames[["instance_id_start", "instance_id_end"]].tolist()
    rows = [range(len(everything))[first:after] for first, after in ranges]
    instances = everything[[row for own in rows for row in own]]
    frame = np.repeat(frames["frame_idx"], [len(own) for own in rows])
    by_hand = instances["instance_type"] == _BY_HAND
    # A correction that has no track belongs to that of the prediction from which it was made.
    inherits = (instances["track"] < 0) & (instances["from_predicted"] >= 0)
    instances["track"][inherits] = everything["track"][instances["from_predicted"][inherits]]
    names = [str(json.loads(text)[1]) for text in hdf5.texts(file["tracks_json"], source)]
    tracks = [names[number] if number >= 0 else "" for number in instances["track"]]
    kept = instances_of(source, tracks, frame, by_hand, options.individual)
    instances, by_hand = instances[kept], by_hand[kept]
    points = _point_names(file, source, instances["skeleton"])
    shift = 0.5 * (file["metadata"].attrs["format_id"] < _CENTRED_PIXELS)
    tables = [
        (own, hdf5.whole(file[name], source))
        for name, own in (("points", by_hand), ("pred_points", ~by_hand))
        if own.any()
    ]

    def part(point: str, strict: bool) -> Array:
        values = np.full((len(instances), 3), np.nan)
        for own, table in tables:
            found = table[instances["point_id_start"][own].astype(int) + points.index(point)]
            values[own, :2] = np.where(found["visible"], [found["x"], found["y"]], np.nan).T - shift
            values[own, 2] = found["score"] if "score" in (found.dtype.names or ()) else np.nan
        return values

    if options.fps is None and fps and fps > 0:
        options = options.model_copy(update={"fps": fps})
    return by_frame(source, frame[kept], points, part, options)


def _point_names(file: Any, source: str, skeletons: Array) -> list[str]:
    """The names in the skeleton's order, which is that of each instance's points."""
    if len(set(skeletons)) > 1:
        raise InputError(f"{source} gives one animal several skeletons. Keep one in SLEAP.")
    metadata = json.loads(file["metadata"].attrs["json"])
    skeleton = metadata["skeletons"][skeletons[0]]
    return [metadata["nodes"][node["id"]]["name"] for node in skeleton.get("nx_graph", skeleton)["nodes"]]
