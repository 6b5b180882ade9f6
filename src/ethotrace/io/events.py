"""Scored events as labels: a start with its stop, a span, or a point."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.numbers import CALENDAR_S
from ethotrace.io.tables import Table
from ethotrace.model import Array, Span
from ethotrace.model.names import simplify

_EDGES = {
    **dict.fromkeys(("start", "state_start", "begin", "onset"), "start"),
    **dict.fromkeys(("stop", "state_stop", "end", "offset"), "stop"),
}


@dataclass(frozen=True)
class ScoredRow:
    place: str
    label: Span
    edge: str  # start or stop, if the row is only one end of a state
    subject: str
    modifiers: tuple[str, ...]


@dataclass(frozen=True)
class Columns:
    """Where a table keeps each part of an event. An empty name stands for a column that it lacks."""

    start: str
    label: str
    end: str = ""
    duration: str = ""
    recording: str = ""
    status: str = ""


def events_in(
    table: Table,
    columns: Columns,
    observation: str = "",
    *,
    starts: Array | None = None,
    offset_s: Array | float = 0,
) -> list[ScoredRow]:
    """An event for each row.

    `observation` is the recording of rows that name none, `starts` stands in for the column of that name, and
    `offset_s` is taken off every time.
    """
    starts = table.seconds(columns.start) if starts is None else starts
    if columns.end:
        ends = table.seconds(columns.end)
    else:
        ends = (starts + table.seconds(columns.duration)).round(9) if columns.duration else starts
    endless = np.isnan(ends)
    ends = np.where(endless, starts, ends)
    if np.any(offset_s):
        starts, ends = (starts - offset_s).round(6), (ends - offset_s).round(6)
    modifiers = [name for name in table.names if name.startswith(("modifier", "event_log"))]
    names = (columns.recording, columns.label, columns.status, "subject", "rater", "events_s", *modifiers)
    cells = zip(*(table.text(name) if name else [""] * len(starts) for name in names), strict=True)
    events = []
    for row, (named, text, status, subject, rater, moments, *modified) in enumerate(cells):
        place, start, end = table.place(row), float(starts[row]), float(ends[row])
        if not text and "usefulness_rank" in table:
            continue  # a span that was offered for labelling, and left
        if np.isnan(start) or not (label := label_of(text)):
            raise InputError(f"{place}: a label needs a start and a name. Fill them in or remove the row.")
        require_span(place, start, end)
        if status and simplify(status) not in (*_EDGES, "point", "state", "state_point", "point_event"):
            raise InputError(f"{place}: {status!r} is no kind of event. Write start, stop or point.")
        edge = _EDGES.get(simplify(status), "")
        if simplify(status) == "state" and endless[row]:
            edge = "start"
        scored = Span(named or observation, start, end, label, rater, _moments(place, moments))
        events.append(ScoredRow(place, scored, edge, subject, tuple(modified)))
    return events


def require_span(place: str, start_s: float, end_s: float) -> None:
    if not 0 <= start_s <= end_s < np.inf:
        raise InputError(f"{place}: {start_s:g} s to {end_s:g} s is not a span of a recording. Correct it.")
    if start_s > CALENDAR_S:
        raise InputError(
            f"{place}: {start_s:.0f} s is a date, and not a time in a recording. Count from the recording's "
            "start or, from BORIS, import the project itself."
        )


def label_of(text: str) -> str:
    """A behaviour's name as we write it, or nothing if a part of it is empty."""
    answers = [simplify(answer) for answer in text.split("+")]
    return "+".join(answers) if all(answers) else ""


def paired(events: Iterable[ScoredRow]) -> list[ScoredRow]:
    """Each start joined to its stop. A start that states its own duration needs none."""
    whole: list[ScoredRow] = []
    running: dict[tuple[str, ...], dict[tuple[str, ...], int]] = {}
    stopped, faults = set(), []
    for event in _in_order(list(events)):
        label = event.label
        started = running.setdefault((label.recording, label.rater, event.subject, label.label), {})
        if event.edge != "stop":
            if event.edge:
                started[event.modifiers] = len(whole)
            whole.append(event)
        elif event.modifiers in started or len(started) == 1:
            number = started.pop(event.modifiers) if event.modifiers in started else started.popitem()[1]
            start = whole[number]
            whole[number] = replace(start, label=replace(start.label, end_s=label.start_s))
            stopped.add(number)
        else:
            faults.append(f"{event.place}: `{label.label}` stops at {label.start_s:g} s but never started.")
    faults += [
        f"{event.place}: `{event.label.label}` starts at {event.label.start_s:g} s but never stops."
        for number, event in enumerate(whole)
        if event.edge and number not in stopped and event.label.end_s == event.label.start_s
    ]
    if faults:
        more = [f"There are {len(faults) - 20} more."] if len(faults) > 20 else []
        raise InputError("\n".join([*faults[:20], *more, "Add the missing rows, or remove these."]))
    return whole


def _in_order(events: list[ScoredRow]) -> list[ScoredRow]:
    """Starts and stops pair up in order of time, however the table was sorted."""
    return sorted(events, key=lambda x: x.label.start_s) if any(x.edge for x in events) else events


def _moments(place: str, cell: str) -> tuple[float, ...]:
    try:
        return tuple(float(moment) for moment in cell.split())
    except ValueError:
        raise InputError(f"{place}: write events_s as seconds with spaces between them.") from None
