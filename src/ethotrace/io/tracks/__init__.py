"""Any tracker's export as a track. The content of a file decides its format, never its name.

A reader is a module with `find`, which lists the trials in a file, or none if the format is not its own.
"""

from functools import lru_cache
from pathlib import Path

from ethotrace.io.atomic import edition_of
from ethotrace.io.sheets import read_sheets
from ethotrace.io.tracks import (
    actimetrics,
    anymaze,
    bonsai,
    deeplabcut,
    ethovision3,
    ethovision_xt,
    eztrack,
    hdf5,
    plain,
    sleap,
    tracker,
)
from ethotrace.io.tracks.export import Export, ReadOptions, Trial, read_chosen
from ethotrace.model import Track

__all__ = ["SUFFIXES", "Export", "ReadOptions", "count_trials", "read_export", "read_track"]

# Of the files in a folder, `init` tries only these.
SUFFIXES = frozenset(
    {".csv", ".dat", ".h5", ".hdf5", ".ods", ".slp", ".tab", ".tsv", ".txt", ".xls", ".xlsx"}
)
# The first reader that recognises a table gets it, so the most general comes last.
_TABLES = (
    tracker,
    deeplabcut,
    sleap,
    ethovision_xt,
    ethovision3,
    eztrack,
    bonsai,
    actimetrics,
    anymaze,
    plain,
)
_USUAL = ReadOptions()


def read_export(path: Path, options: ReadOptions = _USUAL) -> Export:
    """One track of a file, in the file's own units, with what the file says about it."""
    if hdf5.is_hdf5(path):
        from ethotrace.io.tracks import hdf5_exports  # h5py is slow to import

        return hdf5.guarded(hdf5_exports.read, path, options)
    return read_chosen(str(path), _trials(path, options), options)


def read_track(path: Path, options: ReadOptions = _USUAL) -> Track:
    """A track in the file's own units. A sample with no position is kept, as lost."""
    return read_export(path, options).track


def count_trials(path: Path) -> int:
    if hdf5.is_hdf5(path):
        from ethotrace.io.tracks import hdf5_exports

        return hdf5.guarded(hdf5_exports.count, path)
    return len(_trials(path, _USUAL))


def _trials(path: Path, options: ReadOptions) -> list[Trial]:
    large = path.stat().st_size > 100_000
    return (
        _remembered(path, path.resolve(), edition_of(path), options.columns)
        if large
        else _in_tables(path, options.columns)
    )


@lru_cache(maxsize=1)
def _remembered(
    path: Path, resolved: Path, edition: object, columns: tuple[str, str, str] | None
) -> list[Trial]:
    """A file of many trials is asked for each in turn, and is parsed only once."""
    return _in_tables(path, columns)


def _in_tables(path: Path, columns: tuple[str, str, str] | None) -> list[Trial]:
    sheets = read_sheets(path)
    if columns:
        return plain.find_named(path, sheets, columns)
    for reader in _TABLES:
        if trials := [trial for sheet in sheets for trial in reader.find(sheet)]:
            return trials
    raise plain.no_header(path, sheets, "time, x and y")
