"""Comparing groups in any table of measures, with no study."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ethotrace.api.outcome import Outcome, PathLike, output_path, plural
from ethotrace.errors import InputError
from ethotrace.io.numbers import MISSING
from ethotrace.io.tables import Table, read_table, write_table
from ethotrace.model import Array
from ethotrace.model.names import simplify
from ethotrace.stats import comparison
from ethotrace.stats.comparison import Measure

_DESIGN = re.compile(
    r"(recording|file|animal|subject|group|treatment|genotype|day|date|trial|session|arena|cohort|batch|block"
    r"|cage|litter|sex|room)(_(no|number))?|(.*_)?id|(dose|age)(_.*)?|injection_s|index|unnamed_\d+|"
)
_COUNTED = re.compile(
    r"(.*_)?(n|number|counts?|episodes|retches|vomits|emesis|bouts|transitions|crossings|entries|entrances"
    r"|visits|shocks|errors|rears)(_.*)?"
)
_NOT_A_COUNT = re.compile(
    r"(.*_)?(mean|median|change|difference|per|rate|latency|duration|time|s|ms|min|cm|hz|percent)(_.*)?"
)
_EVENTS = ("found_goal", "had_emesis")
_ANSWERS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_UNKNOWN = {"na", "n/a", "#n/a", "nan"}  # in a column of names, where `none` and `-` can be treatments


def compare(
    table_path: PathLike,
    by: str,
    output: PathLike,
    *,
    strata: Sequence[str] = (),
    reference: str | None = None,
) -> Outcome:
    """Write a table that compares the groups in the column `by` on every numeric column."""
    source, by = Path(table_path), simplify(by)
    strata = [simplify(name) for name in ([strata] if isinstance(strata, str) else strata)]
    factors = ["animal", by, *strata]
    if len(set(factors)) < len(factors):
        raise InputError("The animals, the groups and each stratum need a column of their own.")
    table = read_table(source, factors)
    path = output_path(output, ".csv", [source])
    design = {name: _names(table, name) for name in (*factors, "day", "trial")}
    numbers, skipped = _numbers(table, factors)
    if not numbers:
        raise InputError(f"{source} has no column of numbers to compare. Give each measure a column.")
    written = {name: table.header[table.names.index(name)] for name in numbers}
    measures = [_measure(name, numbers, written) for name in numbers]
    exposures = {measure.exposure for measure in measures}
    measures = [measure for measure in measures if measure.name not in exposures]
    frame = pd.DataFrame(design | {written[name]: values for name, values in numbers.items()})
    try:
        result = comparison.compare(frame, by, measures, strata=strata, reference=reference)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if frame.loc[frame["animal"] != "", by].replace("", None).nunique() < 2:
        raise InputError(
            f"{source} has fewer than two groups under `{by}`. Choose the column that names them."
        )
    write_table(path, result.table)

    notes = [f"Not taken as measures: {', '.join(skipped)}."] if skipped else []
    notes += [
        f"{x.name} is taken as fully observed. If it is censored, name it latency_s and add a 0/1 column "
        f"{' or '.join(_EVENTS)}."
        for x in measures
        if "latency" in x.name.casefold() and x.kind != "censored"
    ]
    summary = f"Compared {plural(len(measures), 'measure')} by {by}. The table is {path}\n{result.methods}"
    return Outcome(summary.strip(), notes + result.notes, tables={"comparisons": result.table})


def _names(table: Table, column: str) -> list[str]:
    cells = ["" if cell.casefold() in _UNKNOWN else cell for cell in table.text(column)]
    spelled: dict[str, str] = {}
    for row, cell in enumerate(cells):
        # Other punctuation is kept, since it tells genotypes such as +/+ and +/- apart.
        key = "".join(unicodedata.normalize("NFKC", cell).casefold().split()).rstrip(".")
        if (other := spelled.setdefault(key, cell)) != cell:
            raise InputError(
                f"{table.place(row)}: {column} {cell!r} differs from {other!r} only in how it is typed. "
                "Spell them alike, or give them different names."
            )
    return cells


def _numbers(table: Table, factors: Sequence[str]) -> tuple[dict[str, Array], list[str]]:
    """The columns that are mostly numbers and describe no design, and the names of the others."""
    numbers, skipped = {}, []
    for name in table.names:
        if name in (*factors, "day", "trial", "recording", "file", ""):
            continue
        cells = [cell for cell in table.text(name) if cell.casefold() not in MISSING]
        numeric = sum(bool(re.fullmatch(r"[-+−]?[.,]?\d[\d.,:'’\s]*([eE][-+]?\d+)?", cell)) for cell in cells)
        expected = bool(cells) and (name in _EVENTS or name.endswith(("_s", "_cm")))
        if _DESIGN.fullmatch(name) or not (expected or numeric > len(cells) / 2):
            skipped.append(name)
            continue
        if name in _EVENTS and all(cell.casefold() in _ANSWERS for cell in cells):
            numbers[name] = np.array([_ANSWERS.get(cell.casefold(), np.nan) for cell in table.text(name)])
            continue
        numbers[name] = values = table.seconds(name) if name.endswith("_s") else table.numbers(name)
        if name in _EVENTS:
            _refuse(table, name, np.isfinite(values) & ~np.isin(values, (0, 1)), "is neither 0 nor 1")
        elif name.endswith(("latency_s", "observed_s")) or _names_a_count(name):
            _refuse(table, name, values < 0, "is negative")
    return numbers, skipped


def _refuse(table: Table, name: str, wrong: Array, cause: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"{table.place(row)}: {name} {table.text(name)[row]!r} {cause}. "
            "Correct it, or leave the cell empty if it is unknown."
        )


def _measure(name: str, numbers: dict[str, Array], written: dict[str, str]) -> Measure:
    event = next((written[x] for x in _EVENTS if x in numbers), None)
    if name == "latency_s" and event:
        return Measure(written[name], "censored", event=event)
    if _names_a_count(name) and not (numbers[name] % 1 > 0).any():
        phase = re.fullmatch(r"(|acute_|delayed_)(episodes|retches)", name)
        return Measure(
            written[name], "count", exposure=written.get(f"{phase[1]}observed_s") if phase else None
        )
    return Measure(written[name])


def _names_a_count(name: str) -> bool:
    return bool(_COUNTED.fullmatch(name)) and not _NOT_A_COUNT.fullmatch(name) and name not in _EVENTS
