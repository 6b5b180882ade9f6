"""Teaching the tracker by pointing at the animal."""

from pathlib import Path

from ethotrace.api.outcome import Outcome, PathLike, output_path
from ethotrace.api.sources import Source, Videos, as_source, recording_of, scratch, with_tracker
from ethotrace.api.study import study_in
from ethotrace.errors import InputError
from ethotrace.jobs import Progress, Runner
from ethotrace.model.names import plural
from ethotrace.study import teaching
from ethotrace.study.clicks import checked
from ethotrace.study.folder import StudyFolder
from ethotrace.study.provenance import outdated
from ethotrace.study.trackers import record_of, size_of, size_text, write_tracker
from ethotrace.vision.pipeline import footage_of


def teach(
    source: Videos,
    output: PathLike | None = None,
    *,
    recording: str | None = None,
    forget: bool = False,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Teach a tracker from clicks on the animal, and save it for every recording from the same rig.

    Teaching needs the extra `teach`. Tracking with what it saves does not. If it fails, nothing is changed.

    Parameters
    ----------
    source : str, Path, sequence of them, or Source
        One recording's videos, as a `Source` with `clicks`; or a study. A study's `Source` may have `clicks` to add
        to those that it keeps, or a saved `tracker` to take in place of teaching.
    output : str or Path, optional
        The `.npz` file to write. A study needs none, since it keeps its trackers in `models`.
    recording : str, optional
        Which recording of the study the clicks are in. Only its rig is taught.
    forget : bool
        Remove the clicks of `recording` first. A rig that is left with none is tracked unaided again. Without
        `recording`, the whole study is.
    workers, progress
        As for `read_video`.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> pointed = et.Source(["hooded.mp4"], clicks=[et.Click(122, 90)])
    >>> et.teach(pointed, "rig.npz", workers=1).where
    'The tracker is rig.npz'
    """
    source, runner = as_source(source), Runner(workers, progress)
    if study := study_in(source):
        if output is not None or source.gaps_s or source.fps or source.background:
            raise InputError(
                f"{study.folder} is a study, which keeps its trackers in `models` and describes its videos in "
                "recordings.csv. Leave out --output, --gap, --fps and --background."
            )
        return _teach_study(study, source, recording, runner, forget=forget)
    if recording is not None or forget or source.tracker:
        raise InputError("--recording, --forget and --tracker are for teaching a study. Name its folder.")
    if not source.clicks or output is None:
        raise InputError("Point at the animal with --animal X Y, and name the file to save with -o rig.npz.")
    lone, notes = recording_of(source)
    path = output_path(output, ".npz", lone.files) or Path(output)
    with scratch(path) as cache:
        (tracker,), footage = with_tracker(lone, source, cache, runner).trackers, footage_of(lone, cache)
        write_tracker(path, tracker, record_of(lone, footage))
    size, count = size_text(size_of(footage)), plural(len(lone.clicks), "click")
    headline = f"Taught a tracker for pictures of {size}, from {count}."
    return Outcome(headline, notes, where=f"The tracker is {path}")


def _teach_study(
    study: StudyFolder, source: Source, name: str | None, runner: Runner, *, forget: bool
) -> Outcome:
    tracker = Path(source.tracker) if source.tracker else None
    clicks = checked(source.clicks, teaching=not tracker)
    if name is None and (clicks or (forget and tracker)):
        raise InputError(f"{study.folder} is a study. Say which recording with --recording.")
    with study.exclusive():
        if name is not None:
            changes = teaching.teach_one(study, name, clicks, tracker, runner, forget=forget)
        elif tracker:
            changes = teaching.adopt(study, tracker, runner)
        else:
            changes = teaching.forget_all(study) if forget else teaching.teach_all(study, runner)
    notes = outdated(study, runner)
    if not changes.saved:
        removed = f"Set aside {plural(len(changes.removed), 'tracker')}, so tracking there is unaided."
        return Outcome(removed if forget else "No tracker was taught.", notes, changes.problems)
    served = plural(sum(not r.exclusion for rig in changes.saved for r in rig.recordings), "recording")
    count = plural(sum(len(rig.record) for rig in changes.saved), "click")
    return Outcome(
        f"Took {tracker} for {served}." if tracker else f"Taught from {count}, for {served}.",
        notes,
        changes.problems,
        where=f"Saved {' and '.join(str(rig.path) for rig in changes.saved)}, which `ethotrace run` will use.",
    )
