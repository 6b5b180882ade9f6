"""Labels from a scoring program's export or a plain table, and as a plain table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ethotrace.errors import InputError
from ethotrace.io import boris, boris_project, observer
from ethotrace.io.events import Columns, ScoredRow, events_in, label_of, paired
from ethotrace.io.sheets import Sheet, read_sheets
from ethotrace.io.tables import one_table
from ethotrace.model import Span
from ethotrace.model.names import simplify
from ethotrace.model.spans import topics_of, with_watched

_SECONDS = ("", "_s", "_sec", "_seconds", "_time", "_time_s")
_SPELLINGS = {
    "start_s": [word + unit for word in ("start", "onset", "begin", "time") for unit in _SECONDS],
    "end_s": [word + unit for word in ("end", "stop", "offset") for unit in _SECONDS],
    "duration_s": ["duration" + unit for unit in _SECONDS],
    "label": ("behaviour", "behavior", "kind"),
}


@dataclass(frozen=True)
class LabelFile:
    placed: list[tuple[str, Span]]  # each label, with its place in the file
    notes: list[str]
    joined: set[str]  # the recordings that were scored on several files, played end to end


def read_labels(
    path: Path,
    recording: str | None = None,
    subject: str | None = None,
    rename: Mapping[str, str] | None = None,
) -> LabelFile:
    """The labels of a file. An event with no end is a key press.

    `recording` is the one that they belong to. It stands in for the name of a file's one observation, but
    must agree with a plain table's own `recording` column. In a BORIS project, it chooses the observation of
    that name.
    """
    if boris_project.is_project(path):
        project = boris_project.read_project(path, recording)
        events, joined = project.events, {recording or name for name in project.joined}
    else:
        events, joined = _in_tables(path, recording), set()
    subjects = sorted({event.subject for event in events})
    if subject is not None:
        if subject not in subjects:
            raise InputError(f"{path} has no subject {subject!r}. Choose from: {', '.join(subjects)}.")
        events = [event for event in events if event.subject == subject]
    observations = sorted({event.label.recording for event in events} - {""})
    if recording and len(observations) > 1:
        raise InputError(
            f"{path} holds several observations ({', '.join(observations[:20])}), and --recording is for a "
            "file with one. Name each observation after its recording, or export them one by one."
        )
    for event in events:
        if not (recording or event.label.recording):
            raise InputError(f"{event.place} names no recording. Add it, or name it with --recording.")
    names = _new_names(path, rename or {}, events)
    placed = []
    for event in paired(events):
        name = "+".join(names.get(answer, answer) for answer in event.label.answers)
        placed.append(
            (event.place, replace(event.label, recording=recording or event.label.recording, label=name))
        )
    return LabelFile(placed, _shared(path, events), joined)


def _in_tables(path: Path, recording: str | None) -> list[ScoredRow]:
    sheets = read_sheets(path)
    exported = [
        x for sheet in sheets for reader in (boris, observer) if (x := reader.find(sheet)) is not None
    ]
    return [event for found in exported for event in found] if exported else _plain(path, sheets, recording)


def _plain(path: Path, sheets: Sequence[Sheet], recording: str | None) -> list[ScoredRow]:
    table = one_table(path, sheets, ("start_s", "label"), _SPELLINGS)
    if "recording" not in table and recording is None:
        raise InputError(f"{path} has no `recording` column. Add one, or name it with --recording.")
    for row, named in enumerate(table.text("recording")):
        if named and recording and named != recording:
            raise InputError(
                f"{table.place(row)} is for recording {named}, not {recording}. Leave out --recording."
            )
    end, duration = table.first_of("end_s"), table.first_of("duration_s")
    for name in table.names:
        if not (end or duration) and re.match("end|stop|dur|offset|finish|length|until|to$", name):
            raise InputError(
                f"{path}: `{name}` may be where labels end. If so, call it `end_s` or `duration_s` and give "
                "it in seconds. If not, remove it."
            )
    kinds = [name for name in ("status", "event_type", "type") if name in table and not end]
    status = next((x for x in kinds if {"start", "state_start"} & set(map(simplify, table.text(x)))), "")
    return events_in(table, Columns("start_s", "label", end, duration, table.first_of("recording"), status))


def _new_names(path: Path, rename: Mapping[str, str], events: Sequence[ScoredRow]) -> dict[str, str]:
    scored = {name for event in events for name in (*event.label.answers, *topics_of(event.label))}
    for old, new in rename.items():
        if label_of(old) not in scored or not label_of(new):
            raise InputError(
                f"{path}: cannot rename {old!r} to {new!r}. Give a new name for one of: {', '.join(sorted(scored))}."
            )
    return with_watched({label_of(old): label_of(new) for old, new in rename.items()})


def _shared(path: Path, events: Sequence[ScoredRow]) -> list[str]:
    """A note for each observation that has the events of several animals."""
    subjects: dict[str, set[str]] = {}
    for event in events:
        if event.subject not in ("", "No focal subject"):
            subjects.setdefault(event.label.recording, set()).add(event.subject)
    return [
        f"{path}: {observation or 'the file'} has events of {', '.join(sorted(names))}, and all now count for one "
        "recording. To keep one animal's, import the file again with --subject NAME --replace."
        for observation, names in subjects.items()
        if len(names) > 1
    ]


def label_table(labels: Sequence[Span]) -> pd.DataFrame:
    rows = [
        (x.recording, x.start_s, x.end_s, x.label, x.rater, " ".join(map(str, x.events_s))) for x in labels
    ]
    return pd.DataFrame(rows, columns=["recording", "start_s", "end_s", "label", "rater", "events_s"])
