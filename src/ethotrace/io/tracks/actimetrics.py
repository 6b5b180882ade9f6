"""Actimetrics WaterMaze: trials side by side, each in three columns of x, y and t."""

from dataclasses import replace
from functools import partial

from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks.columns import Samples, pairs
from ethotrace.io.tracks.export import Export, ReadOptions, Trial
from ethotrace.io.tracks.plain import time_among


def find(sheet: Sheet) -> list[Trial]:
    for row, names in sheet.headings:
        starts = [
            column
            for column in range(len(names) - 2)
            if names[column : column + 3] == names[:3] and time_among(names[:3]) and pairs(names[:3])
        ]
        if len(starts) > 1:
            above = (sheet.rows[row - 1] if row else []) + [""] * len(names)
            return [Trial(partial(_read, sheet, row, column), above[column]) for column in starts]
    return []


def _read(sheet: Sheet, row: int, column: int, options: ReadOptions) -> Export:
    own = Sheet(sheet.source, [cells[column : column + 3] for cells in sheet.rows], sheet.delimiter)
    samples = Samples.below(own, row)
    (pair,) = pairs(samples.table.names).values()
    time = next(name for name in samples.table.names if name not in pair)
    export = samples.export("Actimetrics", samples.seconds(time, options), pair)
    return replace(export, bare_time=samples.has_no_unit(time, options))
