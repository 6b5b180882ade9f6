"""Reading `recordings.csv`."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.names import find_parts
from ethotrace.io.numbers import parse_seconds
from ethotrace.io.tables import Table, read_table
from ethotrace.model import Arena, Recording
from ethotrace.model.names import simplify, suggest
from ethotrace.study.columns import STANDARD_FACTORS, adopt, calls_a_probe
from ethotrace.study.settings import report

_UNKNOWN = ("n/a", "#n/a", "nan")  # but `NA`, `none` and `-` can be names of groups
_NOT_FACTORS = (
    "recording",
    "file",
    "arena",
    "background",
    "fps",
    "gaps_s",
    "point",
    "individual",
    "file_trial",
    "start_s",
    "end_s",
)


def read_design(
    path: Path,
    arenas: Mapping[str, Arena],
    faults: list[str] | None = None,
    declared: Sequence[str] = (),
    compared: Collection[str] = (),
) -> tuple[Recording, ...]:
    """The recordings of a study. Files are relative to the study folder. For `faults`, see `read_settings`.

    The assay reads the `declared` columns, and groups are made from the `compared` ones.
    """
    table, queries = adopt(read_table(path, ("recording", "file")), declared, compared)
    if not table.rows:
        raise InputError(f"{path} lists no recordings. Add a row for each.")
    columns = {name: table.text(name) for name in (*table.names, *_NOT_FACTORS) if name}
    factors = {
        name if name in STANDARD_FACTORS else written: columns[name]
        for name, written in zip(table.names, table.header, strict=True)
        if name and name not in _NOT_FACTORS
    }
    factors |= {
        name: [re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", x) for x in factors[name]]
        for name in ("day", "trial")
        if name in factors
    }
    factors |= {
        name: ["" if cell.casefold() in _UNKNOWN else cell for cell in factors[name]]
        for name in STANDARD_FACTORS
        if name in factors
    }
    if "probe" in declared:
        factors |= _probes(factors, len(table.rows))
    rates = table.numbers("fps") if "fps" in table else np.full(len(table.rows), np.nan)
    starts_s, ends_s = (
        table.seconds(name) if name in table else np.full(len(table.rows), np.nan)
        for name in ("start_s", "end_s")
    )
    recordings, found = [], [*queries, *_doubles(table)]
    for row, fps in enumerate(rates):
        cells = {name: columns[name][row] for name in _NOT_FACTORS}
        try:
            if not cells["recording"] or not cells["file"]:
                raise ValueError("`recording` and `file` must both be filled in.")
            if fps <= 0:
                raise ValueError("`fps` must be above zero, or empty.")
            start_s, end_s = _window(starts_s[row], ends_s[row])
            design = {name: values[row] for name, values in factors.items()}
            unplaced = len(arenas) > 1 and not cells["arena"] and Recording("", (), design).exclusion
            recordings.append(
                Recording(
                    id=cells["recording"],
                    files=find_parts(path.parent, cells["file"]),
                    design=design,
                    arena=None if unplaced else _arena(cells["arena"], arenas),
                    read_options=_read_options(cells),
                    gaps_s=_gaps(cells["gaps_s"]),
                    fps=None if np.isnan(fps) else float(fps),
                    background=find_parts(path.parent, cells["background"])[0]
                    if cells["background"]
                    else None,
                    start_s=start_s,
                    end_s=end_s,
                )
            )
        except ValueError as error:
            found.append(f"{table.place(row)}: {error}")
    report(found, faults)
    return tuple(recordings)


def _probes(factors: Mapping[str, Sequence[str]], count: int) -> dict[str, list[str]]:
    """The `probe` column, filled in wherever another, such as `phase`, calls the trial one."""
    called = [any(calls_a_probe(x, cells[row]) for x, cells in factors.items()) for row in range(count)]
    header = next((x for x in factors if simplify(x) == "probe"), "probe")
    stated = factors.get(header, [""] * count)
    return (
        {header: [cell or "yes" * x for cell, x in zip(stated, called, strict=True)]} if any(called) else {}
    )


def _doubles(table: Table) -> list[str]:
    first: dict[str, int] = {}
    return [
        f"{table.place(row)}: recording {name} is already on line {table.lines[first[name]]}. Give each its own name."
        for row, name in enumerate(table.text("recording"))
        if name and first.setdefault(name, row) != row
    ]


def _arena(name: str, arenas: Mapping[str, Arena]) -> Arena | None:
    if name and name not in arenas:
        raise ValueError(f"study.toml has no [arenas.{name}].{suggest(name, arenas) or ' Add it.'}")
    if not name and len(arenas) > 1:
        raise ValueError(
            f"study.toml has several arenas, so the `arena` column must name one: {', '.join(arenas)}."
        )
    return arenas[name] if name else next(iter(arenas.values()), None)


def _read_options(cells: Mapping[str, str]) -> dict[str, str | int]:
    if cells["file_trial"] and not (cells["file_trial"].isdecimal() and int(cells["file_trial"])):
        raise ValueError("`file_trial` counts the trials of a file from 1. Correct it, or leave it empty.")
    chosen: dict[str, str | int] = {
        "point": cells["point"],
        "individual": cells["individual"],
        "trial": int(cells["file_trial"] or 0),
    }
    return {key: value for key, value in chosen.items() if value}


def _window(start_s: float, end_s: float) -> tuple[float | None, float | None]:
    if start_s < 0 or end_s <= np.nan_to_num(start_s):
        raise ValueError("`start_s` must be 0 or more, and `end_s` later. Correct them, or leave them empty.")
    return None if np.isnan(start_s) else float(start_s), None if np.isnan(end_s) else float(end_s)


def _gaps(cell: str) -> tuple[float, ...]:
    try:
        gaps_s = tuple(parse_seconds(gap, ".") for gap in cell.replace(";", " ").split())
    except ValueError:
        gaps_s = (np.nan,)
    if not all(gap >= 0 for gap in gaps_s):
        raise ValueError(
            f"gaps_s {cell!r} must be seconds or h:mm:ss, with spaces between, such as `0 90 0`."
        )
    return gaps_s
