"""Bonsai's CsvWriter, whose columns are paths such as `Item2.Value.Centroid.X`."""

import re
from functools import partial

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks.clock import from_frames
from ethotrace.io.tracks.columns import Samples, pairs, pick_pair
from ethotrace.io.tracks.export import Export, Reading, Trial


def find(sheet: Sheet) -> list[Trial]:
    for row, names in sheet.headings:
        paths = any(re.fullmatch(r"(Item\d|Value|Centroid)\.(.*\.)?X", x, re.I) for x in sheet.rows[row])
        if paths and _points(names):
            return [Trial(partial(_read, sheet, row), sheet.name)]
    return []


def _points(names: list[str]) -> dict[str, tuple[str, str]]:
    return {point: pair for point, pair in pairs(names).items() if "regionofinterest" not in point}


def _read(sheet: Sheet, row: int, reading: Reading) -> Export:
    samples = Samples.below(sheet, row)
    table, points = samples.table, _points(samples.table.names)
    centroids = [point for point in points if point.endswith("centroid")]
    pair = pick_pair(sheet.source, points, reading.point or (centroids[0] if len(centroids) == 1 else None))
    stamps = [name for name in table.names if re.search("(timestamp|time|timeofday|seconds)$", name)]
    # A bare number may count a camera's ticks, in any unit.
    clocks = [name for name in stamps if name.endswith("seconds") or ":" in "".join(table.text(name)[:5])]
    if not clocks:
        if stamps and reading.fps is None:
            raise InputError(
                f"{sheet.source}: `{stamps[0]}` has no unit. Give the frame rate with `fps` (--fps) or, if "
                "it is in seconds, name time, x and y with `columns` (--columns)."
            )
        time_s = from_frames(sheet.source, np.arange(len(table.rows)), reading.fps)
    else:
        time_s = samples.seconds(clocks[0], reading)
        time_s = time_s * (1e-3 if clocks[0].endswith("totalmilliseconds") else 1)
        time_s = time_s - next(iter(time_s[np.isfinite(time_s)]), 0)
    return samples.export("Bonsai", time_s, pair)
