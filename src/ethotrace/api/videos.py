"""One recording's video to a track, with no study."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from ethotrace.api.outcome import Outcome, PathLike, output_path
from ethotrace.api.sources import Videos, observed, recording_of, scratch, track_one
from ethotrace.io.deeplabcut_layout import require_layout, write_poses
from ethotrace.io.tables import write_table
from ethotrace.jobs import Cache, Progress, Runner
from ethotrace.model import Array, Intervals, Outlines, Track
from ethotrace.shape.landmarks import NOSE, TAIL
from ethotrace.vision.tracked import TrackedVideo

_POINTS = ["centre", *({NOSE: "nose", TAIL: "tail_base"}.get(n, f"outline_{n:02}") for n in range(2 * TAIL))]


@dataclass(frozen=True, eq=False, repr=False)
class Video:
    """A tracked recording. Get one from `read_video`.

    Its outlines stay in a temporary folder, which goes when the object does, so its length costs no memory.

    Parameters
    ----------
    notes : sequence of str
        What could not be read or seen.

    Examples
    --------
    >>> video = et.read_video("cage.mp4", workers=1)
    >>> video.outlines(1, 2).points.shape[1:]
    (40, 2)
    """

    _tracked: TrackedVideo
    notes: Sequence[str]

    def __repr__(self) -> str:
        return f"Video({observed(self._tracked)})"

    @cached_property
    def track(self) -> Track:
        """The silhouette's centre in each frame, with the points `nose` and `tail_base`, in pixels as displayed."""
        return self._tracked.track(points=True)

    @property
    def observed(self) -> Intervals:
        """When the animal was in view."""
        return self._tracked.observed

    def outlines(self, start_s: float = 0, end_s: float = np.inf) -> Outlines:
        """The `time_s` and the 40 `points` of each frame, from the nose round the body. An hour takes 40 MB."""
        return self._tracked.outlines(start_s, end_s)


def read_video(videos: Videos, *, workers: int | None = None, progress: Progress | None = None) -> Video:
    """Track the one animal in a recording, and write nothing.

    The centre is that of the silhouette, without the tail. Shadows that touch the body pull it towards them.

    Parameters
    ----------
    videos : str, Path, sequence of them, or Source
        A file, a pattern, or the parts of one recording in order. A `Source` can point at the animal.
    workers : int, optional
        Processes to use. By default there is one for each core.
    progress : callable, optional
        It is called with a stage, the steps done and the steps in all.

    Returns
    -------
    Video

    Examples
    --------
    >>> list(et.read_video("cage.mp4", workers=1).track.points)
    ['nose', 'tail_base']
    """
    recording, notes = recording_of(videos)
    cache = Cache(Path(tempfile.mkdtemp(prefix="ethotrace-")))
    weakref.finalize(cache, shutil.rmtree, cache.folder, ignore_errors=True)
    runner = Runner(workers, progress)
    video = track_one(recording, videos, cache, runner)
    return Video(video, [*notes, *video.notes])


def track(
    videos: Videos,
    output: PathLike | None = None,
    *,
    layout: str = "plain",
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Make a table with the animal's centre, nose and tail base in each frame, in pixels as displayed.

    Parameters
    ----------
    videos, workers, progress
        As for `read_video`.
    output : str or Path, optional
        The CSV file to write. Work that is interrupted is resumed by the same call.
    layout : {"plain", "deeplabcut"}
        Of the file. DeepLabCut's has the centre and all the landmarks, with the quality of the fit as likelihood.

    Returns
    -------
    Outcome
        With the table `track` only if there is no `output`, since days of frames would fill the memory.

    Examples
    --------
    >>> list(et.track("cage.mp4", workers=1).tables["track"])[:6]
    ['frame', 'time_s', 'x', 'y', 'nose_x', 'nose_y']
    """
    require_layout(layout)
    recording, notes = recording_of(videos)
    path, tables = output_path(output, ".csv", recording.files), {}
    runner = Runner(workers, progress)
    with scratch(path) as cache:
        video = track_one(recording, videos, cache, runner)
        if path is None:
            tables["track"] = pd.concat(video.tables(), ignore_index=True)
        elif layout == "deeplabcut":
            write_poses(path, _POINTS, _poses(video))
        else:
            write_table(path, video.tables())
    where = f"The track is {path}" if path else ""
    return Outcome(f"Tracked {observed(video)}.", [*notes, *video.notes], tables=tables, where=where)


def _poses(video: TrackedVideo) -> Iterator[tuple[Array, Array]]:
    for piece in map(video.read, video.chunks):
        points = np.concatenate([piece.centre[:, None], piece.points], axis=1)
        yield points.astype(float).round(2), piece.quality.astype(float).round(2)
