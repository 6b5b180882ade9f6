"""Writing a draft into a study folder, leaving what is there as it is."""

import os
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

import pandas as pd

from ethotrace.io.access import is_missing
from ethotrace.io.labels import label_table
from ethotrace.io.names import file_stems, find_parts
from ethotrace.io.tables import write_table
from ethotrace.model.names import listed, simplify
from ethotrace.study.columns import STANDARD_FACTORS, headers_by_name
from ethotrace.study.editing import edit_table, read_cells
from ethotrace.study.journal import Journal
from ethotrace.study.journal_file import JOURNAL
from ethotrace.study.starting.draft import Draft, Entry
from ethotrace.study.starting.matching import plain

_ALWAYS = ("recording", "file", "animal", "group")


def include_listed(folder: Path, draft: Draft) -> None:
    """Give the draft what recordings.csv has already, so that a sheet can be matched and checked against it."""
    table = read_cells(folder / "recordings.csv")
    names = {header: name for name, header in headers_by_name(table).items() if name in STANDARD_FACTORS}

    def place(source: Path, trial: str) -> tuple[Path, str]:
        return find_parts(source.parent, source.name)[0].resolve(), trial

    found = {place(entry.source, entry.cell("file_trial")): entry for entry in draft.entries}
    rows, replaced = [], set()
    for row in table.rename(columns=names).to_dict("records"):
        cells = {simplify(str(header)): cell for header, cell in row.items() if cell}
        source = (folder / cells.pop("file", "").replace("\\", "/")).absolute()
        replaced.add(key := place(source, cells.get("file_trial", "")))
        read = found[key].cells if key in found else {}
        design = {name: read[name] for name in STANDARD_FACTORS if name in read}
        rows.append(
            Entry(cells.pop("recording", ""), source, design | cells, listed=True, settled=set(cells))
        )
    draft.entries = [*rows, *(entry for key, entry in found.items() if key not in replaced)]


def add_entries(folder: Path, draft: Draft, columns: Iterable[str]) -> list[str]:
    """Add a row for each entry that recordings.csv lacks, and the draft's labels. Returns the new names.

    A row that it has only gets its empty cells filled.
    """
    path = folder / "recordings.csv"
    old = read_cells(path) if path.exists() else pd.DataFrame(columns=[*_ALWAYS, *columns])
    headers, rows = headers_by_name(old), []
    own = old.rename(columns=simplify).reindex(columns=["recording", "file", "file_trial"], fill_value="")
    recording_of: dict[tuple[Path, str], str] = {}  # by file and trial
    lost: dict[str, str] = {}  # the recording of each missing file, by its name
    for x in own.itertuples():
        parts = find_parts(folder, x.file)
        recording_of |= {(part.resolve(), x.file_trial): x.recording for part in parts}
        lost |= {parts[0].name: x.recording} if is_missing(parts[0]) else {}
    taken, added, moved, known = set(own["recording"]), [], [], {}
    stems = file_stems([entry.name for entry in draft.entries])
    for entry in draft.entries:
        file = f"tracks/{stems[entry.name]}.csv" if entry.rewritten else _written(entry.source, folder)
        cells = {
            key: value for key, value in entry.cells.items() if not (entry.rewritten and key == "file_trial")
        }
        place = find_parts(folder, file)[0].resolve(), cells.get("file_trial", "")
        if name := entry.name if entry.listed else recording_of.get(place):
            known[name] = {
                x: cell for x, cell in cells.items() if simplify(x) in {*STANDARD_FACTORS, *entry.settled}
            }
            continue
        if Path(file).name in lost:
            moved.append(file)
            continue
        if entry.rewritten and entry.track and not (folder / file).exists():
            track = entry.track
            write_table(
                folder / file,
                pd.DataFrame({"time_s": track.time_s, "x": track.xy[:, 0], "y": track.xy[:, 1]}),
            )
        added.append(_free_name(entry, taken))
        cells |= {"recording": added[-1], "file": file}
        rows.append({headers.setdefault(simplify(key), key): value for key, value in cells.items()})
    if differing := _differing(old, known):
        draft.notes.append(
            f"recordings.csv keeps its own values where the files say otherwise: {listed(differing, 3)}."
        )
    if filled := int((_filled(old, known) != "").sum().sum() - (old != "").sum().sum()):
        draft.notes.append(f"Filled in {filled:,} empty cells of recordings.csv.")
    if added or filled:
        new = pd.DataFrame(rows, columns=list(dict.fromkeys([*old, *headers.values()])), dtype=object)
        edit_table(
            path,
            lambda now: _filled(pd.concat([now, new], ignore_index=True).astype(object).fillna(""), known),
        )
    if moved:
        draft.problems.append(
            f"Not added: {listed(moved, 1)}. "
            f"Recording {lost[Path(moved[0]).name]} lacks a file of that name. "
            "If the files were moved, correct the `file` column of recordings.csv, which keeps "
            "the labels. If these are others, bring the old ones back or remove their rows first."
        )
    for name, labels in draft.labels.items():
        Journal(folder / JOURNAL).add_file(name, labels)
    for name, labels in draft.spare_labels.items():
        if not (folder / name).exists():
            write_table(folder / name, label_table(labels))
        draft.notes.append(
            f"Labels of whole trials were not imported. They are in {folder / name}, should you want them."
        )
    return added


def _differing(table: pd.DataFrame, known: Mapping[str, Mapping[str, str]]) -> list[str]:
    headers = headers_by_name(table)
    return [
        f"`{key}` of {name} ({cell}, not {other})"
        for key in STANDARD_FACTORS
        if key in headers
        for name, cell in zip(table[headers["recording"]], table[headers[key]], strict=True)
        if cell and (other := known.get(name, {}).get(key)) and plain(other) != plain(cell)
    ]


def _filled(table: pd.DataFrame, known: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    """The table with the design that is `known` of each recording, wherever its cell is empty."""
    table, headers = table.copy(), headers_by_name(table)
    for key in dict.fromkeys(key for cells in known.values() for key in cells):
        values = [known.get(name, {}).get(key, "") for name in table[headers["recording"]]]
        if any(values):
            header = headers.setdefault(simplify(key), key)
            column = table.get(header, pd.Series("", table.index))
            table[header] = column.where(column != "", values)
    return table


def _written(source: Path, folder: Path) -> str:
    """Relative if the file is in or beside the study, so that the two can move together."""
    source, folder = source.parent.resolve() / source.name, folder.resolve()
    return Path(
        os.path.relpath(source, folder) if source.is_relative_to(folder.parent) else source
    ).as_posix()


def _free_name(entry: Entry, taken: set[str]) -> str:
    choices = [entry.name, f"{entry.source.parent.name}-{entry.name}"]
    name = next((x for x in choices if x not in taken), None) or next(
        x for n in count(2) if (x := f"{entry.name}-{n}") not in taken
    )
    taken.add(name)
    return name
