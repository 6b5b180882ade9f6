"""The recordings that share one taught tracker, and whether that still stands for their clicks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.clicks import ClickRow
from ethotrace.io.video import is_video
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Recording
from ethotrace.model.names import listed
from ethotrace.study.clicks import CLICKS, stored_clicks, strays, with_clicks
from ethotrace.study.folder import StudyFolder
from ethotrace.study.models import trained_on
from ethotrace.study.trackers import (
    Size,
    read_tracker,
    record_of,
    rig_stem,
    signature,
    size_of,
    tracker_files,
    tracker_path,
)
from ethotrace.vision.footage import Footage
from ethotrace.vision.pipeline import footage_of


@dataclass(frozen=True)
class Rig:
    path: Path  # of its tracker, whether or not it has one yet
    members: Sequence[tuple[Recording, Footage]]

    @property
    def recordings(self) -> list[Recording]:
        return [recording for recording, _ in self.members]

    @property
    def size(self) -> Size:
        return size_of(self.members[0][1])

    @property
    def record(self) -> list[list[str]]:
        return [click for member in self.members for click in record_of(*member)]

    @property
    def shows_animal(self) -> bool:
        """Whether any of its clicks is on the animal."""
        return any(click.animal for recording in self.recordings for click in recording.clicks)

    def holds(self, name: str) -> bool:
        return any(recording.id == name for recording in self.recordings)

    def doubt(self) -> str | None:
        """What to tell the user if its tracker is not what its clicks would give."""
        name, now = f"models/{self.path.name}", set(map(tuple, self.record))
        clicked = listed([recording.id for recording in self.recordings if recording.clicks], 3)
        if not self.path.exists():
            untaught = (
                f"No tracker has been taught from the clicks in {clicked}, so tracking there is unaided."
            )
            return f"{untaught} Use `ethotrace teach`." if now else None
        read_tracker(self.path)
        then = set(map(tuple, trained_on(self.path) or ()))
        if now == then:
            return None
        if not {signature(*member) for member in self.members} & {click[:2] for click in then}:
            borrowed = (
                f"{name} was taught on other recordings, and has not learned from the clicks in {clicked}."
            )
            return f"{borrowed} `ethotrace teach` would replace it." if now else None
        if not now:
            return (
                f"{name} is still used, though the clicks that taught it were removed. To track unaided, use "
                f"`ethotrace teach --forget --recording {self.recordings[0].id}`."
            )
        return f"The clicks have changed since {name} was taught. Use `ethotrace teach`."


def rigs_of(
    study: StudyFolder, recordings: Sequence[Recording], runner: Runner
) -> tuple[list[Rig], dict[str, str]]:
    """The rigs of the videos among these recordings; and for each video that cannot be opened, why."""
    filmed = [recording for recording in recordings if is_video(recording.files[0])]
    members, unopened = defaultdict(list), {}
    footages = runner.map("Scanning video", partial(_footage, study.cache), filmed)
    for recording, footage in zip(filmed, footages, strict=True):
        if isinstance(footage, Footage):
            members[tracker_path(study, recording, size_of(footage))].append((recording, footage))
        else:
            unopened[recording.id] = footage
    return [Rig(*rig) for rig in members.items()], unopened


def rig_of(study: StudyFolder, name: str, rows: Sequence[ClickRow], runner: Runner) -> Rig:
    """A recording's rig. None of the clicks that may belong to it is passed over."""
    own = study.recording(name)
    if not is_video(own.files[0]):
        raise InputError(f"{own.files[0]} is not a video, so there is nothing to point at.")
    alike = with_clicks([r for r in study.recordings if rig_stem(r) == rig_stem(own)], rows)
    wanted = {name, *(r.id for r in in_use(alike))}
    rigs, unopened = rigs_of(study, [r for r in alike if r.id in wanted], runner)
    if name in unopened:
        raise InputError(unopened[name])
    if lost := next((r.id for r in alike if r.clicks and r.id in unopened), None):
        raise InputError(f"{unopened[lost]} Or remove the clicks in {lost} from {study.folder / CLICKS}.")
    return next(rig for rig in rigs if rig.holds(name))


def in_use(recordings: Sequence[Recording]) -> list[Recording]:
    """The clicks in an excluded recording still teach, so that excluding one changes no other's track."""
    return [recording for recording in recordings if recording.clicks or not recording.exclusion]


def _footage(cache: Cache, recording: Recording) -> Footage | str:
    try:
        return footage_of(recording, cache)
    except InputError as error:
        return str(error)


def pointing_notes(study: StudyFolder) -> list[str]:
    """Where the clicks, the trackers and the recordings do not go together. A damaged file raises InputError."""
    rows, files = stored_clicks(study.folder), tracker_files(study)
    if not rows and not files:
        return []
    rigs = rigs_of(study, in_use(with_clicks(study.recordings, rows)), Runner(1))[0]
    unused = [
        f"models/{path.name} serves no recording, since none that can be opened has its `rig` and picture size."
        for path in files
        if path not in {rig.path for rig in rigs}
    ]
    return [*strays(study.recordings, rows), *filter(None, map(Rig.doubt, rigs)), *unused]
