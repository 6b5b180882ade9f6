"""Who was in which group, and when."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.model import Array
from ethotrace.model.names import simplify
from ethotrace.stats.estimate import Sample

_CONTROLS = (
    "control controls ctrl vehicle veh saline placebo sham untreated baseline wt wild_type wildtype".split()
)


@dataclass(frozen=True)
class Design:
    """A unit is an animal in one group; an occasion is a day and trial."""

    table: pd.DataFrame  # the rows that can be used
    groups: list[str]  # the reference first
    within: bool
    units: Sample  # with no values yet
    unit: Array  # of each row
    occasion: Array  # of each row
    day: Array | None  # of each row, if change over days can be tested
    notes: list[str]


def read_design(table: pd.DataFrame, by: str, strata: Sequence[str], reference: str | None) -> Design:
    def text(name: str) -> pd.Series:
        return table[name].astype("string").fillna("") if name in table else pd.Series("", table.index)

    notes = []
    known = (text("animal") != "") & (text(by) != "")
    if not known.all():
        notes.append(f"Rows with no animal or no {by} are left out: {(~known).sum()} of {len(table)}.")
    table = table[known].reset_index(drop=True)
    groups = _ordered_groups(text(by), by, reference)
    group = pd.Index(groups).get_indexer(text(by))
    animal = _codes(text("animal"))
    _, first, unit = np.unique(_joint(animal, group), return_index=True, return_inverse=True)

    memberships = np.bincount(animal[first])
    shared = int(np.sum(memberships > 1))
    within = shared > len(memberships) / 2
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
    for name in strata:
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
    return Design(table, groups, within, units, unit, occasion, day, notes)


def _ordered_groups(cells: pd.Series, by: str, reference: str | None) -> list[str]:
    names = sorted(set(cells), key=_natural)
    if reference is None:
        reference = next((name for usual in _CONTROLS for name in names if simplify(name) == usual), None)
    elif reference not in names:
        raise InputError(
            f"No animal has the {by} {reference!r}. Choose a reference from: {', '.join(names)}."
        )
    return sorted(names, key=lambda name: name != reference)


def _natural(name: str) -> tuple[list[str | float], str]:
    """An order in which `day 2` comes before `day 10`."""
    parts = re.split(r"(\d+(?:\.\d+)?)", name.casefold())
    return [float(part) if i % 2 else part for i, part in enumerate(parts)], name


def _codes(cells: pd.Series) -> Array:
    return pd.Index(sorted(set(cells), key=_natural)).get_indexer(cells)


def _joint(major: Array, minor: Array) -> Array:
    return np.unique(major * (minor.max(initial=0) + 1) + minor, return_inverse=True)[1]
