"""Giving labels whose footage is gone to the file that took its place."""

from collections.abc import Sequence
from dataclasses import replace

from ethotrace.errors import InputError
from ethotrace.study.clocks import Clock
from ethotrace.study.folder import StudyFolder
from ethotrace.study.journal_file import Entry
from ethotrace.study.migration import UNKNOWN_END_S

SAME_LENGTH_S = 0.5  # encoding again may cost a few frames; a video that differs by more was trimmed


def attach(study: StudyFolder, name: str, target: str, *, keep_times: bool) -> int:
    """Give the labels that wait under `name` to the recording `target`, and return how many there were.

    With `keep_times`, every label that was given under that name is put at its given time on today's clock.
    """
    journal, recording = study.journal, study.recording(target)
    now = journal.clocks.of(recording)
    if now is None:
        raise InputError(f"The files of recording {target} cannot be read. `ethotrace check` says why.")
    with journal.file.locked():
        standing, tied = journal.read()
        chosen = [
            x.entry
            for x in standing
            if x.entry.label.recording == name and (keep_times or x.absent or not x.spans)
        ]
        amended = [
            replace(
                x, label=replace(x.label, recording=target), clock=now if keep_times else _carried(x, now)
            )
            for x in chosen
        ]
        journal.file.append(amend=list({entry.key: entry for entry in (*tied, *amended)}.values()))
    return len(amended)


def _carried(entry: Entry, now: Clock) -> Clock:
    """The entry's clock, with today's files in the place of those that are gone."""
    then = entry.clock
    if then is None or then.files[0].end_s in (None, UNKNOWN_END_S) or now.files[0].end_s is None:
        return now
    lengths = [[((x.end_s or 0) - x.start_s) / x.stretch for x in clock.files] for clock in (then, now)]
    ours, theirs = ({x.sha256 for x in clock.files} for clock in (then, now))
    gone = [number for number, x in enumerate(then.files) if x.sha256 not in theirs]
    new = [number for number, x in enumerate(now.files) if x.sha256 not in ours]
    if _alike([lengths[0][n] for n in gone], [lengths[1][n] for n in new]):
        files = list(then.files)
        for old, own in zip(gone, new, strict=True):
            files[old] = replace(files[old], name=now.files[own].name, sha256=now.files[own].sha256)
        return replace(now, files=tuple(files))
    ends_s = [clock.files[-1].end_s or 0 for clock in (then, now)]
    if not ours & theirs and _alike(
        ends_s[:1], ends_s[1:]
    ):  # its parts were joined, or it was cut into parts
        return now
    raise InputError(
        f"The labels of {entry.label.recording} were given on {ends_s[0]:,.1f} s of video, and today's files do not "
        f"match its parts: they last {ends_s[1]:,.1f} s. If the times are right as they were given, add "
        "--keep-times. If not, correct them and import the file with --replace."
    )


def _alike(first_s: Sequence[float], second_s: Sequence[float]) -> bool:
    return len(first_s) == len(second_s) and all(
        abs(a - b) <= SAME_LENGTH_S for a, b in zip(first_s, second_s, strict=True)
    )
