"""Refusing a workbook whose stray cells would fill the memory.

A sheet is loaded as a full rectangle out to its furthest cell, and the loader ends the process if that does not
fit. The size that a sheet states for itself may be missing or wrong, so the cells themselves are counted.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from ethotrace.errors import InputError

MOST_EMPTY_CELLS = 10_000_000  # they take about 400 MB to load
_BLOCK_BYTES = 4_000_000
# A cell that only has a format closes its own tag, and is not loaded.
_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^>]*?\s)?r=["']([A-Z]+)(\d+)["'][^>]*(?<!/)>""")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class _Extent:
    rows: int = 0
    columns: int = 0
    filled: int = 0


def refuse_stray_cells(path: Path, archive: zipfile.ZipFile) -> None:
    for name in archive.namelist():
        if name.endswith(".xml"):
            with archive.open(name) as member:
                extents = list(_ods_extents(member)) if name == "content.xml" else [_xlsx_extent(member)]
            for extent in extents:
                if extent.rows * extent.columns - extent.filled > MOST_EMPTY_CELLS:
                    raise InputError(
                        f"{path} has a sheet that reaches to cell {_letters(extent.columns)}{extent.rows}, and "
                        f"may have {MOST_EMPTY_CELLS:,} empty cells at most. Delete the stray rows and columns "
                        "(Ctrl+End goes to the last), or copy the table into a new workbook."
                    )


def _xlsx_extent(member: IO[bytes]) -> _Extent:
    extent, rest = _Extent(), b""
    while block := member.read(_BLOCK_BYTES):
        whole, mark, rest = (rest + block).rpartition(b">")
        if cells := _XLSX_CELL.findall(whole + mark):
            extent.rows = max(extent.rows, max(int(row) for _, row in cells))
            extent.columns = max(extent.columns, *map(_number, {letters for letters, _ in cells}))
            extent.filled += len(cells)
    return extent


def _ods_extents(member: IO[bytes]) -> Iterator[_Extent]:
    """OpenDocument gives no addresses, but says how often each row and cell is repeated."""
    extent, row = _Extent(), 0
    for _, element in ElementTree.iterparse(member):
        if element.tag == f"{_ODS}table-row":
            row, column = row + int(element.get(f"{_ODS}number-rows-repeated", 1)), 0
            for cell in element:
                column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
                if len(cell) or any(key.endswith("}value-type") for key in cell.attrib):
                    extent = _Extent(row, max(extent.columns, column), extent.filled + 1)
            element.clear()
        elif element.tag == f"{_ODS}table":
            yield extent
            extent, row = _Extent(), 0


def _number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number > 0 else ""
