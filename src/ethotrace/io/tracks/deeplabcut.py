"""DeepLabCut's predictions for one animal or several, as CSV or as the HDF5 that pandas writes."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.sheets import Sheet
from ethotrace.io.tables import Table
from ethotrace.io.tracks import hdf5
from ethotrace.io.tracks.export import Export, ReadOptions, Trial, choose
from ethotrace.io.tracks.poses import has_position, pose_export
from ethotrace.model import Array

PCUTOFF = 0.6  # DeepLabCut's own default
_SCENERY = "single"  # the individual that owns the points which belong to no animal


def find(sheet: Sheet) -> list[Trial]:
    rows = {cells[0].casefold(): row for row, cells in enumerate(sheet.rows[:50]) if cells}
    return (
        [Trial(partial(_read_table, sheet, rows), sheet.name)] if {"bodyparts", "coords"} <= {*rows} else []
    )


def find_in_hdf5(file: Any, source: str) -> list[Trial]:
    keys = [key for key in file if "pandas_type" in file[key].attrs]
    return [Trial(partial(_read_hdf5, file[key], source), key) for key in keys]


def _read_table(sheet: Sheet, rows: dict[str, int], options: ReadOptions) -> Export:
    levels = [sheet.rows[rows[name]][1:] for name in ("individuals", "bodyparts", "coords") if name in rows]
    columns = [("", *names) for names in takewhile(any, zip(*levels, strict=False))]
    header = ["frame", *(f"column {number + 2}" for number in range(len(columns)))]
    table = Table.below(sheet, rows["coords"], {}, header)
    lenient = table.numbers_or_nan(table.names[1:])

    def column(n: int, strict: bool) -> Array:
        return table.numbers(table.names[n + 1]) if strict else lenient[:, n]

    return _export(sheet.source, table.numbers("frame"), columns, column, options)


def _read_hdf5(group: Any, source: str, options: ReadOptions) -> Export:
    if "table" in group:
        table = hdf5.whole(group["table"], source)
        blocks = [name for name in table.dtype.names or () if name.startswith("values_block")]
        columns = [x for name in blocks for x in hdf5.plain_data(group["table"].attrs[f"{name}_kind"])]
        frames, values = table["index"], np.column_stack([table[name] for name in blocks])
    else:  # pandas's fixed format
        levels = [
            np.array(hdf5.texts(group[f"block0_items_level{n}"], source))[
                hdf5.whole(group[f"block0_items_label{n}"], source)
            ].tolist()
            for n in range(group.attrs["block0_items_nlevels"])
        ]
        columns = list(zip(*levels, strict=True))
        frames, values = (hdf5.whole(group[name], source) for name in ("axis1", "block0_values"))
    return _export(source, frames.astype(float), columns, lambda n, strict: values[:, n], options)


def _export(
    source: str,
    frames: Array,
    columns: Sequence[Sequence[str]],
    column: Callable[[int, bool], Array],
    options: ReadOptions,
) -> Export:
    """`columns` has the scorer, perhaps the individual, the body part and the coordinate of each."""
    where = {(x[1] if len(x) > 3 else "", x[-2], x[-1].casefold()): n for n, x in enumerate(columns)}
    if len(where) < len(columns):
        raise InputError(f"{source} has two columns for one body part. Export one network's predictions.")
    placed = [(who, point) for who, point, axis in where if axis == "x" and (who, point, "y") in where]
    animals = list(dict.fromkeys(who for who, _ in placed))

    def part(who: str, point: str, strict: bool) -> Array:
        numbers = (where.get((who, point, axis)) for axis in ("x", "y", "likelihood"))
        return np.column_stack(
            [np.full(len(frames), np.nan) if n is None else column(n, strict) for n in numbers]
        )

    def appears(who: str) -> bool:
        return any(has_position(part(who, point, True)).any() for owner, point in placed if owner == who)

    if options.individual is None and len(animals) > 1:
        animals = [who for who in animals if who != _SCENERY]
        # SuperAnimal models write columns for as many animals as they were allowed to find.
        animals = list(filter(appears, animals)) or animals
    who = choose(source, "individual", options.individual, animals) if any(animals) else ""
    points = [point for owner, point in placed if owner == who]
    scenery = [point for owner, point in placed if owner == _SCENERY and point not in points]

    def own(point: str, strict: bool) -> Array:
        return part(_SCENERY if point in scenery else who, point, strict)

    export = pose_export(source, "DeepLabCut", frames, points, own, options, PCUTOFF, scenery)
    return export.in_unit(None) if any(axis == "z" for _, _, axis in where) else export
