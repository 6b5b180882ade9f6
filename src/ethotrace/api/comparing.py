"""Comparing groups in any table of measures, with no study."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ethotrace.api.outcome import Outcome, PathLike, output_path, written
from ethotrace.assays.registry import assay_that_measured
from ethotrace.errors import InputError
from ethotrace.io.measures import EVENTS, measure_named, names_in, numbers_in
from ethotrace.io.tables import Table, read_table, table_of
from ethotrace.model import Design, Measure
from ethotrace.model.names import plural, simplify
from ethotrace.stats import comparison
from ethotrace.study.results import REPORT

if TYPE_CHECKING:
    from ethotrace.assays.base import Assay, Compared

UNDECLARED = (
    "other measures"  # the family of the columns that an assay's own table has beside its declared ones
)


def compare(
    table_path: PathLike | pd.DataFrame,
    by: str,
    output: PathLike | None = None,
    *,
    strata: Sequence[str] = (),
    reference: str | None = None,
) -> Outcome:
    """Compare each group with the reference on every column of numbers, with the animal as the unit.

    A study's own table of measures is tested as `run` tests it, and its further columns form a family of their own.
    In any other table, a column's name says whether it is a count or a censored latency. Confidence intervals are
    not adjusted for the number of tests.

    Parameters
    ----------
    table_path : str, Path or DataFrame
        A row for each recording, with `animal` and perhaps `day` and `trial`.
    by : str
        The column that names the groups.
    output : str or Path, optional
        The CSV file to write.
    strata : sequence of str
        Columns, such as sex or cohort, within which the groups are compared.
    reference : str, optional
        By default a group with a name such as control or vehicle, or else the first. For a file in a study's
        `results`, this and the `strata` are by default those that the study declares.

    Returns
    -------
    Outcome
        With the table `comparisons`. Effects are in each measure's own units, or are ratios: see `effect_type`.

    Examples
    --------
    >>> frame = pd.DataFrame({"animal": list("abcdef"), "group": ["vehicle", "drug"] * 3, "cm": [1, 5, 2, 6, 3, 7]})
    >>> et.compare(frame, by="group").tables["comparisons"][["contrast", "effect", "p"]].round(3)
              contrast  effect      p
    0  drug vs vehicle     4.0  0.008
    """
    by, source = simplify(by), None if isinstance(table_path, pd.DataFrame) else Path(table_path)
    own = _declared_beside(source, by)
    strata = [
        simplify(name) for name in ([strata] if isinstance(strata, str) else strata or own.get("strata", ()))
    ]
    factors = ["animal", by, *strata]
    if len(set(factors)) < len(factors):
        raise InputError("The animals, the groups and each stratum need a column of their own.")
    table = read_table(source, factors) if source else table_of(table_path, "The table")
    if missing := [name for name in factors if name not in table]:
        raise InputError(
            f"{table.sheet.source} has no column `{missing[0]}`. It has: {', '.join(table.header)}."
        )
    path = output_path(output, ".csv", [source] if source else [])
    frame, measures, notes = _measures_of(table, factors)
    if reference is None:
        reference = next((level for level in own.get("levels", ())[:1] if level in set(frame[by])), None)
    try:
        design = Design.of(frame[frame["animal"] != ""], by, strata=strata, reference=reference)
        result = comparison.compare(frame, design, measures)
    except InputError as error:
        raise InputError(f"{table.sheet.source}: {error}") from None
    if len(design.levels) < 2:
        raise InputError(
            f"{table.sheet.source} has fewer than two groups under `{by}`. Choose the column that names them."
        )
    headline = f"Compared {plural(len(measures), 'measure')} by {by}."
    where = f"{written(path, result.table)}\n{result.methods}"
    return Outcome(headline, notes + result.notes, tables={"comparisons": result.table}, where=where)


def _declared_beside(source: Path | None, by: str) -> dict[str, Any]:
    """The design of the run that wrote this file, if one did and it compared by the same column."""
    record = REPORT.read_record(source.parent) if source else {}
    design = record.get("design", {})
    return design if source and source.name in record.get("files", ()) and design.get("by") == by else {}


def _measures_of(table: Table, factors: Sequence[str]) -> tuple[pd.DataFrame, list[Measure], list[str]]:
    """The rows to compare, their measures, and notes on how those were chosen."""
    assay, named = assay_that_measured(table.names), [*factors, "day", "trial"]
    texts = {
        name: table.text(name) for name in (assay.design_columns + assay.optional_columns if assay else ())
    }
    texts |= {name: names_in(table, name) for name in named}
    numbers, skipped = numbers_in(table, list(texts))
    if not numbers:
        raise InputError(
            f"{table.sheet.source} has no column of numbers to compare. Give each measure a column."
        )
    headers = {name: name if assay else table.header[table.names.index(name)] for name in numbers}
    frame = pd.DataFrame(texts | {headers[name]: values for name, values in numbers.items()})
    known, guessed = list[Measure](), [measure_named(name, numbers, headers) for name in numbers]
    if assay:
        empty = [name for name in skipped if not any(table.text(name))]
        compared = _as_declared(assay, frame.assign(**dict.fromkeys(empty, np.nan)), factors[1])
        frame, known = compared.table, list(compared.measures)
        guessed = [
            replace(x, exposure="observed_s") if x.name in compared.totals and "observed_s" in frame else x
            for x in guessed
        ]
        taken = {name for measure in known for name in (measure.name, measure.event)}
        guessed = [replace(x, family=UNDECLARED) for x in guessed if x.name not in taken]
        skipped = [name for name in skipped if name not in empty]
    notes = [f"Not taken as measures: {', '.join(skipped)}."] if skipped else []
    notes += [
        f"{x.name} is taken as fully observed. If it is censored, name it latency_s and add a 0/1 column "
        f"{' or '.join(EVENTS)}."
        for x in guessed
        if "latency" in x.name.casefold() and x.kind != "censored"
    ]
    exposures = {measure.exposure for measure in (*known, *guessed)}
    return frame, [*known, *(x for x in guessed if x.name not in exposures)], notes


def _as_declared(assay: "Assay[Any]", frame: pd.DataFrame, by: str) -> "Compared":
    from ethotrace.study.comparing import declared  # which loads much that other tables do not need

    analysed = frame.dropna(subset=frame.columns.intersection(["duration_s", "observed_s"]), how="all")
    return declared(assay, analysed, by)
