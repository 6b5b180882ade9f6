"""One recording to a track, with no study."""

from ethotrace.api.outcome import Outcome, PathLike, output_path
from ethotrace.api.sources import Videos, observed, recording_of, scratch, tracked
from ethotrace.io.tables import write_table
from ethotrace.jobs import Progress, Runner
from ethotrace.vision.pipeline import track_videos


def track(
    videos: Videos, output: PathLike, *, workers: int | None = None, progress: Progress | None = None
) -> Outcome:
    """Write a table with the animal's centre, nose and tail base in each frame, in pixels."""
    recording, notes = recording_of(videos)
    path = output_path(output, ".csv", recording.files)
    with scratch(path) as cache:
        video = tracked(track_videos([recording], cache, Runner(workers, progress)))
        write_table(path, video.tables())
    return Outcome(f"Tracked {observed(video)}. The track is {path}", [*notes, *video.notes])
