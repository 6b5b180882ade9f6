"""Finding the footage of labels that name only a recording, as all do in a journal of format 1."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from ethotrace.io.video import is_video
from ethotrace.model import Recording
from ethotrace.study.clocks import Clock, Clocks, TimedFile
from ethotrace.study.journal_file import Entry, JournalFile
from ethotrace.study.last_run import TIMING, LastRun

UNKNOWN_END_S = 1e9  # of a video that is gone, and was never measured
WRITING_S = 3  # between a line's own time and that of its file, unless copying gave the file a new one


def with_clocks(entries: Sequence[Entry], journal: JournalFile, clocks: Clocks) -> list[Entry]:
    """Labels were given on the footage of the last run, where there was one, and otherwise on today's."""
    if not clocks.recordings or all(entry.clock for entry in entries):
        return list(entries)
    run = LastRun(journal.path.parent.parent, clocks)
    then, now = cache(partial(_clock_at, run)), cache(clocks.named)
    seen, edited = run.lines_seen(journal.whole_lines()), _edited(run, journal, entries)

    def clock(entry: Entry) -> Clock | None:
        name = entry.label.recording
        if name not in run.files or (name in clocks.recordings and now(name) is None):
            return now(name)
        if entry.line <= seen or then(name) == now(name) or now(name) is None:
            return then(name)
        if edited is None or not entry.at:  # it was given after the run, but before or after the change?
            return _unknown(run.files[name])
        return then(name) if _seconds(entry.at) < edited else now(name)

    return [entry if entry.clock else replace(entry, clock=clock(entry)) for entry in entries]


def _seconds(at: str) -> float:
    return datetime.fromisoformat(at).timestamp()


def _edited(run: LastRun, journal: JournalFile, entries: Sequence[Entry]) -> float | None:
    """When recordings.csv was changed, if it has been since the run and the files' times can be trusted."""
    written, latest = journal.path.stat().st_mtime, max(entry.at for entry in entries)
    if run.filled_since == set() or not latest or abs(written - _seconds(latest)) > WRITING_S:
        return None
    edited = (run.folder / "recordings.csv").stat().st_mtime
    return math.inf if edited > written else math.floor(edited)


def _unknown(paths: Sequence[Path]) -> Clock:
    """A clock that no recording has, so that its labels wait to be attached."""
    return Clock((TimedFile(paths[0].name if paths else "", ""),))


def _clock_at(run: LastRun, name: str) -> Clock:
    clocks, paths = run.clocks, run.files[name]
    hashes = [run.inputs[path] for path in paths]
    row = _row(run, name, hashes)
    if row is None:
        return _unknown(paths)
    number = list(clocks.recordings).index(row.id) if row.id in clocks.recordings else -1
    no_gaps, no_fps = ((number, column) in (run.filled_since or ()) for column in TIMING)
    row = replace(
        row, gaps_s=() if no_gaps or len(paths) == 1 else row.gaps_s, fps=None if no_fps else row.fps
    )
    stated_fps = run.record.get("settings", {}).get("tracks", {}).get("fps")
    earlier = replace(clocks, options=clocks.options.model_copy(update={"fps": stated_fps}))
    if not paths or (run.filled_since is None and (any(row.gaps_s) or row.fps)):
        return _unknown(paths)
    now = clocks.of(row) if row.files else None
    moved = {file.sha256: path for file, path in zip(now.files, row.files, strict=True)} if now else {}
    files = tuple(moved.get(sha256, path) for path, sha256 in zip(paths, hashes, strict=True))
    clock = earlier.of(replace(row, files=files, gaps_s=row.gaps_s if any(row.gaps_s) else ()))
    if clock and [file.sha256 for file in clock.files] == hashes:
        return clock
    if len(paths) > 1 or row.fps:
        return _unknown(paths)
    gone = TimedFile(paths[0].name, hashes[0], end_s=UNKNOWN_END_S if is_video(paths[0]) else None)
    return replace(clock or now or Clock(()), files=(gone,))


def _row(run: LastRun, name: str, hashes: Sequence[str]) -> Recording | None:
    """Today's row for the footage that a name had, which says which animal in it was meant. None if several may be."""
    clocks = run.clocks

    def holds(recording: Recording) -> bool:
        clock = clocks.of(recording)
        return clock is not None and any(file.sha256 in hashes for file in clock.files)

    own = clocks.recordings.get(name)
    if own and holds(own):
        return own
    rows = list(filter(holds, clocks.recordings.values()))
    return None if len(rows) > 1 else rows[0] if rows else own or Recording(name, (), {})
