"""The files of taught trackers, and which of them serve a recording."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ethotrace.errors import InputError
from ethotrace.io.names import file_stems
from ethotrace.model import Bundle, Recording
from ethotrace.study.clicks import CLICKS, stored_clicks, with_clicks
from ethotrace.study.models import TRACKER, Record, read_model, write_model
from ethotrace.vision.footage import Footage
from ethotrace.vision.taught.tracker import Tracker

if TYPE_CHECKING:  # a video with no study needs none of the assays
    from ethotrace.study.folder import StudyFolder

Size = tuple[int, int]  # of a picture, as it is stored
_NAME = re.compile(rf"({TRACKER}(?:-.+)?)-(\d+)x(\d+)\.npz")


def read_tracker(path: Path) -> Bundle:
    def usable(bundle: Bundle) -> Bundle:
        Tracker.from_bundle(bundle)
        return bundle

    return read_model(path, "", {TRACKER: usable}, command="teach")


def write_tracker(path: Path, tracker: Bundle, clicks: Record | None) -> None:
    write_model(path, "", TRACKER, tracker, clicks)


def record_of(recording: Recording, footage: Footage) -> list[list[str]]:
    """A recording's clicks as a tracker remembers them. The first two fields say whose they are."""
    return [
        [*signature(recording, footage), *(f"{n:.3f}" for n in (x.at_s, x.x, x.y)), str(x.animal)]
        for x in recording.clicks
    ]


def signature(recording: Recording, footage: Footage) -> tuple[str, str]:
    return recording.id, footage.parts[0].sha256[:16]


def size_of(footage: Footage) -> Size:
    return footage.parts[0].video.width, footage.parts[0].video.height


def taught_size(tracker: Bundle) -> Size:
    return Tracker.from_bundle(tracker).picture


def size_text(size: Size) -> str:
    return f"{size[0]} × {size[1]}"


def require_size(path: Path, tracker: Bundle, footage: Footage) -> None:
    if taught_size(tracker) != size_of(footage):
        raise InputError(
            f"{path} was taught on pictures of {size_text(taught_size(tracker))}, but {footage.parts[0].video.path} "
            f"has {size_text(size_of(footage))}. Teach a tracker for this size with `ethotrace teach`."
        )


def rig_stem(recording: Recording) -> str:
    """How the names of its rig's files start. Letter case and spacing do not part rigs."""
    rig = " ".join(recording.factor("rig").casefold().split())
    return f"{TRACKER}-{file_stems([rig])[rig]}" if rig else TRACKER


def tracker_path(study: "StudyFolder", recording: Recording, size: Size) -> Path:
    return study.model_path(f"{rig_stem(recording)}-{size[0]}x{size[1]}")


def tracker_files(study: "StudyFolder") -> list[Path]:
    return sorted(path for path in study.model_path(TRACKER).parent.glob("*") if _NAME.fullmatch(path.name))


def pointing_files(study: "StudyFolder") -> list[Path]:
    """All that pointing adds to what a track depends on."""
    return [study.folder / CLICKS, *tracker_files(study)]


def pointed(study: "StudyFolder", recordings: Sequence[Recording]) -> list[Recording]:
    """The recordings as they are tracked: with their clicks, and the trackers of their rigs."""
    trackers = {stem: tuple(_trackers(study, stem)) for stem in set(map(rig_stem, recordings))}
    clicked = with_clicks(recordings, stored_clicks(study.folder))
    return [replace(recording, trackers=trackers[rig_stem(recording)]) for recording in clicked]


def _trackers(study: "StudyFolder", stem: str) -> Iterable[Bundle]:
    for path in tracker_files(study):
        if (name := _NAME.fullmatch(path.name)) and name[1] == stem:
            size = taught_size(tracker := read_tracker(path))
            if size != (int(name[2]), int(name[3])):
                raise InputError(
                    f"{path} was taught on pictures of {size_text(size)}, and not of the size in its name. Move it "
                    "away, or teach again with `ethotrace teach`."
                )
            yield tracker
