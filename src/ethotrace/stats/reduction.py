"""One measure in one phase, as one value for each animal of the kind that suits its test."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.model import Array, Measure
from ethotrace.model.design import are_alike
from ethotrace.stats import summaries
from ethotrace.stats.estimate import Sample
from ethotrace.stats.units import Units

Kind = Literal["mean", "count", "latency", "incidence"]


@dataclass(frozen=True)
class Scores:
    """A number for each row that can be averaged, with what a difference of such numbers is called."""

    values: Array
    effect: str = "difference"
    note: str = ""
    methods: str = ""


@dataclass(frozen=True)
class Observed:
    """A measure's value in each row, or NaN; and whether its event was seen, or its exposure."""

    rows: Units
    measure: Measure
    values: Array
    extent: Array
    scores: Scores
    yes_or_no: bool

    @classmethod
    def of(cls, rows: Units, measure: Measure) -> Self:
        return cls.of_columns(rows, measure, *columns_of(rows.table, measure))

    @classmethod
    def of_columns(cls, rows: Units, measure: Measure, values: Array, extent: Array) -> Self:
        plain = measure.kind == "continuous" and not measure.exposure
        yes_or_no = plain and set(values[np.isfinite(values)]) == {0, 1}
        return cls(rows, measure, values, extent, _scores(rows, measure, values, extent), yes_or_no)

    @cached_property
    def repeated(self) -> bool:
        return bool(np.bincount(self.rows.unit, np.isfinite(self.values)).max() > 1)

    @property
    def kind(self) -> Kind:
        if self.measure.kind == "count":
            return "count"
        if self.repeated or not (self.yes_or_no or self.measure.kind == "censored"):
            return "mean"
        return "incidence" if self.yes_or_no else "latency"

    @cached_property
    def means(self) -> Sample:
        """For the tests of means, which serve every kind of measure where it has no test of its own."""
        return summaries.means(self.rows, self.scores.values)

    @cached_property
    def sample(self) -> Sample:
        """For the tests of its own `kind`."""
        if self.kind == "count":
            return summaries.totals(self.rows, self.values, self.extent)
        return (
            summaries.latencies(self.rows, self.values, self.extent) if self.kind == "latency" else self.means
        )


def columns_of(table: pd.DataFrame, measure: Measure) -> tuple[Array, Array]:
    """A measure's values, and their events or exposures. A value without its partner is missing."""

    def column(name: str | None) -> Array:
        return pd.to_numeric(table[name]).to_numpy(float, na_value=np.nan) if name else np.ones(len(table))

    values = column(measure.name)
    extent = column(measure.event if measure.kind == "censored" else measure.exposure)
    if measure.kind != "continuous" and (values < 0).any():
        raise InputError(f"{measure.name} has a negative value. Leave the cell empty if it is unknown.")
    usable = np.isin(extent, (0, 1)) if measure.kind == "censored" else extent > 0
    return np.where(usable & np.isfinite(values), values, np.nan), extent


def per_minute(measure: Measure, values: Array, extent: Array) -> Array | None:
    """The rates that stand for totals over unequal times. Other values stand for themselves."""
    unequal = measure.exposure and not are_alike(extent[np.isfinite(values)])
    return 60 * values / extent if unequal else None


def _scores(rows: Units, measure: Measure, values: Array, extent: Array) -> Scores:
    if measure.kind == "censored":
        times, note = summaries.restricted(rows, values, extent)
        methods = (
            "Where latencies were compared as means, these were restricted to the time limit of a trial."
        )
        return Scores(times, "difference in restricted mean", note, methods)
    if (rates := per_minute(measure, values, extent)) is not None:
        methods = "Totals over unequal times were compared per minute observed."
        return Scores(rates, "difference per minute observed", methods=methods)
    return Scores(values)
