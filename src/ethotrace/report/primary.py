"""The results with which the report opens: which they are, each animal's value, and their tests in words."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ethotrace.assays.base import Compared
from ethotrace.model import Design, Measure
from ethotrace.model.occasions import text_column
from ethotrace.report import text
from ethotrace.report.terms import ALPHA, Topic, question, topic_of
from ethotrace.stats.reduction import columns_of, per_minute


@dataclass(frozen=True)
class Result:
    """One measure in one phase."""

    measure: str
    phase: str
    axis: str  # what the values are
    animals: (
        pd.DataFrame
    )  # `group`, `animal`, `cluster`, `value`, `trials`, and `censored` for a single latency
    tests: pd.DataFrame  # its rows of the comparisons

    def about(self, design: Design, *topics: Topic) -> list[Any]:
        return [row for row in self.tests.itertuples() if topic_of(row.term, design) in topics]


def primary_results(compared: Compared, comparisons: pd.DataFrame, design: Design) -> list[Result]:
    """The declared primary measures, or else the assay's first, in each phase; and the first of each probe."""
    primary = design.primary or [measure.name for measure in compared.measures[:1]]
    located = design.locate(compared.table).assign(cluster=text_column(compared.table, design.cluster or ""))
    results = []
    for phase, rows in design.parts(located):
        tests, probe = comparisons[comparisons["phase"] == phase], rows["probe"].all()
        measures = {x.name: x for x in compared.measures if x.applies(in_a_probe=probe)}
        for place, name in enumerate(tests["measure"].unique()):
            if name in measures and (name in primary or (probe and place == 0)):
                axis, animals = _values(rows, measures[name])
                results.append(Result(name, phase, axis, animals, tests[tests["measure"] == name]))
    return [result for result in results if len(result.animals)]


def _values(rows: pd.DataFrame, measure: Measure) -> tuple[str, pd.DataFrame]:
    """Each animal's mean in each of its groups. Totals over unequal times are per minute, as in the tests."""
    values, extent = columns_of(rows, measure)
    axis = text.capital(text.title(measure.name))
    if (rates := per_minute(measure, values, extent)) is not None:
        values, axis = rates, f"{axis} per minute"
    rows = rows.assign(value=values, extent=extent).dropna(subset="value")
    animals = rows.groupby(["group", "animal"], as_index=False).agg(
        cluster=("cluster", "first"),
        value=("value", "mean"),
        trials=("value", "size"),
        extent=("extent", "max"),
    )
    single_latency = measure.kind == "censored" and (animals["trials"] == 1).all()
    return axis, animals.assign(censored=(animals.pop("extent") == 0) & single_latency)


def statements(result: Result, design: Design) -> list[str]:
    """A sentence for each test of the groups, of whether they changed alike, and of whether they changed.

    Simple contrasts follow an interaction, and stand in for one that could not be tested.
    """
    rows = result.about(design, Topic.GROUPS)
    if not all(row.p >= ALPHA for row in rows if " by " in row.term):
        rows += result.about(design, Topic.SIMPLE)
    over_time = [x for x in result.about(design, Topic.COURSES, Topic.CHANGE) if " within " not in x.term]
    firsts: dict[str, Any] = {}
    for row in (x for x in over_time if pd.notna(x.p)):
        firsts.setdefault(row.term, row)
    return [_statement(row, design) for row in (*rows, *firsts.values())]


def _statement(row: Any, design: Design) -> str:
    if pd.isna(row.p):
        return f"{question(row, design)}: not tested. {row.note}"
    size, interval = text.effect(row)
    effect = f"{row.effect_type} {size}{interval and f' (95% CI {interval})'}; " if size else ""
    numbers = ", ".join(filter(None, [text.statistic(row), *text.p_values(row)]))
    return f"{question(row, design)}: {effect}{numbers} ({row.test})."
