"""The rows of a table, numbered by animal, group and occasion for the tests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.model import Array, Design
from ethotrace.model.design import in_natural_order, text_column
from ethotrace.stats.estimate import Sample


@dataclass(frozen=True)
class Units:
    """A unit is an animal in one group; an occasion is a day and trial."""

    table: pd.DataFrame  # the rows that can be used
    groups: list[str]  # the reference first
    within: bool
    units: Sample  # with no values yet
    unit: Array  # of each row
    occasion: Array  # of each row
    day: Array | None  # of each row, if change over days can be tested
    notes: list[str]


def units_of(table: pd.DataFrame, design: Design) -> Units:
    def text(name: str) -> pd.Series:
        return text_column(table, name)

    by, within, notes = design.by, design.paired, []
    known = (text("animal") != "") & (text(by) != "")
    if not known.all():
        notes.append(f"Rows with no animal or no {by} are left out: {(~known).sum()} of {len(table)}.")
    table = table[known].reset_index(drop=True)
    groups = [level for level in design.levels if level in set(text(by))]
    group = pd.Index(groups).get_indexer(text(by))
    animal = _codes(text("animal"))
    _, first, unit = np.unique(_joint(animal, group), return_index=True, return_inverse=True)

    memberships = np.bincount(animal[first])
    shared = int(np.sum(memberships > 1))
    if within:
        notes.append(
            f"{shared} of {len(memberships)} animals appear under more than one {by}, so each is compared with "
            "itself. If they are different animals with the same names, give each a name of its own."
        )
    elif shared:
        example = min(text("animal")[memberships[animal] > 1])
        notes.append(
            f"Animal names under more than one {by} ({shared}, such as {example!r}) are taken for different "
            f"animals. If they are the same animals, correct their {by} or compare them in a table of their own."
        )

    stratum = np.zeros(len(table), int)
    for name in design.strata:
        level = _codes(text(name))
        if (changes := level != level[first][unit]).any():
            raise InputError(
                f"Animal {min(text('animal')[np.isin(unit, unit[changes])])!r} has more than one {name}. A stratum "
                "describes a whole animal: correct it, or give different animals different names."
            )
        if (text(name) == "").any():
            notes.append(f"Animals with no {name} form a stratum of their own.")
        stratum = _joint(stratum, level)

    days, trials = (text(name if name != by else "") for name in ("day", "trial"))
    occasion = _joint(_codes(days), _codes(trials))
    period = np.bincount(unit, occasion) / np.bincount(unit)
    day = None
    if days[days != ""].groupby(unit[days != ""]).nunique().gt(1).any():
        day = days.str.extract(r"^[^\d-]*(-?\d+(?:\.\d+)?)$")[0].astype(float).to_numpy()
        if np.isnan(day[days != ""]).any() or len(set(day[days != ""])) < days[days != ""].nunique():
            day = None
            notes.append(
                "Change over days is not tested, because the days are not numbered 1, 2, 3 and so on."
            )
    empty = np.full(len(first), np.nan)
    units = Sample(animal[first], group[first], stratum[first], period, empty, empty)
    return Units(table, groups, within, units, unit, occasion, day, notes)


def _codes(cells: pd.Series) -> Array:
    return pd.Index(in_natural_order(set(cells))).get_indexer(cells)


def _joint(major: Array, minor: Array) -> Array:
    return np.unique(major * (minor.max(initial=0) + 1) + minor, return_inverse=True)[1]
