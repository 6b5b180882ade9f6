"""Small tables of animals, and their comparisons."""

import pandas as pd
import pytest

from ethotrace.model import Design, Measure
from ethotrace.stats import comparison

Y = [Measure("y")]
COUNT = [Measure("y", "count")]
LATENCY = [Measure("y", "censored", event="seen")]


def animals(**groups):
    rows = [(f"{name}{i}", name, y) for name, values in groups.items() for i, y in enumerate(values)]
    return pd.DataFrame(rows, columns=["animal", "group", "y"])


def compare(table, by, measures, **options):
    return comparison.compare(table, Design.of(table, by, **options), measures)


def first(table, measures=Y, **options):
    return compare(table, "group", measures, **options).table.iloc[0]


def row_of(table, term, measures=Y, by="group", **options):
    found = compare(table, by, measures, **options).table
    return found[found.term == term].iloc[0]


def numbers(row):
    return pytest.approx([row.effect, row.ci_low, row.ci_high, row.p], rel=1e-6)


def repeated(table, days):
    return table.merge(pd.DataFrame({"day": [str(x) for x in range(1, days + 1)]}), how="cross")


A, B, C = [3.0, 5, 4, 9], [8.0, 15, 6, 22, 11, 13], [5.0, 6, 6.5, 7, 4]
