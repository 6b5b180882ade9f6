"""A lab's own table of measures: which columns hold numbers, and what their names say about them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.numbers import MISSING
from ethotrace.io.tables import Table
from ethotrace.model import Array, Measure

_DESIGN = re.compile(
    r"(recording|file|animal|subject|group|treatment|genotype|day|date|trial|session|arena|cohort|batch|block"
    r"|cage|litter|sex|room|rig)(_(no|number))?|(.*_)?id|(dose|age)(_.*)?|injection_s|index|unnamed_\d+|"
)
_COUNTED = re.compile(
    r"(.*_)?(n|number|counts?|episodes|retches|vomits|emesis|bouts|transitions|crossings|entries|entrances"
    r"|visits|shocks|errors|rears)(_.*)?"
)
_NOT_A_COUNT = re.compile(
    r"(.*_)?(mean|median|change|difference|per|rate|latency|duration|time|s|ms|min|cm|hz|percent)(_.*)?"
)
EVENTS = ("found_goal", "had_emesis")
_ANSWERS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_UNKNOWN = {"na", "n/a", "#n/a", "nan"}  # in a column of names, where `none` and `-` can be treatments


def names_in(table: Table, column: str) -> list[str]:
    """A column of names, such as those of animals or groups, of which no two differ only in how they are typed."""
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


def numbers_in(
    table: Table, factors: Sequence[str], chosen: Sequence[str] = ()
) -> tuple[dict[str, Array], list[str]]:
    """The columns that are mostly numbers and describe no design, or are `chosen`; and the names of the others."""
    numbers, skipped = {}, []
    for name in table.names:
        if name in (*factors, "day", "trial", "recording", "file", ""):
            continue
        cells = [cell for cell in table.text(name) if cell.casefold() not in MISSING]
        numeric = sum(bool(re.fullmatch(r"[-+−]?[.,]?\d[\d.,:'’\s]*([eE][-+]?\d+)?", cell)) for cell in cells)
        expected = bool(cells) and (name in EVENTS or name.endswith(("_s", "_cm")))
        if name not in chosen and (_DESIGN.fullmatch(name) or not (expected or numeric > len(cells) / 2)):
            skipped.append(name)
            continue
        if name in EVENTS and all(cell.casefold() in _ANSWERS for cell in cells):
            numbers[name] = np.array([_ANSWERS.get(cell.casefold(), np.nan) for cell in table.text(name)])
            continue
        numbers[name] = values = table.seconds(name) if name.endswith("_s") else table.numbers(name)
        if name in EVENTS:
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


def measure_named(name: str, numbers: dict[str, Array], written: dict[str, str]) -> Measure:
    """The kind of number that a column holds, judged by its name. `written` has each header as the file has it."""
    event = next((written[x] for x in EVENTS if x in numbers), None)
    if name == "latency_s" and event:
        return Measure(written[name], "censored", event=event)
    if _names_a_count(name) and not (numbers[name] % 1 > 0).any():
        phase = re.fullmatch(r"(|acute_|delayed_)(episodes|retches)", name)
        return Measure(
            written[name], "count", exposure=written.get(f"{phase[1]}observed_s") if phase else None
        )
    return Measure(written[name])


def _names_a_count(name: str) -> bool:
    return bool(_COUNTED.fullmatch(name)) and not _NOT_A_COUNT.fullmatch(name) and name not in EVENTS
