"""What is compared with what. Tests, figures and tables all read this one description."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from ethotrace.errors import InputError
from ethotrace.model.names import natural_order, simplify
from ethotrace.model.track import Array

if TYPE_CHECKING:
    import pandas as pd

CONTROLS = (
    "control controls ctrl vehicle veh saline placebo sham untreated baseline wt wild_type wildtype".split()
)
"""Names that make a level the reference when none is declared, the likeliest first."""


@dataclass(frozen=True)
class Measure:
    """A column that is compared between groups, and what kind of number it holds."""

    name: str
    kind: Literal["continuous", "count", "censored"] = "continuous"
    event: str | None = None  # the 0/1 column that says whether a latency's event was seen
    exposure: str | None = None  # the column of seconds observed, for a count or any other total
    family: str = "all measures"  # within which p is adjusted


@dataclass(frozen=True)
class Design:
    """The groups of a study, their order, and the days and trials on which they were recorded.

    Build one with `Design.of`, or take a study's own from `Study.design`.

    Parameters
    ----------
    by : str
        The column that names the groups.
    levels : tuple of str
        The groups, with the reference first.
    strata : tuple of str
        Columns, such as sex or cohort, within which the groups are compared.
    paired : bool
        Whether most animals are in several groups, so that each is compared with itself.
    occasions : tuple of (str, str)
        Each day and trial, in order.

    Examples
    --------
    >>> table = pd.DataFrame({"animal": ["a", "b", "c"], "dose": ["10 mg", "vehicle", "2.5 mg"]})
    >>> et.Design.of(table, by="dose").levels
    ('vehicle', '2.5 mg', '10 mg')
    """

    by: str = "group"
    levels: tuple[str, ...] = ()
    strata: tuple[str, ...] = ()
    paired: bool = False
    occasions: tuple[tuple[str, str], ...] = (("", ""),)

    @classmethod
    def of(
        cls,
        table: "pd.DataFrame",
        by: str = "group",
        *,
        strata: Sequence[str] = (),
        reference: str | None = None,
    ) -> Self:
        """The design of a table with a row for each recording. By default the reference is a group with a
        name such as control or vehicle, or else the first in natural order."""
        animals, groups = text_column(table, "animal"), text_column(table, by)
        names = in_natural_order(set(groups) - {""})
        if reference is None:
            reference = next((name for usual in CONTROLS for name in names if simplify(name) == usual), None)
        elif reference not in names:
            raise InputError(
                f"No animal has the {by} {reference!r}. Choose a reference from: {', '.join(names)}."
            )
        known = (animals != "") & (groups != "")
        memberships = groups[known].groupby(animals[known]).nunique()
        occasions = sorted(set(_occasions(table, by)), key=lambda pair: list(map(_natural_key, pair)))
        levels = tuple(sorted(names, key=lambda name: name != reference))
        paired = bool((memberships > 1).sum() > len(memberships) / 2)
        return cls(by, levels, tuple(strata), paired, tuple(occasions))

    @property
    def occasion_title(self) -> str:
        """What an axis of the occasions is called. It is "" if the table names neither days nor trials."""
        days, trials = ({pair[n] for pair in self.occasions} for n in (0, 1))
        if trials <= {""}:
            return "" if days <= {""} else "Day"
        return "Trial" if len(trials) == len(self.occasions) else "Day.trial"

    def locate(self, table: "pd.DataFrame") -> "pd.DataFrame":
        """The table, with each row's place in the design as figures show it.

        `group` is its level of `by`, `step` the number of its occasion, and `tick` the name of that.
        A row with no `animal` stands for an animal of its own.
        """
        occasions, title = _occasions(table, self.by), self.occasion_title
        steps = {occasion: step for step, occasion in enumerate(self.occasions)}
        ticks = {"Trial": "{1}", "Day.trial": "{0}.{1}", "Day": "{0}", "": ""}[title]
        animals, own_name = text_column(table, "animal"), text_column(table, "recording")
        own_name = own_name.where(own_name != "", [f"row {n}" for n in range(len(table))])
        return table.assign(
            group=text_column(table, self.by).replace("", self._unknown),
            animal=animals.where(animals != "", own_name),
            day=[day for day, _ in occasions],
            step=[steps[occasion] for occasion in occasions],
            tick=[ticks.format(*occasion) or "all" for occasion in occasions],
            axis=title,
        )

    @property
    def shown_levels(self) -> tuple[str, ...]:
        """The levels, and then the name under which figures show the rows that have none."""
        return tuple(dict.fromkeys([*self.levels, self._unknown]))

    def groups(self, located: "pd.DataFrame") -> Iterator[tuple[str, "pd.DataFrame"]]:
        """The name and the rows of each group of a table from `locate`, with the reference first."""
        for name in self.shown_levels:
            if len(rows := located[located["group"] == name]):
                yield name, rows

    @property
    def _unknown(self) -> str:
        return f"no {self.by}" if self.levels else "all animals"


def are_alike(times_s: "pd.Series | Array", within: float = 0.01) -> bool:
    """Whether times of observation are so nearly equal that totals over them can be compared."""
    known = np.array(times_s, float)
    known = known[known > 0]
    return not len(known) or bool(np.ptp(known) <= within * known.max())


def text_column(table: "pd.DataFrame", name: str) -> "pd.Series":
    """A column as text, with "" for an unknown cell and for every cell of a column that is not there."""
    import pandas as pd

    if name not in table:
        return pd.Series("", table.index, object)
    column = table[name].convert_dtypes()  # so that day 1 is not "1.0" because another day is unknown
    return column.astype("string").fillna("").astype(object)


def in_natural_order(names: set[str]) -> list[str]:
    return sorted(names, key=_natural_key)


def _natural_key(name: str) -> tuple[list[object], str]:
    return natural_order(name, decimals=True), name


def _occasions(table: "pd.DataFrame", by: str) -> list[tuple[str, str]]:
    """A day or a trial that names the groups is no occasion."""
    return list(
        zip(*(text_column(table, "" if name == by else name) for name in ("day", "trial")), strict=True)
    )
