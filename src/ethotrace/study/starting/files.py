"""A draft from loose videos and exports."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.access import is_missing, why_unreadable
from ethotrace.io.labels import read_labels
from ethotrace.io.names import file_order
from ethotrace.io.tracks import SUFFIXES, ReadOptions, count_trials, read_export
from ethotrace.io.tracks.scenery import fixed_points
from ethotrace.io.video import SUFFIXES as VIDEO_SUFFIXES
from ethotrace.io.video import has_timestamps, is_video
from ethotrace.io.video.images import looks_like_recording
from ethotrace.jobs import Runner
from ethotrace.study.starting.draft import Draft, Entry
from ethotrace.study.starting.lab_sheet import read_lab_sheets
from ethotrace.study.starting.naming import folders_of, read_folders, read_name

_OURS = ("cache", "labels", "models", "results", "recordings.csv")


def gather(sources: Sequence[Path], study: Path) -> tuple[list[Path], list[Path]]:
    """The files that were named or that folders hold, in order; and those in the folders that are no recording."""
    ours = {study.resolve() / name for name in _OURS}
    wanted, others = list[Path](), list[Path]()
    for source in sources:
        if is_missing(source):
            raise InputError(f"{source} does not exist. Check the name and the folder.")
        for path in _inputs(source, ours) if _is_folder(source) else [source]:
            known = path == source or is_video(path) or path.suffix.lower() in SUFFIXES
            (wanted if known else others).append(path)
    return list({path.resolve(): path for path in wanted}.values()), [
        x for x in others if x.name != "study.toml"
    ]


def _inputs(folder: Path, ours: set[Path]) -> list[Path]:
    """The files in and below a folder, in order. A folder of frames stands for all in it but its videos.

    A folder that cannot be read is listed too, so that it is reported.
    """
    found, failures = list[Path](), list[OSError]()
    for name, folders, files in os.walk(folder, onerror=failures.append):
        here = Path(name)
        folders[:] = [x for x in folders if _is_input(here / x, ours)]
        paths = [here / x for x in files]
        if looks_like_recording(here):
            found.append(here)
            paths = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
        found += [path for path in paths if _is_input(path, ours)]
    found += [Path(error.filename) for error in failures]
    return sorted(found, key=lambda path: file_order(str(path)))


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where it may not look)


def _is_input(path: Path, ours: set[Path]) -> bool:
    real = path.resolve()
    return not path.name.startswith((".", "~$")) and not ours & {real, *real.parents}


def from_files(
    files: Sequence[Path], pattern: re.Pattern[str] | None, reading: ReadOptions, runner: Runner
) -> Draft:
    draft, unmatched, by_words = Draft(), [], set[str]()
    videos, folders = set[Path](), dict(zip(files, folders_of(files), strict=True))
    for path in runner.each("Reading", files):
        if not is_video(path) and (problem := why_unreadable(path)):
            draft.problems.append(f"Not added: {problem}")
            continue
        named = read_name(path, pattern)
        cells, source = named or ({}, path.absolute())
        cells = cells if pattern else read_folders(folders[path]) | cells
        if is_video(path):
            if source not in videos:
                videos.add(source)
                _add_video(draft, path, source, cells, reading.fps)
        else:
            try:
                draft.entries += _exports(path, cells, reading, named_first=pattern is not None)
            except InputError as error:
                draft.sheets += (sheets := read_lab_sheets(path))
                if not sheets and _holds_labels(path):
                    draft.notes.append(
                        f"{path} seems to hold labels. Add them with `ethotrace labels import`."
                    )
                elif not sheets:
                    draft.problems.append(f"Not added: {error}")
                continue
        unmatched += [] if named else [path.name]
        by_words |= set() if pattern else set(cells)
    turning = [entry for entry in draft.entries if entry.cells.get("Frame") == "ArenaFrame"]
    if turning and len(turning) < len(draft.entries):
        draft.entries = [entry for entry in draft.entries if entry.cells.get("Frame") != "ArenaFrame"]
        draft.notes.append(
            f"Passed over {len(turning)} files of the arena's frame, which is worked out from the room's."
        )
    if unmatched:
        draft.notes.append(f"The pattern does not fit {len(unmatched)} of the names, such as {unmatched[0]}.")
    if by_words:
        draft.notes.append(
            f"Where headers did not say, {' and '.join(sorted(by_words))} came from the file names. Check them."
        )
    return draft


def _holds_labels(path: Path) -> bool:
    try:
        return bool(read_labels(path).placed)
    except InputError:
        return False


def _add_video(draft: Draft, path: Path, source: Path, cells: dict[str, str], fps: float | None) -> None:
    """`source` is the video's path, or the pattern of its parts. `fps` is for a video with no timestamps."""
    is_folder = _is_folder(path)
    try:
        if not has_timestamps(path):
            cells = cells | {"fps": f"{fps:.10g}" if fps else ""}
    except InputError as error:
        if is_folder and not os.access(path, os.R_OK):  # what it holds is not known
            draft.problems.append(f"Not added: {error}")
            return
        draft.notes.append(f"Added, but it cannot be analysed yet: {error}")
    if cells.get("fps") == "" and is_folder:
        draft.notes.append(f"{path} is a folder of images. Give its frame rate as `fps` in recordings.csv.")
    name = source.name if is_folder else source.stem
    draft.entries.append(Entry(re.sub(r"(?i)[ _-]*(part)?[ _-]*\*", "", name) or "video", source, cells))


def _exports(path: Path, cells: dict[str, str], reading: ReadOptions, *, named_first: bool) -> list[Entry]:
    """An entry for each trial that the file holds."""
    entries, count = [], count_trials(path)
    for trial in range(1, count + 1):
        export = read_export(path, reading.model_copy(update={"trial": trial}) if count > 1 else reading)
        facts = {name: value for name, value in export.facts.items() if value}
        own = facts | cells if named_first else cells | facts
        own |= {"file_trial": str(trial)} if count > 1 else {}
        name = f"{path.stem}-{trial}" if count > 1 else path.stem
        track, sites = replace(export.track, points={}), fixed_points(export.track)
        entries.append(Entry(name, path.absolute(), own, track, export.unit, export.arena, sites))
    return entries
