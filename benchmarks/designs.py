"""False alarms, coverage and power of every default test, over a grid of simulated designs.

A test that is declined counts as no finding. `*` marks a figure that misses its target: 3 to 7% of false alarms (at
most 7% for discrete outcomes), 93% coverage, and power within five points of the usual ANOVA's.
"""
# ruff: noqa: B023 - each draw is used up within the turn of the loop that makes it

from dataclasses import dataclass
from functools import partial
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
from harness import main
from scipy import stats

from ethotrace.model import Design, Measure
from ethotrace.stats.comparison import answer
from ethotrace.stats.questions import questions_of
from ethotrace.stats.reduction import Observed
from ethotrace.stats.units import units_of

DRAWS = 2000
MEAN, COUNT = Measure("y"), Measure("y", "count", exposure="extent")
LATENCY = Measure("y", "censored", event="extent")
random = np.random.default_rng(0)


def normal(shape):
    return random.normal(size=shape)


def skewed(shape):
    """Log-normal with a skewness of 1.75, scaled to a mean of 0 and an SD of 1."""
    return (random.lognormal(0, 0.5, shape) - np.exp(0.125)) / 0.604


@dataclass
class Cells:
    """A design's rows, with each one's cell."""

    table: pd.DataFrame
    design: Design
    cell: np.ndarray

    @classmethod
    def of(cls, sizes, shape=None, days=1, trials=1, levels="abcd", **declared):
        factors = dict(zip("fgh" if shape else ["group"], shape or [len(sizes)], strict=False))
        cell = np.repeat(np.arange(len(sizes)), sizes)
        table = pd.DataFrame(list(product(*(levels[:n] for n in factors.values()))), columns=list(factors))
        table = table.iloc[cell].assign(cell=cell, place=np.concatenate([np.arange(n) for n in sizes]))
        table["animal"] = table["place"] if declared.get("paired") else np.arange(len(cell))
        table["cage"] = table["place"] // 3 + 100 * cell * declared.pop("nested", True)
        table = table.merge(
            pd.DataFrame(product(range(days), range(trials)), columns=["day", "trial"]), "cross"
        )
        return cls(table, Design.of(table, list(factors), **declared), table["cell"].to_numpy())

    def shared(self, column, draw=normal):
        """A random number for each value of a column, in every row."""
        codes = pd.factorize(self.table[column])[0]
        return draw(codes.max() + 1)[codes]

    def ask(self, measure, draw, wanted):
        """The rows `wanted`, by their term and any "any shape", for each draw of the values and their extents."""
        units, found = units_of(self.design.locate(self.table), self.table, self.design), []
        for _ in range(DRAWS):
            values, extent = (np.array(x, float) for x in draw())
            left = dict.fromkeys(wanted)
            for question in questions_of(Observed.of_columns(units, measure, values, extent), self.design):
                key = question.hypothesis.term + ", any shape" * question.hypothesis.label.endswith(
                    "any shape"
                )
                if key in left:
                    found.append(answer(question, self.design)[0] | {"key": key})
                    del left[key]
                if not left:
                    break
        return pd.DataFrame(found).groupby("key", sort=False)

    def alarms(self, name, measure, draw, wanted=("group",), *, discrete=False):
        for key, rows in self.ask(measure, draw, wanted):
            rate = 100 * (rows["p"] < 0.05).mean()
            show(name, key, rows, "false alarms", rate, (0 if discrete else 3) <= rate <= 7)

    def coverage(self, name, measure, draw, truth, key="group"):
        for _, rows in self.ask(measure, draw, [key]):
            rows = rows.dropna(subset="p")
            rate = 100 * ((rows["ci_low"] <= truth) & (truth <= rows["ci_high"])).mean()
            show(name, key, rows, "coverage", rate, rate >= 93)

    def power(self, name, draw, usual, key="group"):
        """Ours less that of the `usual` test, on the same draws."""
        drawn = [draw() for _ in range(DRAWS)]
        for _, rows in self.ask(MEAN, iter(drawn).__next__, [key]):
            theirs = 100 * np.mean(usual(np.array([values for values, _ in drawn])) < 0.05)
            gap = 100 * (rows["p"] < 0.05).mean() - theirs
            show(f"{name}, usual power {theirs:.0f}%", key, rows, "power", gap, gap >= -5)


def show(name, key, rows, what, figure, met):
    print(f"{what} | {rows['test'].iloc[0]} | {key} | {name} | {figure:.1f}{'' if met else ' *'}", flush=True)


def plain(values):
    return values, np.ones(len(values))


def anova(tested, others):
    """The usual F test of some columns of a linear model, for values (draws, n)."""

    def p(values):
        models = others, np.c_[others, tested]
        without, full = (np.sum((values - values @ x @ np.linalg.pinv(x)) ** 2, axis=1) for x in models)
        few, many = map(np.linalg.matrix_rank, models)
        df = values.shape[1] - many
        return stats.f.sf((without - full) / (many - few) / (full / df), many - few, df)

    return p


def dummies(*columns):
    return pd.get_dummies(pd.Series(zip(*columns, strict=True))).to_numpy(float)


def spreads(sizes):
    """Conditions for means: the noise, and each cell's SD. The first cell is the smallest."""
    rising = np.linspace(1, 2, len(sizes))
    uneven = {"SD falls 2:1": (normal, rising[::-1]), "SD rises 1:2": (normal, rising)}
    return {"normal": (normal, rising**0), "skewed": (skewed, rising**0), **uneven}.items()


def means(*_):
    for sizes in (4, 4), (8, 8), (15, 15), (6, 10), (4, 12), (4, 4, 4), (5, 10, 15), (8, 8, 8, 8):
        cells = Cells.of(sizes)
        n, first = len(cells.cell), cells.cell == 0
        for name, (noise, sd) in spreads(sizes):
            cells.alarms(f"{sizes}, {name}", MEAN, lambda: plain(noise(n) * sd[cells.cell]))
        shift = 2.7 * np.sqrt(1 / first.sum() + 1 / (~first).sum()) * ~first
        cells.power(f"{sizes}", lambda: plain(normal(n) + shift), anova(dummies(cells.cell), np.ones((n, 1))))
        if len(sizes) == 2:
            cells.coverage(f"{sizes}, skewed", MEAN, lambda: plain(skewed(n) + 3 * cells.cell), 3)
    cells = Cells.of(sizes := (5, 5, 6, 8), levels=["0", "1", "3", "10"])
    for name, (noise, sd) in spreads(sizes):
        cells.alarms(f"{sizes}, {name}", MEAN, lambda: plain(noise(24) * sd[cells.cell]), ["trend"])


def factors(*_):
    """The second factor has a large effect throughout."""
    grid = {
        (4, 4, 4, 4): (2, 2),
        (5, 8, 12, 6): (2, 2),
        (15,) * 4: (2, 2),
        (6,) * 6: (3, 2),
        (4,) * 8: (2, 2, 2),
    }
    for sizes, shape in grid.items():
        cells, top = Cells.of(sizes, shape), " by ".join("fgh"[: len(shape)])
        n, table = len(cells.cell), cells.table
        for name, (noise, sd) in spreads(sizes):
            wanted = ["f", top, "f within g"]
            other = 2 * (table["g"] == "b").to_numpy()
            cells.alarms(f"{sizes}, {name}", MEAN, lambda: plain(noise(n) * sd[cells.cell] + other), wanted)
        if len(shape) == 2:
            shift = 2.7 * np.sqrt(np.sum(1 / np.array(sizes[:4]))) * (cells.cell == 0)
            usual = anova(dummies(cells.cell), np.c_[dummies(table["f"]), dummies(table["g"])])
            cells.power(f"{sizes}", lambda: plain(normal(n) + shift), usual, top)


def days(*_):
    """Four days of two trials. Animals differ in level and in slope."""
    for sizes in (4, 4), (4, 12), (10, 10), (5, 8, 15):
        cells = Cells.of(sizes, days=4, trials=2)
        n, day, animal = len(cells.cell), cells.table["day"].to_numpy(), cells.table["animal"]

        def course(noise):
            return cells.shared("animal", noise) + 0.4 * cells.shared("animal", noise) * day + noise(n)

        between, flat = ["group", "group by day", "group by day, any shape"], ["day", "day, any shape"]
        for name, (noise, sd) in spreads(sizes):
            cells.alarms(
                f"{sizes}, {name}", MEAN, lambda: plain(course(noise) * sd[cells.cell]), between + flat
            )
        curve, chance = 8 * 0.4**day, np.where(cells.cell == 0, 0.3 * 0.5**day, 0.1)
        cells.alarms(
            f"{sizes}, a curve, with trials missing",
            MEAN,
            lambda: plain(np.where(random.random(n) < chance, np.nan, course(normal) + curve)),
            between,
        )
        cells.alarms(
            f"{sizes}, repeated latencies",
            LATENCY,
            lambda: (np.minimum(t := 60 * np.exp(course(normal) / 2 - day / 2), 60), t < 60),
            between,
        )
        cells, first = Cells.of(sizes, days=4), np.repeat(np.arange(len(sizes)), 4 * np.array(sizes)) == 0
        day, animal = cells.table["day"].to_numpy(), cells.table["animal"]
        cells.alarms(
            f"{sizes}, one trial a day, a tenth missing",
            MEAN,
            lambda: plain(
                np.where(
                    random.random(len(day)) < 0.1,
                    np.nan,
                    cells.shared("animal") + normal(len(day)) + 8 * 0.4**day,
                )
            ),
            between,
        )
        bump = 6.4 * np.sqrt(1 / first.sum() + 1 / (~first).sum()) * first * np.isin(day, (1, 2))
        usual = anova(dummies(cells.cell, day), np.c_[dummies(animal), dummies(day)])
        cells.power(
            f"{sizes}", lambda: plain(cells.shared("animal") + normal(len(day)) + bump), usual, between[2]
        )


def related(*_):
    """Cages of three, and treatments within animals."""
    for sizes, nested in ((9, 9), True), ((12, 15), True), ((12, 12, 12), True), ((12, 12), False):
        cells = Cells.of(sizes, cluster="cage", nested=nested)
        for name, (noise, sd) in spreads(sizes):
            name = f"{sizes}, {'whole' if nested else 'mixed'} cages, {name}"
            cells.alarms(name, MEAN, lambda: plain(cells.shared("cage") + noise(sum(sizes)) * sd[cells.cell]))
    for sizes, shape in ((4, 4), None), ((10, 10), None), ((6, 6, 6), None), ((8,) * 4, (2, 2)):
        cells, wanted = Cells.of(sizes, shape, paired=True), ["f", "f by g"] if shape else ["group"]
        n = sum(sizes)
        for name, (noise, sd) in spreads(sizes):
            name = f"{sizes}, paired, {name}"
            cells.alarms(
                name, MEAN, lambda: plain(cells.shared("animal") + noise(n) * sd[cells.cell]), wanted
            )
        if not shape:
            shift, usual = (
                4 / np.sqrt(sizes[0]) * (cells.cell == 0),
                anova(dummies(cells.cell), dummies(cells.table["animal"])),
            )
            cells.power(f"{sizes}, paired", lambda: plain(cells.shared("animal") + normal(n) + shift), usual)


def varied(mean):
    return random.poisson(mean * random.gamma(1.5, 1 / 1.5, len(mean)))


def in_bursts(mean):
    return random.poisson(4 * random.poisson(mean / 4))


def half_zeros(mean):
    return varied(2 * mean) * (random.random(len(mean)) < 0.5)


def counts(*_):
    for sizes in (4, 4), (8, 8), (4, 12), (15, 15), (4, 8, 12), (4, 4, 4, 4), (5, 8, 12, 6):
        cells = Cells.of(sizes, (2, 2) if len(sizes) == 4 else None)
        n, wanted = len(cells.cell), ["f", "f by g"] if len(sizes) == 4 else ["group"]
        rate = 8 * np.where(cells.cell % 2, 0.4, 1) if len(sizes) == 4 else 8
        times = {"": np.ones(n), ", first watched longer": 1.0 + 2 * (cells.cell == 0)}
        for draw, (name, time) in product((varied, in_bursts, half_zeros), times.items()):
            name = f"{sizes}, {draw.__name__}{name}"
            with patch(
                "ethotrace.stats.counts.inverted", lambda estimate, *_: estimate
            ):  # intervals take long
                cells.alarms(name, COUNT, lambda: (draw(rate * time), time), wanted, discrete=True)
        for draw in (varied, half_zeros) if sizes in ((8, 8), (4, 12)) else ():
            cells.coverage(f"{sizes}, {draw.__name__}", COUNT, lambda: plain(draw(10 * 0.3**cells.cell)), 0.3)


def events(*_):
    for sizes in (4, 4), (6, 6), (4, 12), (15, 15), (4, 8, 12), (5, 8, 12, 6):
        cells = Cells.of(sizes, (2, 2) if len(sizes) == 4 else None)
        n, wanted = len(cells.cell), ["f", "f by g"] if len(sizes) == 4 else ["group"]
        hazard = np.where(cells.cell % 2, 0.5, 1.5) if len(sizes) == 4 else np.ones(n)

        def latencies(hazard, limit):
            return np.minimum(times := random.exponential(1 / hazard), limit), times < limit

        for name, limit in {"one limit": 1, "first watched longer": 1 + (cells.cell == 0)}.items():
            cells.alarms(f"{sizes}, {name}", LATENCY, lambda: latencies(hazard, limit), wanted, discrete=True)
        with patch("ethotrace.stats.counts.inverted", lambda estimate, *_: estimate):
            cells.alarms(
                f"{sizes}, incidence", MEAN, lambda: plain(latencies(hazard, 1)[1]), wanted, discrete=True
            )
        if sizes in ((6, 6), (4, 12)):
            cells.coverage(f"{sizes}", LATENCY, lambda: latencies(2 * 0.3**cells.cell, 1), 0.3)
            cells.coverage(f"{sizes}", MEAN, lambda: plain(random.random(n) < 0.75 - 0.5 * cells.cell), 1 / 9)


def _afresh(part, data, work) -> None:
    """Each part starts from the seed, so its figures do not depend on which parts ran before it."""
    random.bit_generator.state = np.random.default_rng(0).bit_generator.state
    part(data, work)


if __name__ == "__main__":
    main(
        __doc__, **{x.__name__: partial(_afresh, x) for x in (means, factors, days, related, counts, events)}
    )
