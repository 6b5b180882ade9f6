"""From the body parts that a network found to one track."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.tracks.clock import from_frames, timed
from ethotrace.io.tracks.columns import centre_among
from ethotrace.io.tracks.export import Export, ReadOptions, choose
from ethotrace.model import Array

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
) -> Export:
    """A track that has every body part, and follows the one that was asked for or else the centre.

    `usual` is the tracker's own least likelihood.
    """
    time_s = from_frames(source, frames, options.fps)
    least = usual if options.likelihood is None else options.likelihood
    if not points:
        raise InputError(f"{source} has no body part with x and y. Export it again.")
    notes = []
    if (asked := options.point or centre_among(points)) or len(points) == 1:
        used = [choose(source, "point", asked, points)]
    else:
        used = [x for x in points if not re.search(r"tail(?!.?(base|start|root))", x, re.I)] or list(points)
        notes.append(
            f"{source} has no centre, so the track is the mean of {', '.join(used)}, and is lost where any of "
            "them is. Choose one with `point` (--point)."
        )
    parts = np.array([part(point, True) for point in used], dtype=float)
    found: Array = np.all(has_position(parts), axis=0)
    doubtful = found & (parts[..., 2] < least).any(axis=0)
    if doubtful.any():
        notes.append(
            f"{source}: {doubtful.sum():,} of {len(frames):,} samples count as lost because their "
            f"`likelihood` (--likelihood) is under {least:g}."
        )
    xy = np.where((found & ~doubtful)[:, None], parts[..., :2], np.nan).mean(axis=0)
    named = {x: _trusted(parts[used.index(x)] if x in used else part(x, False), least) for x in points}
    track, repairs = timed(source, time_s, xy, lambda row: f"{source}, sample {row + 1}", named, "px")
    return Export(track, format, notes=[*notes, *repairs])


def _trusted(part: Array, least: float) -> Array:
    """A body part's positions, with NaN where it is missing or less likely than `least`."""
    part = np.asarray(part, float)
    return np.where((has_position(part) & ~(part[:, 2] < least))[:, None], part[:, :2], np.nan)
