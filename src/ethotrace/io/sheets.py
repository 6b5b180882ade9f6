"""Any text table or workbook as rows of text, however it was saved."""

import csv
import datetime
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from ethotrace.errors import InputError
from ethotrace.io.access import read_bytes
from ethotrace.io.extent import refuse_stray_cells
from ethotrace.model.names import simplify

LARGEST_BYTES = 1_000_000_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
_DELIMITERS = "\t;,| "
_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,:eE+-]*")
_HEADER_WITHIN = 5000  # rows


@dataclass(frozen=True)
class Sheet:
    source: str  # the file, and the sheet if there are several, for messages
    rows: list[list[str]]  # row i is line i + 1; cells have no outer spaces
    delimiter: str = ""  # none in a workbook
    name: str = ""  # of a workbook's sheet

    @cached_property
    def headings(self) -> list[tuple[int, list[str]]]:
        """The rows above the numbers, any of which may be a header: each one's index and simplified cells."""
        headings, numeric = [], 0
        for row, cells in enumerate(self.rows[:_HEADER_WITHIN]):
            numbers = sum(bool(_NUMERIC.fullmatch(cell)) for cell in cells)
            if (numbers > 1 and 4 * numbers > sum(map(bool, cells))) or (
                numbers and _NUMERIC.fullmatch(cells[0])
            ):
                numeric += 1
                if numeric == 10:
                    break
            elif any(cells):
                headings.append((row, [simplify(cell) for cell in cells]))
                numeric = 0
        return headings


def read_text(path: Path) -> str:
    return _decode(path, _read_bytes(path))


def read_sheets(path: Path) -> list[Sheet]:
    """The sheets of a workbook, or the one sheet of a text file. The content decides, not the name."""
    content = _read_bytes(path)
    if content.startswith(_WORKBOOKS):
        return _workbook(path, content)
    text = _decode(path, content)
    try:
        delimiter = max(_DELIMITERS, key=lambda delimiter: _regular_rows(text, delimiter))
        rows = [[cell.strip() for cell in row] if any(row) else [] for row in _split(text, delimiter)]
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as a table ({error}). Look for a stray quote.") from None
    return [Sheet(str(path), rows, delimiter)]


def _read_bytes(path: Path) -> bytes:
    read_bytes(path, 0)  # says why, if it cannot be opened
    _limit(path, path.stat().st_size)
    content = read_bytes(path)
    if not content.strip():
        raise InputError(f"{path} is empty. Save or export it again.")
    return content


def _limit(path: Path, size: int) -> None:
    if size > LARGEST_BYTES:
        raise InputError(f"{path} holds {size / 1e9:.1f} GB, and a table may hold 1 GB at most. Split it.")


def _decode(path: Path, content: bytes) -> str:
    match = charset_normalizer.from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"], threshold=1, enable_fallback=False
    ).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{path} is not a text file or a workbook. Save it as CSV (UTF-8) or xlsx.")
    return unicodedata.normalize("NFC", str(match))


def _split(text: str, delimiter: str) -> "csv.Reader":  # type: ignore[name-defined]
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _regular_rows(text: str, delimiter: str) -> float:
    """How many of the first rows this delimiter cuts into the same number of cells, or nearly so."""
    if delimiter not in (head := text[:100_000]):
        return 0
    widths = Counter(len(row) for row in islice(_split(head, delimiter), 300) if len(row) > 1)
    score = max(widths.values(), default=0) + widths.total()
    return score / 3 if delimiter == " " else score  # spaces also fall inside cells


def _workbook(path: Path, content: bytes) -> list[Sheet]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _limit(path, sum(member.file_size for member in archive.infolist()))
                refuse_stray_cells(path, archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return [
            Sheet(
                f"{path}, sheet {name}" if len(book.sheet_names) > 1 else str(path),
                _rows(book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)),
                name=name,
            )
            for name in book.sheet_names
        ]
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        RuntimeError,
        ValueError,
        EOFError,
        ParseError,
    ) as error:
        raise InputError(f"{path} is not a workbook that can be read ({error}). Save it again.") from None


def _rows(values: Sequence[Sequence[object]]) -> list[list[str]]:
    """The cells as text, without the empty columns that a stray space leaves on the right."""
    rows = [[] if row.count("") == len(row) else list(map(_cell, row)) for row in values]
    width = 0
    for row in rows:
        if any(row[width:]):
            width = max(column for column, cell in enumerate(row, 1) if cell)
    for row in rows:
        del row[width:]
    return rows


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.timedelta):
        return f"0:00:{value.total_seconds():09.6f}"
    return unicodedata.normalize("NFC", str(value).strip())
