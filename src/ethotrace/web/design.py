"""The table of recordings, and each way of changing it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import pandas as pd
from fastapi import APIRouter
from pydantic import NonNegativeInt

from ethotrace.errors import InputError
from ethotrace.model import Strict
from ethotrace.model.names import simplify
from ethotrace.model.occasions import USUAL_PHASES
from ethotrace.study.columns import headers_by_name
from ethotrace.study.editing import edit_table, read_cells
from ethotrace.web.session import Current, Session
from ethotrace.web.undoing import undoable

router = APIRouter(prefix="/api")
_ANY_ASSAY = ("animal", "group", "exclude", "arena", "start_s", "end_s", "fps", "gaps_s")


@router.get("/design")
def design(session: Current) -> dict[str, Any]:
    """With the columns that could be added, and the values that some of them usually hold."""
    cells, study = read_cells(session.folder / "recordings.csv"), session.study
    known = (*_ANY_ASSAY, *study.assay.columns)
    return {
        "columns": list(cells),
        "rows": cells.to_numpy().tolist(),
        "offered": [name for name in known if name not in headers_by_name(cells)],
        "usual": {
            "arena": list(study.settings.arenas),
            "probe": ["yes", "no"],
            "phase": USUAL_PHASES,
        },
    }


class Row(Strict):
    """A row as the page has it."""

    number: NonNegativeInt
    recording: str


class Cell(Strict):
    row: Row
    column: str
    value: str


class Edit(Strict):
    columns: tuple[str, ...] = ()  # to add
    cells: tuple[Cell, ...] = ()
    copied: tuple[Row, ...] = ()
    removed: tuple[Row, ...] = ()
    blank_rows: NonNegativeInt = 0


@router.post("/design")
def edit_design(session: Current, edit: Edit) -> dict[str, str]:
    return undoable(session, lambda: change_table(session, lambda cells: _edited(cells, edit)))


def change_table(session: Session, change: Callable[[pd.DataFrame], pd.DataFrame]) -> None:
    edit_table(session.folder / "recordings.csv", change)


def column_of(cells: pd.DataFrame, name: str) -> str:
    """The header of a column, which is added to the table if it has none."""
    if not simplify(name):
        raise InputError("A column needs a name.")
    header = headers_by_name(cells).get(simplify(name), name.strip())
    cells[header] = cells.get(header, "")
    return header


def with_row(cells: pd.DataFrame, name: str, like: int | None, changed: Mapping[str, str]) -> pd.DataFrame:
    """The table with one more row, after the one that it is `like`. Its name gets a number if it is taken."""
    taken = set(cells[header := column_of(cells, "recording")])
    free = next(x for n in count(1) if (x := name + f" {n}" * (n > 1)) not in taken)
    row = {
        **(dict.fromkeys(cells, "") if like is None else cells.loc[like].to_dict()),
        **changed,
        header: free,
    }
    at = len(cells) if like is None else int(cells.index.get_indexer(pd.Index([like]))[0]) + 1
    return pd.concat([cells[:at], pd.DataFrame([row], [cells.index.max() + 1], dtype=object), cells[at:]])


def _edited(cells: pd.DataFrame, edit: Edit) -> pd.DataFrame:
    names = cells[column_of(cells, "recording")].tolist()
    rows, copied, removed = (
        _found(names, own) for own in ([x.row for x in edit.cells], edit.copied, edit.removed)
    )
    headers = {
        name: column_of(cells, name)
        for name in dict.fromkeys([*edit.columns, *(x.column for x in edit.cells)])
    }
    for row, cell in zip(rows, edit.cells, strict=True):
        cells.loc[row, headers[cell.column]] = cell.value.strip()
    _share_groups(
        cells, [row for row, x in zip(rows, edit.cells, strict=True) if _is_group(cells, headers[x.column])]
    )
    renamed = cells[column_of(cells, "recording")]
    if (renamed.ne(names) & (renamed.eq("") | renamed.duplicated(keep=False))).any():
        raise InputError("Each recording needs a name of its own.")
    for row in copied:
        cells = with_row(cells, f"{names[row]} copy", row, {})
    for _ in range(edit.blank_rows):
        cells = with_row(cells, "new recording", None, {})
    if len(set(removed)) == len(cells):
        raise InputError("A study needs at least one recording. Add another before you remove these.")
    return cells.drop(index=removed)


def _found(names: Sequence[str], rows: Sequence[Row]) -> list[int]:
    """Where the rows are now. The table may have been changed elsewhere."""
    places = {name: number for number, name in enumerate(names)}
    if lost := [row.recording for row in rows if row.recording not in places]:
        raise InputError(f"The recording {lost[0]} is no longer in the table. Reload the page.")
    return [
        x.number if names[x.number : x.number + 1] == [x.recording] else places[x.recording] for x in rows
    ]


def _is_group(cells: pd.DataFrame, header: str) -> bool:
    return headers_by_name(cells).get("group") == header


def _share_groups(cells: pd.DataFrame, rows: Sequence[int]) -> None:
    """A group that was given in these rows also goes to the animals' other rows, where they have none."""
    headers = headers_by_name(cells)
    if rows and "animal" in headers:
        animal, group = cells[headers["animal"]], headers["group"]
        given = {animal[row]: cells[group][row] for row in rows if animal[row]}
        cells[group] = cells[group].mask(cells[group] == "", animal.map(given).fillna(""))
