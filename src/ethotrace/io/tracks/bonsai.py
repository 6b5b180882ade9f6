"""Bonsai's CsvWriter, whose columns are paths such as `Item2.Value.Centroid.X`.

A workflow decides the names, so a column of time stamps is known by its content.
"""

import re
from functools import partial

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks.clock import from_frames, past_midnight
from ethotrace.io.tracks.columns import Samples, pairs, pick_pair
from ethotrace.io.tracks.export import Export, ReadOptions, Trial
from ethotrace.model import Array

_PATH = re.compile(r"(Item\d|Value|Centroid)\.(.*\.)?X|Item\d\.Timestamp|Timestamp\.\w+(\.\w+)*", re.I)
_UNITS_S = {  # by the end of a column's name; a tick is .NET's
    "totalmilliseconds": 1e-3,
    "milliseconds": 1e-3,
    "microseconds": 1e-6,
    "nanoseconds": 1e-9,
    "seconds": 1.0,
    "totalminutes": 60.0,
    "totalhours": 3600.0,
    "timestamp_ticks": 1e-7,
    "timeofday_ticks": 1e-7,
    "utcticks": 1e-7,
}


def find(sheet: Sheet) -> list[Trial]:
    for row, names in sheet.headings:
        if any(map(_PATH.fullmatch, sheet.rows[row])) and _points(names):
            return [Trial(partial(_read, sheet, row), sheet.name)]
    return []


def _points(names: list[str]) -> dict[str, tuple[str, str]]:
    return {point: pair for point, pair in pairs(names).items() if "regionofinterest" not in point}


def _read(sheet: Sheet, row: int, options: ReadOptions) -> Export:
    samples = Samples.below(sheet, row)
    table, points = samples.table, _points(samples.table.names)
    centroids = [point for point in points if point.endswith("centroid")]
    pair = pick_pair(sheet.source, points, options.point or (centroids[0] if len(centroids) == 1 else None))
    clocks = {name: x for name in table.names if name and (x := _clock(samples, name, options)) is not None}
    advances = {name: np.sum(np.diff(x[np.isfinite(x)]) > 0) for name, x in clocks.items()}
    if any(advances.values()) or (clocks and len(table.rows) == 1):
        # The one that advances most often is the finest. Of equals, take the one in the position's own item.
        item = pair[0].partition("_")[0]
        time_s = clocks[max(clocks, key=lambda name: (advances[name], name.startswith(item)))]
        time_s = (time_s - next(iter(time_s[np.isfinite(time_s)]), 0)).round(7)
        return samples.export("Bonsai", time_s, pair)
    # A bare number may count frames or a camera's ticks, in any unit.
    bare = [name for name in table.names if re.search(r"(timestamp|time|timeofday|^item\d)$", name)]
    if bare and options.fps is None:
        raise InputError(
            f"{sheet.source}: `{bare[0]}` has no unit. Give the frame rate with `fps` (--fps) or, if "
            "it is time in seconds, name time, x and y with `columns` (--columns)."
        )
    return samples.export("Bonsai", from_frames(sheet.source, np.arange(len(table.rows)), options.fps), pair)


def _clock(samples: Samples, name: str, options: ReadOptions) -> Array | None:
    """The column in seconds, if it holds dates, times of day or numbers with a unit of time."""
    table = samples.table
    first = next((row[table.names.index(name)] for row in table.rows if row[table.names.index(name)]), "")
    if re.fullmatch(r"([\d/.-]+[T ]|\d+\.)?\d+:\d\d.*", first):
        time_s = samples.seconds(name, options)
    elif unit_s := next((x for ending, x in _UNITS_S.items() if name.endswith(ending)), None):
        time_s = past_midnight(table.numbers(name) * unit_s)
    else:
        return None
    # The TimeInterval operator gives the time since the sample before.
    return np.cumsum(time_s) if "interval" in name.split("_") else time_s
