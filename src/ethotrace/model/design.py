"""What is compared with what. Tests, figures and tables all read this one description."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from ethotrace.errors import InputError
from ethotrace.model.levels import in_natural_order, in_order
from ethotrace.model.occasions import Occasion, are_probes, in_order_of_time, occasions_of, text_column
from ethotrace.model.track import Array

if TYPE_CHECKING:
    import pandas as pd

Names = str | Sequence[str]


@dataclass(frozen=True)
class Measure:
    """A column that is compared between groups, and what kind of number it holds."""

    name: str
    kind: Literal["continuous", "count", "censored"] = "continuous"
    event: str | None = None  # the 0/1 column that says whether a latency's event was seen
    exposure: str | None = None  # the column of seconds observed, for a count or any other total
    family: str = "all measures"  # within which p is adjusted
    in_probes: bool | None = None  # whether it is compared only in probe trials, or only in the others

    def applies(self, *, in_a_probe: bool) -> bool:
        return self.in_probes in (None, in_a_probe)


@dataclass(frozen=True)
class Design:
    """A study's factors with their levels, how its animals belong together, and its phases, days and trials.

    Build one with `Design.of`, or take a study's own from `Study.design`.

    Parameters
    ----------
    factors : mapping of str to tuple of str
        Each column that names groups, with its levels. The first level is the reference.
    strata : tuple of str
        Columns, such as cohort, within which the groups are compared.
    cluster : str, optional
        A column, such as cage or litter, whose animals are not independent.
    paired : bool
        Whether an animal's name in several groups is one animal, which is then compared with itself.
    primary : tuple of str
        The measures that the study was designed to test. They form a family of their own.
    occasions : tuple of (str, str, str)
        Each phase, day and trial, in order.

    Examples
    --------
    >>> table = pd.DataFrame({"animal": ["a", "b", "c"], "dose": ["10 mg", "PBS", "2.5 mg"]})
    >>> et.Design.of(table, by="dose").levels
    ('PBS', '2.5 mg', '10 mg')
    """

    factors: Mapping[str, tuple[str, ...]] = field(default_factory=lambda: {"group": ()})
    strata: tuple[str, ...] = ()
    cluster: str | None = None
    paired: bool = False
    primary: tuple[str, ...] = ()
    occasions: tuple[Occasion, ...] = (("", "", ""),)

    @classmethod
    def of(
        cls,
        table: "pd.DataFrame",
        by: Names = "group",
        *,
        strata: Names = (),
        reference: Names | None = None,
        order: Names = (),
        paired: bool = False,
        cluster: str | None = None,
        primary: Names = (),
    ) -> Self:
        """The design of a table with a row for each recording.

        Each factor's levels start with any that `reference` and then `order` name. By default its reference is a
        level with a name such as control or vehicle, or else the first in natural order.
        """
        found = {name: set(text_column(table, name)) - {""} for name in as_names(by)}
        first, every = (*as_names(reference or ()), *as_names(order)), set[str]().union(*found.values())
        if unknown := [name for name in first if name not in every]:
            raise InputError(
                f"No animal has the {' or '.join(found)} {unknown[0]!r}. Choose from: "
                f"{', '.join(in_natural_order(every))}."
            )
        factors = {name: in_order(levels, first) for name, levels in found.items()}
        design = cls(factors, as_names(strata), cluster, paired, as_names(primary))
        occasions = in_order_of_time(list(design._when(table).itertuples(index=False, name=None)))
        return replace(design, occasions=occasions)

    @property
    def by(self) -> str:
        """The heading for a column of groups: the factor's name if there is one, and `group` for several."""
        return next(iter(self.factors)) if len(self.factors) == 1 else "group"

    @property
    def cells(self) -> list[tuple[str, ...]]:
        """Every combination of the factors' levels, with the last factor changing fastest."""
        return list(product(*self.factors.values()))

    @property
    def levels(self) -> tuple[str, ...]:
        """The name of each group, which with several factors is one of the `cells`. The reference is first."""
        return tuple(", ".join(cell) for cell in self.cells)

    @property
    def shown_levels(self) -> tuple[str, ...]:
        """The levels, and then the name under which figures show the rows that have none."""
        return tuple(dict.fromkeys([*self.levels, self._unknown]))

    @property
    def phases(self) -> tuple[str, ...]:
        """In order of time. There is one, named "", if the table has none."""
        return tuple(dict.fromkeys(phase for phase, _, _ in self.occasions))

    @property
    def occasion_title(self) -> str:
        """What an axis of the occasions is called. It is "" if the table names neither days nor trials."""
        days, trials = ({occasion[n] for occasion in self.occasions} for n in (1, 2))
        if trials <= {""}:
            return "" if days <= {""} else "Day"
        return "Trial" if len(days) == 1 or len(trials) == len(self.occasions) else "Day.trial"

    def group_of(self, table: "pd.DataFrame") -> "pd.Series":
        """The name of each row's group, or "" if any of its factors is not known."""
        first, *others = (text_column(table, name) for name in self.factors)
        known = np.all([column != "" for column in (first, *others)], axis=0)
        return first.str.cat(others, sep=", ").where(known, "") if others else first

    def locate(self, table: "pd.DataFrame") -> "pd.DataFrame":
        """The table from which the design was made, or rows of it, with each row's place in the design.

        `group` is its group, `step` the number of its occasion and `tick` the name of that. `part` is what is tested
        together: a phase, or one probe trial. A row with no `animal` stands for an animal of its own.
        """
        when, title, probe = self._when(table), self.occasion_title, are_probes(table)
        occasions = list(when.itertuples(index=False, name=None))
        steps = {x: step for step, x in enumerate(in_order_of_time([*self.occasions, *occasions]))}
        ticks = {"Trial": "{2}", "Day.trial": "{1}.{2}", "Day": "{1}", "": "{0}"}[title]
        part = when["phase"].copy()
        for phase, own in when[probe].groupby("phase"):
            for name in (x for x in ("day", "trial") if own[x].nunique() > 1):
                if name == "day" or own.groupby("day")["trial"].nunique().max() > 1:
                    part[probe & (when["phase"] == phase)] += f", {name} " + own[name]
        return table.assign(
            group=self.group_of(table).replace("", self._unknown),
            animal=_animals(table),
            **when,
            probe=probe,
            part=part,
            step=[steps[occasion] for occasion in occasions],
            tick=[ticks.format(*occasion) or "all" for occasion in occasions],
            axis=title,
        )

    def groups(self, located: "pd.DataFrame") -> Iterator[tuple[str, "pd.DataFrame"]]:
        """The name and the rows of each group of a table from `locate`, with the reference first."""
        for name in self.shown_levels:
            if len(rows := located[located["group"] == name]):
                yield name, rows

    def parts(self, located: "pd.DataFrame") -> Iterator[tuple[str, "pd.DataFrame"]]:
        """The name and the rows of each phase of such a table, in order of time. Each probe trial is a part."""
        for name in located.sort_values("step", kind="stable")["part"].unique():
            yield name, located[located["part"] == name]

    def _when(self, table: "pd.DataFrame") -> "pd.DataFrame":
        groups = text_column(table, "") if self.paired else self.group_of(table)
        return occasions_of(table, groups + "\n" + _animals(table), groups, tuple(self.factors))

    @property
    def _unknown(self) -> str:
        return f"no {self.by}" if self.levels else "all animals"


def as_names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def are_alike(times_s: "pd.Series | Array", within: float = 0.01) -> bool:
    """Whether times of observation are so nearly equal that totals over them can be compared."""
    known = np.array(times_s, float)
    known = known[known > 0]
    return not len(known) or bool(np.ptp(known) <= within * known.max())


def _animals(table: "pd.DataFrame") -> "pd.Series":
    animals, names = text_column(table, "animal"), text_column(table, "recording")
    return animals.where(animals != "", names.where(names != "", [f"row {n}" for n in range(len(table))]))
