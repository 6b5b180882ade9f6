"""Any table of time, x and y. It may hold several trials or animals, one under the other."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks.clock import counts_frames
from ethotrace.io.tracks.columns import LENGTHS, SECONDS, Samples, pairs, pick_pair
from ethotrace.io.tracks.deeplabcut import PCUTOFF
from ethotrace.io.tracks.export import Export, ReadOptions, Trial, choose
from ethotrace.io.tracks.facts import facts_of
from ethotrace.model import Array
from ethotrace.model.names import simplify

_WORDS = (
    "time t timestamp time_stamp recording_time elapsed_time elapsed zeit temps tiempo tempo tijd".split()
)
_TIMES = [  # the surest first
    *(name for word in _WORDS for unit in SECONDS for name in (f"{word}_{unit}", f"{word}_in_{unit}")),
    *_WORDS,
    *"time_h_mm_ss time_hh_mm_ss seconds sec milliseconds ms".split(),
    *"frame frames frame_number frame_no frame_idx frame_index time_frames".split(),
]
_RANKS = {name: rank for rank, name in enumerate(_TIMES)}
_INDIVIDUALS = ("individual", "animal", "animal_id", "subject", "track", "track_id")


def time_among(names: Sequence[str]) -> str | None:
    return min((name for name in names if name in _RANKS), key=_RANKS.__getitem__, default=None)


def find(sheet: Sheet) -> list[Trial]:
    for row, names in sheet.headings:
        if (time := time_among(names)) and pairs(names):
            return trials_of(Samples.below(sheet, row), "plain table", time)
    return []


def find_named(path: Path, sheets: Sequence[Sheet], columns: Sequence[str]) -> list[Trial]:
    """The trials under the columns that the user named, or numbered from 1."""
    wanted = [simplify(column) for column in columns]
    if len(set(wanted)) < 3:
        raise InputError(f"{path}: `columns` (--columns) must be three different ones: time, x and y.")
    trials = []
    for sheet in sheets:
        row = next((row for row, names in sheet.headings if set(wanted) <= set(names)), None)
        if row is not None:
            trials += trials_of(Samples.below(sheet, row), "plain table", wanted[0], wanted[1:])
        elif all(column.isdecimal() for column in wanted):
            trials += _numbered(sheet, [int(column) - 1 for column in wanted])
    if not trials:
        raise no_header(path, sheets, ", ".join(columns))
    return trials


def no_header(path: Path, sheets: Sequence[Sheet], wanted: str) -> InputError:
    rows = [sheet.rows[row] for sheet in sheets for row, _ in sheet.headings]
    widest = max(rows or [row for sheet in sheets for row in sheet.rows[:1]], key=len, default=[])
    return InputError(
        f"{path} is no tracker's export that ethotrace knows, and has no header with the columns {wanted}. "
        f"It has {', '.join(widest)[:200]!r}. Give the names or numbers of time, x and y with `columns` "
        "(--columns)."
    )


def trials_of(samples: Samples, format: str, time: str, pair: Sequence[str] = ()) -> list[Trial]:
    read = partial(_read, format, time, pair)
    if len(_values(samples, "trial")) < 2:
        return [Trial(partial(read, samples), samples.table.sheet.name)]
    return [Trial(partial(read, own), f"trial {name}") for name, own in _split(samples, "trial").items()]


def _read(format: str, time: str, pair: Sequence[str], samples: Samples, options: ReadOptions) -> Export:
    for column in _INDIVIDUALS:
        if len(names := _values(samples, column)) > 1:
            samples = _split(samples, column)[choose(samples.source, "individual", options.individual, names)]
    pair = pair or pick_pair(samples.source, pairs(samples.table.names), options.point)
    time = time if options.columns else _true_clock(samples, time, options)
    lost, points = _doubtful(samples, pair[0], options), _pose_in(samples, pair, options)
    export = samples.export(format, samples.seconds(time, options), pair, lost, points)
    if samples.reads_as_frames(time, options):
        note = f"`{time}` goes up in ones, so it was read as frames. Name it `time_s` if it is seconds."
        export = replace(export, notes=[*export.notes, f"{samples.source}: {note}"])
    stated = {name: _values(samples, name) for name in ("animal", "animal_id", "group", "day", "trial")}
    facts = facts_of((name, x[0]) for name, x in stated.items() if len(x) == 1)
    return replace(export, facts=facts, bare_time=samples.has_no_unit(time, options))


def _pose_in(samples: Samples, followed: Sequence[str], options: ReadOptions) -> dict[str, Array] | None:
    """Every point, if the table has more than a centre, a nose and a tail, and so is a pose file made flat."""
    units = samples.units_of(followed)
    every = {
        name: pair for name, pair in pairs(samples.table.names).items() if samples.units_of(pair) == units
    }
    if len(every) <= 3:
        return None
    every = {
        name: pair for name, pair in every.items() if pair != ("x", "y")
    }  # which is no part, but their centre
    points = {name: samples.table.numbers_or_nan(pair) for name, pair in every.items()}
    for name, pair in every.items():
        if (lost := _doubtful(samples, pair[0], options)) is not None:
            points[name][lost] = np.nan
    return points


def _true_clock(samples: Samples, time: str, options: ReadOptions) -> str:
    """The column of time, unless it only numbers the rows and another has real times."""
    other = time_among([name for name in samples.table.names if name != time and "frame" not in name])
    if other and samples.has_no_unit(time, options) and counts_frames(samples.table.seconds(time)):
        return other
    return time


def _doubtful(samples: Samples, x_column: str, options: ReadOptions) -> Array | None:
    """The rows that a network doubted, in a pose file that was flattened into `nose_x` and `nose_likelihood`."""
    column = re.sub(r"(^|(?<=_))x$", "likelihood", x_column)
    if column == x_column or column not in samples.table:
        return None
    return samples.table.numbers(column) < (PCUTOFF if options.likelihood is None else options.likelihood)


def _values(samples: Samples, column: str) -> list[str]:
    return list(filter(None, dict.fromkeys(samples.table.text(column)))) if column in samples.table else []


def _split(samples: Samples, column: str) -> dict[str, Samples]:
    if "" in (cells := samples.table.text(column)):
        raise InputError(f"{samples.table.place(cells.index(''))}: `{column}` is empty. Fill in every row.")
    return samples.split(column)


def _numbered(sheet: Sheet, columns: list[int]) -> list[Trial]:
    width = max(map(len, sheet.rows), default=0)
    if not all(0 <= column < width for column in columns):
        return []
    times = ("".join(cells[columns[0] : columns[0] + 1]) for cells in sheet.rows)
    first = next((row for row, cell in enumerate(times) if re.match(r"[-+]?[.,]?\d", cell)), 0)
    above = [(row, names) for row, names in sheet.headings if row < first]
    if len(above) > 1 and any(name in LENGTHS for name in above[-1][1]):
        above.pop()  # a row of units
    row, names = above[-1] if above else (-1, [])
    chosen = [names[column] for column in columns if column < len(names)]
    if len(set(chosen)) == 3 and all(names.count(name) == 1 for name in chosen):
        return trials_of(Samples.below(sheet, row), "plain table", chosen[0], chosen[1:])
    header = [f"column {number + 1}" for number in range(width)]
    time, *pair = (simplify(header[column]) for column in columns)
    return trials_of(Samples.below(sheet, row, header), "plain table", time, pair)
