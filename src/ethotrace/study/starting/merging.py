"""Merging a lab's own sheet into a draft."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ethotrace.io.tables import Table
from ethotrace.model.names import listed, plural, simplify
from ethotrace.study.columns import adopt
from ethotrace.study.starting.draft import GROUP_WORDS, Draft, Entry
from ethotrace.study.starting.matching import Finder, plain

_MOST_NAMED = 8
Row = dict[str, str]


def merge_sheets(draft: Draft, declared: Sequence[str], arenas: Collection[str]) -> None:
    """A sheet overrules file names and headers, but neither another sheet nor what recordings.csv has."""
    matched = set[int]()
    # Sheets of files come first, since they may say which animal is which.
    for sheet in sorted(draft.sheets, key=lambda sheet: not sheet.file_column):
        table, queries = adopt(sheet.table, declared)
        draft.problems += queries
        rows = _rows(draft, table, sheet.file_column, arenas)
        rows_of = _match(draft, table, sheet.file_column, rows)
        _fill(draft, table, {number: [rows[n] for n in own] for number, own in rows_of.items()})
        matched |= rows_of.keys()
    if draft.sheets and (left := [x.name for n, x in enumerate(draft.entries) if n not in matched]):
        sources = " or ".join(sheet.table.sheet.source for sheet in draft.sheets)
        draft.notes.append(f"No row of {sources} is about {listed(left, _MOST_NAMED)}.")


def _rows(draft: Draft, table: Table, file_column: str, arenas: Collection[str]) -> list[Row]:
    """The cells that go into recordings.csv, under the headers that they get there."""
    headers = {
        name: header
        for name, header in zip(table.names, table.header, strict=True)
        if name not in (file_column, "file", "recording")
    }
    columns = {name: table.text(name) for name in headers}
    headers |= {name: name for name in ("animal", "group", "day", "trial") if name in headers}
    group = table.first_of(*GROUP_WORDS)
    if group and group != "group" and not any(x.cell("group") for x in draft.entries):
        draft.notes.append(f"The column {headers[group]} became `group`.")
        headers[group] = "group"
    # A lab means other things by these words: a box's number, and a genetic background.
    if "arena" in headers and not set(columns["arena"]) <= {"", *arenas}:
        headers["arena"] += " noted"
    if "background" in headers and not any(Path(cell).suffix[1:].isalpha() for cell in columns["background"]):
        headers["background"] += " noted"
    for name in ("start_s", "end_s", "fps"):
        if name in table:  # the sheet's decimal mark is known only here
            columns[name] = ["" if np.isnan(x) else f"{x:.12g}" for x in table.seconds(name)]
    return [{headers[name]: cells[n] for name, cells in columns.items()} for n in range(len(table.rows))]


def _match(draft: Draft, table: Table, file_column: str, rows: Sequence[Row]) -> dict[int, list[int]]:
    """The rows that are about each entry."""
    finder, rows_of, strays, unclear = Finder(draft.entries), defaultdict(list), [], []
    for row, (file, cells) in enumerate(zip(table.text(file_column), rows, strict=True)):
        found = finder.by_file(file, cells) if file else [] if file_column else finder.by_animal(cells)
        named = f"{file or cells.get('animal') or 'no name'} (line {table.lines[row]})"
        if not found:
            strays.append(named)
        elif file and len(found) > 1:
            unclear.append(named)
        else:
            for number in found:
                rows_of[number].append(row)
    if strays:
        draft.notes.append(f"{table.sheet.source}: no recording matches {listed(strays, _MOST_NAMED)}.")
    if unclear:
        draft.problems.append(
            f"{table.sheet.source}: several recordings match {listed(unclear, _MOST_NAMED)}, so such rows were not "
            "used. Add the folder to each name or, for a file of several trials, a column `file_trial`."
        )
    return rows_of


def _fill(draft: Draft, table: Table, rows_of: Mapping[int, Sequence[Row]]) -> None:
    disputed, refused, overruled = list[str](), list[str](), list[str]()
    for number, rows in rows_of.items():
        entry = draft.entries[number]
        for header in rows[0]:
            values = {_comparable(header, row[header]): row[header] for row in rows if row[header]}
            old, name = entry.cell(header), simplify(header)
            if len(values) > 1:
                disputed.append(f"`{header}` of {entry.name} ({' or '.join(values.values())})")
            elif values and _comparable(header, old) in values:
                entry.settled.add(name)
            elif values:
                (new,) = values.values()
                if old:
                    change = f"`{header}` of {entry.name} ({new}, not {old})"
                    (refused if name in entry.settled else overruled).append(change)
                if not old or name not in entry.settled:
                    entry.set_cell(header, new)
                    entry.settled.add(name)
        _take_window(entry)
    source = table.sheet.source
    draft.notes += [f"Took the design of {plural(len(rows_of), 'recording')} from {source}."] * bool(rows_of)
    if overruled:
        draft.notes.append(f"{source} overruled the files' names or headers on {listed(overruled, 3)}.")
    if disputed:
        draft.problems.append(
            f"{source} has rows that disagree on {listed(disputed, 3)}, so those cells were not taken. Correct "
            "the sheet, or name each row's file in it, and run this again."
        )
    if refused:
        draft.problems.append(
            f"{source} disagrees with recordings.csv or another sheet on {listed(refused, 3)}. The earlier "
            "values were kept. Correct whichever is wrong."
        )


def _comparable(header: str, cell: str) -> str:
    return plain(cell) if header in ("animal", "day", "trial") else cell.casefold()


def _take_window(entry: Entry) -> None:
    start, end = entry.cell("start_s"), entry.cell("end_s")
    with suppress(ValueError):  # a cell of recordings.csv may be h:mm:ss, and its row needs no proposals
        entry.window_s = (float(start) if start else None, float(end) if end else None)
