"""The table of comparisons, in pieces that a reader can take in."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ethotrace.model import Design
from ethotrace.report import text
from ethotrace.report.tables import LONGEST_OPEN, Block, Table
from ethotrace.report.terms import ALPHA, Topic, question, topic_of
from ethotrace.stats.descriptive import EVERY_DAY

_HEADER = ("comparison", "effect", "95% CI", "as", "statistic", "p", "adjusted p", "test")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_IN_DETAIL = (Topic.CHANGE, Topic.ONE_DAY)


@dataclass(frozen=True)
class Means:
    """Each group's mean ± SEM as a line of text, by measure, phase and day."""

    lines: dict[tuple[str, str, str], str]

    @classmethod
    def of(cls, summary: pd.DataFrame) -> "Means":
        found: dict[tuple[str, str, str], list[str]] = {}
        days = summary.groupby(["measure", "phase"])["day"].transform("nunique")
        for row in summary.assign(day=summary["day"].where(days > 1, EVERY_DAY)).itertuples():
            said = f"{row.group} {text.mean_and_sem(row.mean, row.sem)} (n = {row.n})"
            found.setdefault((row.measure, row.phase, row.day), []).append(said)
        return cls({key: "; ".join(groups) for key, groups in found.items()})

    def line(self, measure: str, phase: str, day: str = EVERY_DAY) -> str:
        return self.lines.get((measure, phase, day), "")


@dataclass(frozen=True)
class Comparisons:
    table: pd.DataFrame
    means: Means
    design: Design

    @property
    def tested(self) -> pd.DataFrame:
        return self.table[self.table["p"].notna()]

    def differed(self) -> dict[str, list[Table]]:
        """For each phase that was tested, its rows with a small adjusted p. Single days are always folded."""
        found = {}
        for phase, rows in self.tested.groupby("phase", sort=False):
            small = rows[rows["p_adjusted"] < ALPHA]
            detail = small["term"].map(lambda term: topic_of(term, self.design) in _IN_DETAIL).astype(bool)
            between = small[~detail]
            tables = (
                self._table("Between groups", between, folded=len(between) > LONGEST_OPEN // 2),
                self._table("Change over time, and single days or trials", small[detail], folded=True),
            )
            found[phase] = [table for table in tables if table.length]
        return found

    def by_family(self) -> dict[str, list[Table]]:
        """For each phase, a folded table for each family of measures."""
        found = {}
        for phase, rows in self.tested.groupby("phase", sort=False):
            families = rows["family"].str.removeprefix(f"{phase}: ").str.split(": ").str[0]
            found[phase] = [
                self._table(text.capital(family), own, folded=True)
                for family, own in rows.groupby(families, sort=False)
            ]
        return found

    def untested(self) -> Table:
        """A block for each reason."""
        blocks = [
            Block([[x.phase, text.title(x.measure), question(x, self.design)] for x in own.itertuples()], why)
            for why, own in self.table[self.table["p"].isna()].groupby("note", sort=False)
        ]
        return Table("Could not be tested", ["phase", "measure", "comparison"], blocks, folded=True)

    def _table(self, title: str, rows: pd.DataFrame, *, folded: bool) -> Table:
        notes = dict.fromkeys(filter(None, rows["note"]))
        marks = {note: str(number).translate(_SUPERSCRIPTS) for number, note in enumerate(notes, 1)}
        blocks = [
            Block(
                [self._cells(row, marks.get(row.note, "")) for row in own.itertuples()],
                text.capital(text.title(measure)),
                self.means.line(measure, phase),
            )
            for (measure, phase), own in rows.groupby(["measure", "phase"], sort=False)
        ]
        return Table(title, _HEADER, blocks, [f"{mark} {note}" for note, mark in marks.items()], folded)

    def _cells(self, row: Any, mark: str) -> list[str]:
        asked = question(row, self.design)
        if topic_of(row.term, self.design) is Topic.ONE_DAY and row.term.endswith(" day"):
            asked += "\n" + self.means.line(row.measure, row.phase, row.contrast.rpartition(", day ")[2])
        return [
            asked,
            *text.effect(row),
            row.effect_type,
            text.statistic(row),
            text.p_value(row.p),
            text.p_value(row.p_adjusted),
            row.test + mark,
        ]
