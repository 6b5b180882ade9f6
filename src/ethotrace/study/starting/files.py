"""A draft from loose videos and exports."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.access import is_missing, why_unreadable
from ethotrace.io.names import natural_order
from ethotrace.io.tracks import SUFFIXES, Reading, count_trials, read_export
from ethotrace.io.video import is_video
from ethotrace.jobs import Runner
from ethotrace.study.starting.draft import Draft, Entry
from ethotrace.study.starting.naming import read_name

_OURS = ("cache", "labels", "models", "results", "recordings.csv")


def gather(sources: Sequence[Path], study: Path) -> tuple[list[Path], list[Path]]:
    """The files that were named or that folders hold, in order; and those in the folders that are no recording."""
    ours = {study.resolve() / name for name in _OURS}
    wanted, others = list[Path](), list[Path]()
    for source in sources:
        if is_missing(source):
            raise InputError(f"{source} does not exist. Check the name and the folder.")
        if not _is_open_folder(source):
            wanted.append(source)
            continue
        for path in sorted(source.rglob("*"), key=lambda path: natural_order(str(path))):
            hidden = any(part.startswith((".", "~$")) for part in path.relative_to(source).parts)
            if not (hidden or _is_open_folder(path) or ours & {path.resolve(), *path.resolve().parents}):
                # A folder that is closed to us may hold recordings, so it is tried and reported.
                tried = is_video(path) or path.suffix.lower() in SUFFIXES or os.path.isdir(path)  # noqa: PTH112
                (wanted if tried else others).append(path)
    return list({path.resolve(): path for path in wanted}.values()), [
        x for x in others if x.name != "study.toml"
    ]


def _is_open_folder(path: Path) -> bool:
    try:
        next(path.iterdir(), None)
    except OSError:
        return False
    return True


def from_files(
    files: Sequence[Path], pattern: re.Pattern[str] | None, reading: Reading, runner: Runner
) -> Draft:
    draft, unmatched, by_words = Draft(), [], set[str]()
    videos = set[Path]()
    for path in runner.each("Reading", files):
        if problem := why_unreadable(path):
            draft.problems.append(f"Not added: {problem}")
            continue
        named = read_name(path, pattern)
        unmatched += [] if named else [path.name]
        cells, source = named or ({}, path.absolute())
        by_words |= set() if pattern else set(cells)
        if is_video(path):
            if source not in videos:
                videos.add(source)
                draft.entries.append(
                    Entry(re.sub(r"(?i)[ _-]*(part)?[ _-]*\*", "", source.stem) or "video", source, cells)
                )
            continue
        try:
            draft.entries += _exports(path, cells, reading, named_first=pattern is not None)
        except InputError as error:
            draft.problems.append(f"Not added: {error}")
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


def _exports(path: Path, cells: dict[str, str], reading: Reading, *, named_first: bool) -> list[Entry]:
    """An entry for each trial that the file holds."""
    entries, count = [], count_trials(path)
    for trial in range(1, count + 1):
        export = read_export(path, reading.model_copy(update={"trial": trial}) if count > 1 else reading)
        facts = {name: value for name, value in export.facts.items() if value}
        own = facts | cells if named_first else cells | facts
        own |= {"file_trial": str(trial)} if count > 1 else {}
        name = f"{path.stem}-{trial}" if count > 1 else path.stem
        entries.append(Entry(name, path.absolute(), own, export.track, export.unit, export.arena))
    return entries
