"""One recording to a track, with no study."""

from collections.abc import Iterator

import numpy as np

from ethotrace.api.outcome import Outcome, PathLike, output_path
from ethotrace.api.sources import Videos, observed, recording_of, scratch, tracked
from ethotrace.errors import InputError
from ethotrace.io.deeplabcut_layout import write_poses
from ethotrace.io.tables import write_table
from ethotrace.jobs import Progress, Runner
from ethotrace.model import Array
from ethotrace.shape.landmarks import NOSE, TAIL
from ethotrace.vision.pipeline import track_videos
from ethotrace.vision.tracked import TrackedVideo

_POINTS = ["centre", *({NOSE: "nose", TAIL: "tail_base"}.get(n, f"outline_{n:02}") for n in range(2 * TAIL))]


def track(
    videos: Videos,
    output: PathLike,
    *,
    layout: str = "plain",
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Write a table with the animal's centre, nose and tail base in each frame, in pixels.

    The `deeplabcut` layout has the centre and all the landmarks, with the quality of the fit as likelihood.
    """
    if layout not in ("plain", "deeplabcut"):
        raise InputError(f"There is no layout {layout!r} for tracks. Choose plain or deeplabcut.")
    recording, notes = recording_of(videos)
    path = output_path(output, ".csv", recording.files)
    with scratch(path) as cache:
        video = tracked(track_videos([recording], cache, Runner(workers, progress)))
        if layout == "deeplabcut":
            write_poses(path, _POINTS, _poses(video))
        else:
            write_table(path, video.tables())
    return Outcome(f"Tracked {observed(video)}. The track is {path}", [*notes, *video.notes])


def _poses(video: TrackedVideo) -> Iterator[tuple[Array, Array]]:
    for piece in map(video.read, video.chunks):
        points = np.concatenate([piece.centre[:, None], piece.points], axis=1)
        yield points.astype(float).round(2), piece.quality.astype(float).round(2)
