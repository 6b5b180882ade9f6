"""Anatomical points that a person placed: a row for each frame, with `nose_x`, `nose_y` and so on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.tables import read_table
from ethotrace.model import Array


def read_outlines(path: Path, names: Sequence[str]) -> Array:
    """The named points of each row, (rows, names, 2)."""
    columns = [f"{name}_{axis}" for name in names for axis in "xy"]
    table = read_table(path, columns)
    points = np.column_stack([table.numbers(column) for column in columns]).reshape(-1, len(names), 2)
    for row, outline in enumerate(points):
        if np.isnan(outline).any() or len(np.unique(outline, axis=0)) < len(names):
            raise InputError(
                f"{table.place(row)}: a point is missing or lies on another. Place all {len(names)}."
            )
    return points
