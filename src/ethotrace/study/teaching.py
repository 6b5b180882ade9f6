"""Changing what a study's trackers have been taught. Nothing is saved until the teaching has succeeded."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.clicks import ClickRow
from ethotrace.jobs import Runner
from ethotrace.model import Bundle, Click
from ethotrace.study.aligning import in_picture
from ethotrace.study.clicks import CLICKS, change_clicks, require_within, stored_clicks, strays, with_clicks
from ethotrace.study.editing import backup_path
from ethotrace.study.folder import StudyFolder
from ethotrace.study.models import trained_on
from ethotrace.study.rigs import Rig, in_use, rig_of, rigs_of
from ethotrace.study.trackers import (
    read_tracker,
    require_size,
    size_text,
    taught_size,
    tracker_files,
    write_tracker,
)
from ethotrace.vision.taught import pointing


@dataclass
class Changes:
    saved: list[Rig] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)  # of trackers
    problems: list[str] = field(default_factory=list)


def teach_all(study: StudyFolder, runner: Runner) -> Changes:
    """Teach each rig that has clicks. One that fails does not hold up the others."""
    recordings = in_use(with_clicks(study.recordings, _rows(study)))
    if not any(recording.clicks for recording in recordings):
        raise InputError(
            f"{study.folder} has no clicks to teach from. Give --recording ID --animal X Y, or click in the app."
        )
    pointing.require_teacher()
    rigs, unopened = rigs_of(study, recordings, runner)
    opened = {recording.id for rig in rigs for recording in rig.recordings}
    changes = Changes(
        problems=[
            f"The clicks in {r.id} were not used: {unopened.get(r.id, f'{r.files[0]} is not a video.')}"
            for r in recordings
            if r.clicks and r.id not in opened
        ]
    )
    for rig in (rig for rig in rigs if rig.record):
        try:
            _require_teachable(rig)
            write_tracker(rig.path, _taught(study, rig, runner), rig.record)
            changes.saved.append(rig)
        except InputError as error:
            changes.problems.append(f"{rig.path.name} was not taught: {error} The clicks are in {CLICKS}.")
    return changes


def teach_one(
    study: StudyFolder,
    name: str,
    clicks: Sequence[Click],
    tracker: Path | None,
    runner: Runner,
    *,
    forget: bool,
) -> Changes:
    """Add clicks to a recording, in place of its own if those are to be forgotten, and teach its rig.

    A saved `tracker` takes the place of teaching. A rig whose last clicks are forgotten loses its tracker.
    """

    def dropped(row: ClickRow) -> bool:
        return forget and row.recording == name

    before, added = _rows(study), [ClickRow(name, click) for click in clicks]
    if clicks and not tracker:
        pointing.require_teacher()
    rig = rig_of(study, name, [*(row for row in before if not dropped(row)), *added], runner)
    taught = None
    if tracker:
        require_size(tracker, taught := read_tracker(tracker), rig.members[0][1])
        require_within(clicks, next(footage for r, footage in rig.members if r.id == name))
    elif rig.record or not forget:
        _require_teachable(rig)
        taught = _taught(study, rig, runner)
    if added or any(map(dropped, before)):
        change_clicks(study.folder, added, dropped)
    if taught is None:
        return Changes(removed=_set_aside([rig.path]))
    write_tracker(rig.path, taught, trained_on(tracker) if tracker else rig.record)
    return Changes([rig])


def adopt(study: StudyFolder, path: Path, runner: Runner) -> Changes:
    """Give a saved tracker to every rig with its size of picture."""
    tracker, record = read_tracker(path), trained_on(path)
    rigs = [x for x in rigs_of(study, in_use(study.recordings), runner)[0] if x.size == taught_size(tracker)]
    if not rigs:
        raise InputError(
            f"{path} was taught on pictures of {size_text(taught_size(tracker))}, and {study.folder} has no video "
            "of that size. Teach from one of its own, with --recording ID --animal X Y."
        )
    for rig in rigs:
        write_tracker(rig.path, tracker, record)
    return Changes(rigs)


def forget_all(study: StudyFolder) -> Changes:
    """Neither file is read, so this gets past any damage."""
    _set_aside([study.folder / CLICKS])
    return Changes(removed=_set_aside(tracker_files(study)))


def _taught(study: StudyFolder, rig: Rig, runner: Runner) -> Bundle:
    return pointing.teach([in_picture(study, recording) for recording in rig.recordings], study.cache, runner)


def _set_aside(paths: Sequence[Path]) -> list[Path]:
    present = [path for path in paths if path.exists()]
    for path in present:
        path.replace(backup_path(path))
    return present


def _rows(study: StudyFolder) -> list[ClickRow]:
    rows = stored_clicks(study.folder)
    if faults := strays(study.recordings, rows):
        raise InputError("\n".join(faults))
    return rows


def _require_teachable(rig: Rig) -> None:
    if not rig.shows_animal:
        raise InputError(
            f"The rig of {rig.recordings[0].id} has no click on the animal. Give --animal X Y, or click in the app."
        )
    for recording, footage in rig.members:
        require_within(recording.clicks, footage)
