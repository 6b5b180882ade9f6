"""Reading a lab's own sheet of files, animals and groups."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.sheets import Sheet, read_sheets
from ethotrace.io.tables import Table
from ethotrace.io.tracks import SUFFIXES
from ethotrace.model.names import simplify
from ethotrace.study.columns import meaning_of

_FILES = (
    "file filename file_name file_path filepath path video video_file video_name track track_file trackfile "
    "data_file export datei fichier archivo recording"
).split()
_OF_SCORES = {"label", "behavior", "behaviour"}  # a table with one of these holds labels
_LARGEST_BYTES = 5e6
_HEADER_WITHIN = 30  # rows


@dataclass(frozen=True)
class LabSheet:
    table: Table
    file_column: str  # or nothing, if its rows are animals


def read_lab_sheets(path: Path) -> list[LabSheet]:
    """Each table of a file that has a column of files or of animals, and says something about them."""
    with suppress(InputError, OSError):  # reading it as a track says why
        if path.suffix.lower() in SUFFIXES and path.stat().st_size <= _LARGEST_BYTES:
            return [found for sheet in read_sheets(path) if (found := _lab_sheet(sheet))]
    return []


def _lab_sheet(sheet: Sheet) -> LabSheet | None:
    for row, cells in enumerate(sheet.rows[:_HEADER_WITHIN]):
        names = [simplify(cell) for cell in cells if cell]
        file_column = next((name for name in _FILES if name in names), "")
        animals = [x for x in cells if (meaning := meaning_of(x)) and meaning.name == "animal"]
        if len(names) < 2 or not (file_column or animals):
            continue
        # In a tracker's header, `Animal` is followed by its value; and its table has positions.
        if _OF_SCORES & {*names} or any(name[:1].isdecimal() for name in names[:2]) or _has_samples(sheet):
            return None
        table = Table.below(sheet, row, {})
        if not file_column and list(map(simplify, animals)) == ["id"]:
            header = ["animal" if x in animals else x for x in table.header]
            table = replace(table, header=header, names=[simplify(x) for x in header])
        return LabSheet(table, file_column) if table.rows else None
    return None


def _has_samples(sheet: Sheet) -> bool:
    words = [{word for name in names for word in name.split("_")} for _, names in sheet.headings]
    return any({"x", "y"} <= own for own in words)
