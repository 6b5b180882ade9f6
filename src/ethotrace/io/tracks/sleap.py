"""SLEAP's analysis files, as HDF5 or CSV. SLEAP has already dropped the points that it doubts."""

import json
from functools import partial
from typing import Any

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks import hdf5
from ethotrace.io.tracks.clock import limit_samples
from ethotrace.io.tracks.columns import Samples
from ethotrace.io.tracks.export import Export, Reading, Trial, choose
from ethotrace.io.tracks.poses import pose_export
from ethotrace.model import Array
from ethotrace.model.names import simplify

_AXES = ["track", "xy", "node", "frame"]


def find(sheet: Sheet) -> list[Trial]:
    rows = [row for row, names in sheet.headings if {"track", "frame_idx", "instance_score"} <= set(names)]
    return [Trial(partial(_read_table, sheet, row), sheet.name) for row in rows[:1]]


def find_in_hdf5(file: Any, source: str) -> list[Trial]:
    return [Trial(partial(_read_hdf5, file, source))] if "tracks" in file and "node_names" in file else []


def _read_table(sheet: Sheet, row: int, reading: Reading) -> Export:
    samples = Samples.below(sheet, row)
    if names := list(filter(None, dict.fromkeys(samples.table.text("track")))):
        samples = samples.split("track")[choose(sheet.source, "individual", reading.individual, names)]
    table = samples.table
    frames = table.numbers("frame_idx")
    for wrong in np.flatnonzero(~(frames >= 0) | (frames != frames.round()))[:1]:
        raise InputError(f"{table.place(wrong)}: frame_idx is not a frame's number. Export the file again.")
    if len(np.unique(frames)) < len(frames):
        raise InputError(f"{sheet.source} has several animals in one frame. Give each a track in SLEAP.")
    limit_samples(sheet.source, count := int(frames.max(initial=-1)) + 1)

    def part(point: str) -> Array:
        values = np.full((count, 3), np.nan)  # a frame without the animal has no row in the file
        for axis, suffix in enumerate(("x", "y", "score")):
            if (name := simplify(f"{point}.{suffix}")) in table:
                values[frames.astype(int), axis] = table.numbers(name)
        return values

    points = [name[:-2] for name in table.header if name.casefold().endswith(".x")]
    return pose_export(sheet.source, "SLEAP", np.arange(count), points, part, reading, 0)


def _read_hdf5(file: Any, source: str, reading: Reading) -> Export:
    tracks, points = _ordered(file["tracks"], source, _AXES), hdf5.texts(file["node_names"], source)
    if tracks.shape[1:3] != (2, len(points)):
        raise InputError(f"{source}: `tracks` is not ordered as {', '.join(_AXES)}. Export it from SLEAP.")
    limit_samples(source, tracks.shape[3])
    names = hdf5.texts(file["track_names"], source) if "track_names" in file else []
    names = names or [f"track_{number}" for number in range(len(tracks))]
    who = names.index(choose(source, "individual", reading.individual, names))
    scores = np.full(tracks.shape[2:], np.nan)
    if "point_scores" in file:
        scores = _ordered(file["point_scores"], source, ["track", "node", "frame"])[who]

    def part(point: str) -> Array:
        return np.c_[tracks[who, :, points.index(point)].T, scores[points.index(point)]]

    return pose_export(source, "SLEAP", np.arange(tracks.shape[3]), points, part, reading, 0)


def _ordered(dataset: Any, source: str, axes: list[str]) -> Array:
    """An array with its axes in this order. Newer files name theirs."""
    stated = dataset.attrs.get("dims", axes)
    stated = json.loads(stated) if isinstance(stated, str | bytes) else list(stated)
    return hdf5.whole(dataset, source).transpose([stated.index(axis) for axis in axes])
