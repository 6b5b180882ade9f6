"""From the body parts that a network found to one track."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.tracks.centre import centre_of
from ethotrace.io.tracks.clock import from_frames, timed
from ethotrace.io.tracks.columns import centre_among
from ethotrace.io.tracks.export import Export, ReadOptions, choose
from ethotrace.io.tracks.scenery import body_parts, trunk_parts
from ethotrace.model import Array

NOTABLY_DOUBTFUL = 0.05  # of the frames; every network doubts a few
RARE_PART = 0.5  # a part known in under this share of the best part's frames is left out of a mean
RARE_CENTRE = 0.1  # and a named centre that is known in under this share is not followed

Part = Callable[[str, bool], Array]
"""Gives a body part's x, y and likelihood in each frame, (n, 3). An unknown likelihood is NaN.

The flag says whether to be strict: a cell that is no number is then an error, and otherwise NaN.
"""


def has_position(parts: Array) -> Array:
    """Which of these x, y and likelihood are a place. Networks fill in for a missing one with NaN, 0 or −1."""
    x, y, likelihood = np.moveaxis(parts, -1, 0)
    filler = ((x == 0) & (y == 0) & (likelihood == 0)) | ((x == -1) & (y == -1)) | (likelihood < 0)
    return np.isfinite(x) & np.isfinite(y) & ~filler


def pose_export(
    source: str,
    format: str,
    frames: Array,
    points: Sequence[str],
    part: Part,
    options: ReadOptions,
    usual: float,
    scenery: Sequence[str] = (),
) -> Export:
    """A track that has every body part, and follows the one that was asked for or else the centre.

    `usual` is the tracker's own least likelihood. `scenery` are further points, which the file gives to no animal.
    """
    time_s = from_frames(source, frames, options.fps)
    least = usual if options.likelihood is None else options.likelihood
    if not points:
        raise InputError(f"{source} has no body part with x and y. Export it again.")
    named = {point: _trusted(part(point, False), least) for point in points}
    if options.point or len(points) == 1:
        used, notes = [choose(source, "point", options.point, points)], []
        xy = named[used[0]]
    else:
        xy, used = _centre(time_s, named)
        notes = [f"{source} has no centre, so the track is the mean of {', '.join(used)}."] * (len(used) > 1)
    found = np.all([has_position(np.asarray(part(point, True), float)) for point in used], axis=0)
    if (doubtful := np.sum(found & np.isnan(xy[:, 0]))) > NOTABLY_DOUBTFUL * len(frames):
        notes.append(
            f"{source}: {doubtful:,} of {len(frames):,} samples count as lost because their parts are misplaced "
            f"or their `likelihood` (--likelihood) is under {least:g}."
        )
    named |= {point: _trusted(part(point, False), least) for point in scenery}
    track, repairs = timed(source, time_s, xy, lambda row: f"{source}, sample {row + 1}", named, "px")
    return Export(track, format, notes=[*notes, *repairs])


def _centre(time_s: Array, named: Mapping[str, Array]) -> tuple[Array, list[str]]:
    """The body's centre, and the named centre or else the parts of which it is the mean."""
    places = {name: xy @ np.array([1, 1j]) for name, xy in named.items()}
    body = trunk_parts(body_parts(places))
    counts = {name: np.isfinite(places[name]).sum() for name in body}
    most = max(counts.values())
    centre = centre_among([name for name in body if counts[name] >= RARE_CENTRE * most])
    used = [centre] if centre else [name for name in body if counts[name] >= RARE_PART * most]
    place = centre_of(time_s, np.array([places[name] for name in body]), [body.index(name) for name in used])
    return np.c_[place.real, place.imag], used


def _trusted(part: Array, least: float) -> Array:
    """A body part's positions, with NaN where it is missing or less likely than `least`."""
    part = np.asarray(part, float)
    return np.where((has_position(part) & ~(part[:, 2] < least))[:, None], part[:, :2], np.nan)
