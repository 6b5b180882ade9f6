"""One recording to emetic episodes, with no study."""

from pathlib import Path

from pydantic import ValidationError

from ethotrace.api.outcome import Outcome, PathLike, output_path, plural
from ethotrace.api.sources import Videos, observed, recording_of, scratch, tracked
from ethotrace.assays.emesis.candidates import find_candidates, frame_rate_fault
from ethotrace.assays.emesis.detection import classifier_for, detect
from ethotrace.assays.emesis.episode import episode_table
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.settings import Detection
from ethotrace.errors import InputError
from ethotrace.io.tables import write_table
from ethotrace.jobs import Progress, Runner
from ethotrace.study.models import read_model
from ethotrace.study.settings import explain
from ethotrace.vision.pipeline import footage_of, track_videos


def emesis(
    videos: Videos,
    output: PathLike,
    *,
    model: PathLike | None = None,
    rate_hz: tuple[float, float] | None = None,
    threshold: float = 0.5,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Write a table of emetic episodes. `model` is a file from the `models` folder of a trained study."""
    recording, notes = recording_of(videos)
    path = output_path(output, ".csv", recording.files)
    try:
        settings = Detection(rate_hz=rate_hz, threshold=threshold)
    except ValidationError as error:
        raise InputError(explain(error.errors()[0])) from None
    method, trained = read_model(Path(model), "emesis", ("default", "huang")) if model else ("default", None)
    classifier, runner = (
        classifier_for(settings, trained if method == "default" else None),
        Runner(workers, progress),
    )
    with scratch(path) as cache:
        if fault := frame_rate_fault(footage_of(recording, cache), classifier.band):
            raise InputError(fault)
        video = tracked(track_videos([recording], cache, runner))
        if trained and method == "huang":
            table = episode_table(Huang.from_bundle(trained).detect_in([video], runner)[0])
        else:
            table = episode_table(
                detect(find_candidates([video], classifier.band, runner)[0], classifier, settings)[0]
            )
        write_table(path, table)
    summary = f"Found {plural(len(table), 'episode')} in {observed(video)}. The table is {path}"
    return Outcome(summary, [*notes, *video.notes], tables={"episodes": table})
