"""SLEAP's analysis files, as HDF5 or CSV. SLEAP has already dropped the points that it doubts."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks import hdf5
from ethotrace.io.tracks.clock import limit_samples
from ethotrace.io.tracks.columns import Samples
from ethotrace.io.tracks.export import Export, ReadOptions, Trial, choose
from ethotrace.io.tracks.poses import Part, pose_export
from ethotrace.model import Array
from ethotrace.model.names import simplify

_AXES = ["track", "xy", "node", "frame"]


def find(sheet: Sheet) -> list[Trial]:
    rows = [row for row, names in sheet.headings if {"track", "frame_idx", "instance_score"} <= set(names)]
    return [Trial(partial(_read_table, sheet, row), sheet.name) for row in rows[:1]]


def find_in_hdf5(file: Any, source: str) -> list[Trial]:
    return [Trial(partial(_read_hdf5, file, source))] if "tracks" in file and "node_names" in file else []


def instances_of(
    source: str, tracks: Sequence[str], frames: Array, by_hand: Array, asked: str | None
) -> Array:
    """The numbers of one animal's instances, one to a frame. A person's replaces the prediction of its frame."""
    own = np.ones(len(frames), bool)
    if names := list(filter(None, dict.fromkeys(tracks))):
        own = np.array(tracks) == choose(source, "individual", asked, names)
        if len(names) == 1:  # an instance that a person added and gave no track can only be this animal
            own |= by_hand & ~np.isin(frames, frames[own & by_hand])
    own &= by_hand | ~np.isin(frames, frames[own & by_hand])
    numbers, counts = np.unique(frames[own], return_counts=True)
    for number in numbers[counts > 1][:1]:
        raise InputError(
            f"{source} has several animals in one frame ({number:.0f}). Give each a track in SLEAP, or delete "
            "the extra one."
        )
    return np.flatnonzero(own)


def by_frame(source: str, frames: Array, points: Sequence[str], part: Part, options: ReadOptions) -> Export:
    """A track from the instances of these frames. The frames that have none are lost."""
    limit_samples(source, count := int(frames.max()) + 1 if len(frames) else 0)

    def in_every_frame(point: str, strict: bool) -> Array:
        values = np.full((count, 3), np.nan)
        values[frames.astype(int)] = part(point, strict)
        return values

    return pose_export(source, "SLEAP", np.arange(count), points, in_every_frame, options, 0)


def _read_table(sheet: Sheet, row: int, options: ReadOptions) -> Export:
    table = Samples.below(sheet, row).table
    frames = table.numbers("frame_idx")
    for wrong in np.flatnonzero(~(frames >= 0) | (frames != frames.round()))[:1]:
        raise InputError(f"{table.place(wrong)}: frame_idx is not a frame's number. Export the file again.")
    by_hand = np.isnan(table.numbers("instance_score"))  # only a prediction has a score
    kept = instances_of(sheet.source, table.text("track"), frames, by_hand, options.individual)
    table = table.taking(kept.tolist())
    points = [name[:-2] for name in table.header if name.casefold().endswith(".x")]
    columns = {point: [simplify(f"{point}.{suffix}") for suffix in ("x", "y", "score")] for point in points}
    present = [name for names in columns.values() for name in names if name in table]
    lenient = dict(zip(present, table.numbers_or_nan(present).T, strict=True))

    def part(point: str, strict: bool) -> Array:
        numbers = table.numbers if strict else lenient.__getitem__
        return np.column_stack(
            [numbers(x) if x in table else np.full(len(kept), np.nan) for x in columns[point]]
        )

    return by_frame(sheet.source, frames[kept], points, part, options)


def _read_hdf5(file: Any, source: str, options: ReadOptions) -> Export:
    tracks, points = _ordered(file["tracks"], source, _AXES), hdf5.texts(file["node_names"], source)
    if tracks.shape[1:3] != (2, len(points)):
        raise InputError(f"{source}: `tracks` is not ordered as {', '.join(_AXES)}. Export it from SLEAP.")
    limit_samples(source, tracks.shape[3])
    names = hdf5.texts(file["track_names"], source) if "track_names" in file else []
    names = names or [f"track_{number}" for number in range(len(tracks))]
    who = names.index(choose(source, "individual", options.individual, names))
    scores = np.full(tracks.shape[2:], np.nan)
    if "point_scores" in file:
        scores = _ordered(file["point_scores"], source, ["track", "node", "frame"])[who]

    def part(point: str, strict: bool) -> Array:
        return np.c_[tracks[who, :, points.index(point)].T, scores[points.index(point)]]

    return pose_export(source, "SLEAP", np.arange(tracks.shape[3]), points, part, options, 0)


def _ordered(dataset: Any, source: str, axes: list[str]) -> Array:
    """An array with its axes in this order. Newer files name theirs."""
    stated = dataset.attrs.get("dims", axes)
    stated = json.loads(stated) if isinstance(stated, str | bytes) else list(stated)
    return hdf5.whole(dataset, source).transpose([stated.index(axis) for axis in axes])
