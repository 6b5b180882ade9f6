"""Comparing groups in any table of measures, with no study."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ethotrace.api.outcome import Outcome, PathLike, output_path, written
from ethotrace.assays.registry import assay_that_measured
from ethotrace.assays.settings import CompareSettings
from ethotrace.errors import InputError
from ethotrace.io.measures import EVENTS, measure_named, names_in, numbers_in
from ethotrace.io.tables import Table, read_table, table_of
from ethotrace.model import Design, Measure
from ethotrace.model.design import Names, as_names
from ethotrace.model.names import plural, simplify
from ethotrace.stats import comparison
from ethotrace.study.results import REPORT
from ethotrace.study.settings import validated

if TYPE_CHECKING:
    from ethotrace.assays.base import Assay, Compared

UNDECLARED = (
    "other measures"  # the family of the columns that an assay's own table has beside its declared ones
)


def compare(
    table_path: PathLike | pd.DataFrame,
    by: Names,
    output: PathLike | None = None,
    *,
    strata: Names = (),
    reference: Names | None = None,
    order: Names = (),
    paired: bool = False,
    cluster: str | None = None,
    primary: Names = (),
    measures: Names = (),
    summary: PathLike | None = None,
) -> Outcome:
    """Compare groups on the columns of numbers in a table, phase by phase, with the animal as the unit.

    A study's own table of measures is tested as `run` tests it, with what the study declares as the defaults, and its
    further columns form a family of their own. In any other table, a column's name says whether it is a count or a
    censored latency. Confidence intervals are not adjusted for the number of tests.

    Parameters
    ----------
    table_path : str, Path or DataFrame
        A row for each recording, with `animal` and perhaps `phase`, `day` and `trial`.
    by : str or sequence of str
        The column that names the groups. Several are crossed, and their interactions are tested.
    output : str or Path, optional
        The CSV file to write.
    strata : str or sequence of str
        Columns, such as cohort, within which the groups are compared.
    reference : str or sequence of str, optional
        The level of each factor that the others are set against. By default it is the first in `order`, or one with
        a name such as control or vehicle, or else the first.
    order : sequence of str
        Levels, in the order in which to list them.
    paired : bool
        Whether an animal that is in several groups is one animal, to be compared with itself.
    cluster : str, optional
        A column, such as cage or litter, whose animals are not independent.
    primary : str or sequence of str
        The measures that the study was designed to test. They form a family of their own.
    measures : str or sequence of str
        The columns to test; by default all.
    summary : str or Path, optional
        A CSV file for n, mean, SD, SEM and median by phase, day and group.

    Returns
    -------
    Outcome
        With the tables `comparisons` and `summary`. Effects are in each measure's own units, or are ratios: see
        `effect_type`.

    Examples
    --------
    >>> frame = pd.DataFrame({"animal": list("abcdef"), "group": ["vehicle", "drug"] * 3, "cm": [1, 5, 2, 6, 3, 7]})
    >>> et.compare(frame, by="group").tables["comparisons"][["contrast", "effect", "p"]].round(3)
              contrast  effect      p
    0  drug vs vehicle     4.0  0.008
    """
    source = None if isinstance(table_path, pd.DataFrame) else Path(table_path)
    given = {"by": by, "strata": strata, "reference": reference, "order": order, "paired": paired}
    asked = _asked(source, given | {"cluster": cluster, "primary": primary})
    columns = ["animal", *asked.columns]
    table = read_table(source, columns) if source else table_of(table_path, "The table")
    if missing := [name for name in columns if name not in table]:
        raise InputError(
            f"{table.sheet.source} has no column `{missing[0]}`. It has: {', '.join(table.header)}."
        )
    path = output_path(output, ".csv", [source] if source else [])
    summary_path = output_path(summary, ".csv", [x for x in (source, path) if x])
    frame, found, notes = _measures_of(table, asked, as_names(measures))
    try:
        chosen = _named(found, (*as_names(measures), *asked.primary)) if measures else found
        first = tuple(x.name for x in _named(found, asked.primary))
        design = replace(asked.design_of(frame[frame["animal"] != ""]), primary=first)
        result = comparison.compare(frame, design, chosen)
    except InputError as error:
        raise InputError(f"{table.sheet.source}: {error}") from None
    if lone := [name for name, levels in design.factors.items() if len(levels) < 2]:
        raise InputError(
            f"{table.sheet.source} has fewer than two groups under `{lone[0]}`. Choose the column that names them."
        )
    headline = (
        f"Compared {plural(len({x.name for x in chosen}), 'measure')} by {' and '.join(design.factors)}."
    )
    where = f"{written(path, result.table)} {written(summary_path, result.summary)}".strip()
    tables = {"comparisons": result.table, "summary": result.summary}
    return Outcome(headline, notes + result.notes, tables=tables, where=f"{where}\n{result.methods}")


def _asked(source: Path | None, given: dict[str, Any]) -> CompareSettings:
    """What is given, over what the study declares whose run wrote this file, if it compared by the same columns."""
    record = REPORT.read_record(source.parent) if source else {}
    own = (
        record.get("settings", {}).get("compare", {})
        if source and source.name in record.get("files", ())
        else {}
    )
    same = [*map(simplify, as_names(own.get("by", ())))] == [*map(simplify, as_names(given["by"]))]
    layers = (own if same else {}, given)
    return validated(CompareSettings, {"by": ()} | {key: x for one in layers for key, x in one.items() if x})


def _named(measures: Sequence[Measure], names: Sequence[str]) -> list[Measure]:
    known = {simplify(x.name) for x in measures}
    if unknown := [name for name in names if simplify(name) not in known]:
        every = ", ".join(dict.fromkeys(x.name for x in measures))
        raise InputError(f"{unknown[0]!r} is not one of its measures. Choose from: {every}.")
    return [x for name in dict.fromkeys(map(simplify, names)) for x in measures if simplify(x.name) == name]


def _measures_of(
    table: Table, asked: CompareSettings, chosen: Sequence[str]
) -> tuple[pd.DataFrame, list[Measure], list[str]]:
    """The rows to compare, their measures, and notes on how those were chosen."""
    assay, named = (
        assay_that_measured(table.names),
        ["animal", *asked.columns, "phase", "probe", "day", "trial"],
    )
    texts = {name: table.text(name) for name in (assay.columns if assay else ())}
    texts |= {name: names_in(table, name) for name in named}
    numbers, skipped = numbers_in(table, list(texts), [simplify(name) for name in chosen])
    if not numbers:
        raise InputError(
            f"{table.sheet.source} has no column of numbers to compare. Give each measure a column."
        )
    headers = {name: name if assay else table.header[table.names.index(name)] for name in numbers}
    frame = pd.DataFrame(texts | {headers[name]: values for name, values in numbers.items()})
    known, guessed = list[Measure](), [measure_named(name, numbers, headers) for name in numbers]
    if assay:
        empty = [name for name in skipped if not any(table.text(name))]
        compared = _as_declared(assay, frame.assign(**dict.fromkeys(empty, np.nan)), asked)
        if compared.waiting:
            raise InputError(f"{table.sheet.source}: {compared.waiting}")
        frame, known = compared.table, list(compared.measures)
        guessed = [
            replace(x, exposure="observed_s") if x.name in compared.totals and "observed_s" in frame else x
            for x in guessed
        ]
        taken = {name for measure in known for name in (measure.name, measure.event)}
        guessed = [replace(x, family=UNDECLARED) for x in guessed if x.name not in taken]
        skipped = [name for name in skipped if name not in empty]
    notes = [f"Not taken as measures: {', '.join(skipped)}."] if skipped and not chosen else []
    notes += [
        f"{x.name} is taken as fully observed. If it is censored, name it latency_s and add a 0/1 column "
        f"{' or '.join(EVENTS)}."
        for x in guessed
        if "latency" in x.name.casefold() and x.kind != "censored"
    ]
    exposures = {measure.exposure for measure in (*known, *guessed)}
    return frame, [*known, *(x for x in guessed if x.name not in exposures)], notes


def _as_declared(assay: "Assay[Any]", frame: pd.DataFrame, asked: CompareSettings) -> "Compared":
    from ethotrace.study.comparing import declared  # which loads much that other tables do not need

    analysed = frame.dropna(subset=frame.columns.intersection(["duration_s", "observed_s"]), how="all")
    return declared(assay, analysed, Design.of(analysed, [simplify(name) for name in asked.by]))
