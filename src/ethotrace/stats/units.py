"""The rows of one phase, numbered by animal, group and occasion for the tests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.model import Array, Design
from ethotrace.model.levels import in_natural_order
from ethotrace.model.occasions import text_column
from ethotrace.stats.estimate import Sample


@dataclass(frozen=True)
class Course:
    """The days over which animals were followed, or the trials of a phase that has one day."""

    name: str  # day or trial
    levels: list[str]
    place: Array  # of each row among the levels, or -1
    numbers: Array | None  # of the levels, if they are numbered. A date such as 20240301 is no number


@dataclass(frozen=True)
class Units:
    """A unit is an animal in one group; an occasion is a day and trial."""

    table: pd.DataFrame
    units: Sample  # with no values yet
    unit: Array  # of each row
    occasion: Array  # of each row
    course: Course | None


def units_of(located: pd.DataFrame, given: pd.DataFrame, design: Design) -> Units:
    """From rows whose animal and group are known: as the design has located them, and as they were given."""
    group, animal = pd.Index(design.levels).get_indexer(located["group"]), _codes(located["animal"])
    _, first, unit = np.unique(_joint(animal, group), return_index=True, return_inverse=True)

    def of_whole_animals(name: str) -> Array:
        level = _codes(text_column(given, name))
        if (changes := level != level[first][unit]).any():
            raise InputError(
                f"Animal {min(located['animal'][changes])!r} has more than one {name}, which must describe a whole "
                "animal. Correct it, or give different animals different names."
            )
        return np.asarray(level[first])

    stratum = np.zeros(len(first), int)
    for name in design.strata:
        stratum = _joint(stratum, of_whole_animals(name))
    cluster = of_whole_animals(design.cluster) if design.cluster else animal[first]
    occasion = np.unique(located["step"], return_inverse=True)[1]
    period, empty = np.bincount(unit, occasion) / np.bincount(unit), np.full(len(first), np.nan)
    units = Sample(animal[first], group[first], stratum, cluster, period, empty, empty)
    return Units(located, units, unit, occasion, _course(located, unit))


def _course(located: pd.DataFrame, unit: Array) -> Course | None:
    for name in ("day", "trial"):
        cells = located[name]
        if cells[cells != ""].groupby(unit[cells != ""]).nunique().gt(1).any():
            levels = pd.Series(in_natural_order(set(cells) - {""}))
            numbers = levels.str.extract(r"^[^\d-]*(-?\d{1,5}(?:\.\d+)?)$")[0].astype(float)
            numbered = numbers.notna().all() and numbers.is_unique
            place = pd.Index(levels).get_indexer(cells)
            return Course(name, levels.tolist(), place, numbers.to_numpy() if numbered else None)
    return None


def _codes(cells: pd.Series) -> Array:
    return pd.Index(in_natural_order(set(cells))).get_indexer(cells)


def _joint(major: Array, minor: Array) -> Array:
    return np.unique(major * (minor.max(initial=0) + 1) + minor, return_inverse=True)[1]
