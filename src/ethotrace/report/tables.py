"""Tables as the page shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

import pandas as pd

from ethotrace.model import Design, Recording
from ethotrace.model.names import plural, words
from ethotrace.model.recording import design_table
from ethotrace.report import text

CLIPS = "clips"  # a column of this name holds relative paths, separated by spaces
LONGEST_OPEN = 24  # rows; a longer table is folded


@dataclass(frozen=True)
class Links:
    addresses: Sequence[str]


@dataclass(frozen=True)
class Block:
    """Rows of a table, under a heading of their own if they have one."""

    rows: Sequence[Sequence[str | Links]]
    heading: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    blocks: Sequence[Block]
    footnotes: Sequence[str] = ()
    folded: bool = False

    @property
    def length(self) -> int:
        return sum(len(block.rows) for block in self.blocks)


def plain_table(title: str, table: pd.DataFrame) -> Table:
    header = [text.title(str(name)) for name in table.columns]
    return Table(title, header, [Block(_rows(table))], folded=len(table) > LONGEST_OPEN)


def _rows(table: pd.DataFrame) -> list[list[str | Links]]:
    return [
        [
            Links([quote(path) for path in cell.split()]) if name == CLIPS else cell
            for name, cell in zip(table.columns, map(text.cell, row), strict=True)
        ]
        for row in table.itertuples(index=False)
    ]


def design_counts(recordings: Sequence[Recording], design: Design) -> Table:
    """The animals, any clusters and the recordings of each group in each phase."""
    given = design_table(recordings)
    located = design.locate(given).assign(animal=[r.animal or None for r in recordings])
    groups = [name for name, _ in design.groups(located)]

    def counts(rows: pd.DataFrame) -> str:
        animals = rows["animal"].nunique()
        said = plural(animals, "animal") if animals else "animals not stated"
        if design.cluster in rows:
            said += f" ({design.cluster}: {rows[design.cluster].nunique()})"
        return f"{said}, {plural(len(rows), 'recording')}" if len(rows) else ""

    parts = dict(design.parts(located))
    rows = [
        [words(part) or "all", *(counts(own[own["group"] == x]) for x in groups)]
        for part, own in parts.items()
    ]
    if len(parts) > 1:
        return Table("", ["phase", *groups], [Block(rows)])
    return Table("", [design.by, "size"], [Block(list(zip(groups, rows[0][1:], strict=True)))])


def summary_tables(summary: pd.DataFrame) -> list[Table]:
    """A folded table for each phase, with a block for each measure."""
    tables = []
    for phase, rows in summary.groupby("phase", sort=False):
        empty = {"day": rows["day"].nunique() < 2, "censored": rows["censored"].isna().all()}
        shown = rows.drop(columns=["measure", "phase", *(name for name in empty if empty[name])])
        blocks = [
            Block(_rows(own), text.capital(text.title(measure)))
            for measure, own in shown.groupby(rows["measure"], sort=False)
        ]
        header = [text.title(name) for name in shown.columns]
        tables.append(Table(words(phase) or "All measures", header, blocks, folded=True))
    return tables
