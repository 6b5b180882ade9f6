"""Tables with named columns: the one reader that every format uses, and the one writer."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.io.atomic import replacing
from ethotrace.io.numbers import MISSING, decimal_marks, parse_moment, parse_number, parse_seconds
from ethotrace.io.sheets import Sheet, read_sheets
from ethotrace.model import Array
from ethotrace.model.names import simplify

Spellings = Mapping[str, Sequence[str]]
"""Our name for each column, and the other names that mean the same."""

_FORMULA = r"(?='*[=+\-@\t\r])"  # how text starts that a spreadsheet would run
_HEADER_WITHIN = 1000  # rows
_MARK_WITHIN = 1000  # filled cells, which are plenty to show a column's decimal mark


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    header: list[str]  # as written
    names: list[str]  # simplified, and ours where a spelling is known
    rows: list[list[str]]  # none is blank, and each is as long as the header
    lines: list[int]

    @classmethod
    def below(
        cls, sheet: Sheet, header_row: int, spellings: Spellings, header: list[str] | None = None
    ) -> "Table":
        """The table under a row, which names the columns unless `header` does."""
        header = header or sheet.rows[header_row]
        width = len(header)
        rows, lines = [], []
        for line, row in enumerate(sheet.rows[header_row + 1 :], header_row + 2):
            if not any(row) or row == header or (row[0].startswith("#") and not any(row[1:])):
                continue
            if any(row[width:]):
                raise InputError(
                    f"{sheet.source}, line {line}: {len(row)} cells under a header of {width}. "
                    "If numbers have decimal commas, save the file with semicolons or as xlsx."
                )
            rows.append(row if len(row) == width else (row + [""] * width)[:width])
            lines.append(line)
        return cls(sheet, header, _names(header, spellings), rows, lines)

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def first_of(self, *names: str) -> str:
        """The first of these columns that the table has, or nothing."""
        return next((name for name in names if name in self), "")

    def only(self, kept: Sequence[bool]) -> "Table":
        return self.taking(list(compress(range(len(kept)), kept)))

    def taking(self, rows: Sequence[int]) -> "Table":
        return replace(self, rows=[self.rows[n] for n in rows], lines=[self.lines[n] for n in rows])

    def place(self, row: int) -> str:
        return f"{self.sheet.source}, line {self.lines[row]}"

    def text(self, name: str) -> list[str]:
        """A column's cells, all empty if the table has no such column."""
        if name not in self.names:
            return [""] * len(self.rows)
        return [re.sub(f"^'{_FORMULA}", "", x) if x[:1] == "'" else x for x in self._cells(name)]

    def numbers(self, name: str) -> Array:
        return self._parse(name, parse_number)

    def numbers_or_nan(self, names: Sequence[str]) -> Array:
        """Columns (rows, names) that must not refuse their file: whatever cannot be read as a number is NaN."""
        if self.sheet.delimiter == "," and all(self.names.count(name) == 1 for name in names):
            columns = [self.names.index(name) for name in names]
            with suppress(ValueError):  # row by row is twice as fast, but needs plain numbers throughout
                cells = [row[column] or "nan" for row in self.rows for column in columns]
                return _finite(cells).reshape(len(self.rows), len(names))
        return np.array([self._column_or_nan(name) for name in names]).reshape(len(names), len(self.rows)).T

    def _column_or_nan(self, name: str) -> Array:
        values = np.full(len(self.rows), np.nan)
        if self.names.count(name) != 1:
            return values
        column = self.names.index(name)
        cells = ["nan" if (cell := row[column]) in MISSING else cell for row in self.rows]
        decimal = self._decimal(list(islice((cell for cell in cells if cell != "nan"), _MARK_WITHIN)))
        with suppress(ValueError):  # the slow way below copes with any cell
            if decimal == ".":
                return _finite(cells)
            if decimal == "," and "." not in "".join(cells):
                return _finite([cell.replace(",", ".") for cell in cells])
        for row, cell in enumerate(cells):
            with suppress(ValueError):
                values[row] = parse_number(cell, decimal)
        return values

    def seconds(self, name: str) -> Array:
        return self._parse(name, parse_seconds)

    def elapsed(self, name: str) -> Array:
        """Seconds since the first of a column's ISO dates and times."""
        moments = self._parse(name, parse_moment)
        return (moments - next(iter(moments[np.isfinite(moments)]), 0)).round(6)

    def _cells(self, name: str) -> list[str]:
        if name not in self.names:
            raise InputError(f"{self.sheet.source} has no column for `{name}`. Export it with that column.")
        if self.names.count(name) > 1:
            raise InputError(f"{self.sheet.source} has more than one column for `{name}`. Keep one.")
        column = self.names.index(name)
        return [row[column] for row in self.rows]

    def _parse(self, name: str, parse: Callable[[str, str | None], float]) -> Array:
        cells = self._cells(name)
        joined = "".join(cells)
        if re.fullmatch(r"[\d.+-]*", joined) and (self.sheet.delimiter in ("", ",") or "." not in joined):
            try:
                return np.array([cell or "nan" for cell in cells], dtype=float)
            except ValueError:
                pass  # the slow way below names the cell
        decimal = self._decimal(cells)
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                values[row] = parse(cell, decimal)
            except ValueError as error:
                raise InputError(f"{self.place(row)}: {name} {cell!r} {error}.") from None
        return values

    def _decimal(self, cells: list[str]) -> str | None:
        """The decimal mark, from the column, or else from the whole table, or else from the delimiter."""
        marks = decimal_marks(cells) or self._marks
        if len(marks) == 1:
            return next(iter(marks))
        if not any("," in cell for cell in cells):
            return "."
        return "," if self.sheet.delimiter == ";" and not marks else None

    @cached_property
    def _marks(self) -> set[str]:
        return decimal_marks(chain.from_iterable(self.rows[:5000]))


def _finite(cells: list[str]) -> Array:
    values = np.array(cells, dtype=float)
    return np.where(np.isfinite(values), values, np.nan)


def _names(header: list[str], spellings: Spellings) -> list[str]:
    names = [simplify(cell) for cell in header]
    ours = {other: name for name, others in spellings.items() if name not in names for other in others}
    return [ours.get(name, name) for name in names]


def find_tables(sheets: Iterable[Sheet], required: Iterable[str], spellings: Spellings) -> list[Table]:
    """In each sheet, the table under the first row that names all the `required` columns."""
    tables = []
    for sheet in sheets:
        for row, cells in enumerate(sheet.rows[:_HEADER_WITHIN]):
            if set(required) <= set(_names(cells, spellings)):
                tables.append(Table.below(sheet, row, spellings))
                break
    return tables


def read_table(path: Path, required: Sequence[str], spellings: Spellings | None = None) -> Table:
    """The one table in a file that has the `required` columns, under any title rows."""
    return one_table(path, read_sheets(path), required, spellings or {})


def one_table(path: Path, sheets: Sequence[Sheet], required: Sequence[str], spellings: Spellings) -> Table:
    tables = find_tables(sheets, required, spellings)
    if len(tables) > 1:
        raise InputError(f"{path} has {len(tables)} sheets with these columns. Save the one that you mean.")
    if not tables:
        first = next((row for sheet in sheets for row in sheet.rows if any(row)), [])
        raise InputError(
            f"{path} has no header with the columns {', '.join(required)}. "
            f"It starts with {', '.join(first)[:80]!r}. In the row above the data, give the columns those names."
        )
    return tables[0]


def table_of(frame: pd.DataFrame, source: str) -> Table:
    """A data frame as the table that it would be if it were saved."""
    cells = frame.convert_dtypes().astype("string").fillna("").to_numpy().tolist()
    rows = [[str(cell).strip() for cell in row] for row in (frame.columns, *cells)]
    return Table.below(Sheet(source, rows), 0, {})


def read_frame(path: Path, text_columns: Iterable[str]) -> pd.DataFrame:
    """A table that `write_table` wrote. The `text_columns` stay text, so `026` stays `026`."""
    named = set(text_columns)
    texts = [name for name in pd.read_csv(path, nrows=0) if simplify(name) in named]
    frame = pd.read_csv(path, dtype=dict.fromkeys(texts, object), keep_default_na=False, na_values=[""])
    return frame.assign(**{name: frame[name].replace(f"^'{_FORMULA}", "", regex=True) for name in texts})


def write_table(path: Path, pieces: pd.DataFrame | Iterable[pd.DataFrame]) -> None:
    """Write UTF-8 CSV, whole or piece by piece. Text that a spreadsheet would run gets an apostrophe."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for number, piece in enumerate([pieces] if isinstance(pieces, pd.DataFrame) else pieces):
            safe = piece.rename(columns=_as_text)
            for name in safe.select_dtypes(exclude=["number", "bool"]):
                safe[name] = safe[name].astype(object).map(_as_text)
            safe.to_csv(file, index=False, header=number == 0, lineterminator="\n", float_format="%.12g")


def _as_text(value: object) -> object:
    return re.sub(f"^{_FORMULA}", "'", value) if isinstance(value, str) else value
