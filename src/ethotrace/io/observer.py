"""The Observer XT's event logs, with the present names of columns or the older ones."""

import re

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.events import Columns, ScoredRow, events_in
from ethotrace.io.sheets import Sheet
from ethotrace.io.tables import Table, find_tables
from ethotrace.model import Array

_SPELLINGS = {"behavior": ("behaviour", "behavior_name"), "observation": ("observation_name",)}
_TIME = "(?:time_relative|relative_time)"
_SECONDS = "(_(sf|s|sec|seconds|s_f+|ss_f+|s_d+|ss_d+))?"
_CLOCK = "_(hmsf?|h+_m+_s+(_[fd]+)?)"
_DECIMALS = 3  # The Observer keeps milliseconds


def find(sheet: Sheet) -> list[ScoredRow] | None:
    for table in find_tables([sheet], ("behavior", "event_type"), _SPELLINGS):
        if times := _named(table, f"{_TIME}({_SECONDS}|{_CLOCK})"):
            columns = Columns(
                times[0],
                "behavior",
                duration=next(iter(_named(table, f"duration({_SECONDS}|{_CLOCK})")), ""),
                recording=table.first_of("observation"),
                status="event_type",
            )
            scored = table.only([bool(name) for name in table.text("behavior")])  # other rows are comments
            return events_in(scored, columns, starts=_finest_times(scored))
    return None


def _named(table: Table, pattern: str) -> list[str]:
    return [name for name in table.names if re.fullmatch(pattern, name)]


def _finest_times(table: Table) -> Array:
    """Each row's time from the column that gives it most exactly.

    No column is always best: `_sf` has six significant digits, and a spreadsheet that saves `_hmsf` again may
    round it to tenths and drop its hours.
    """
    counted = [table.seconds(name) for name in _named(table, _TIME + _SECONDS)]
    clocks = []
    for name in _named(table, _TIME + _CLOCK):
        try:
            clocks.append(_clock(table, name))
        except InputError:
            if not counted:  # a spoilt column does no harm beside a sound one
                raise
    choices = np.array([*clocks, *counted])
    decimals = sum(np.abs(choices.round(n) - choices.round(_DECIMALS)) > 1e-7 for n in range(_DECIMALS))
    usable = np.isfinite(choices)
    if counted:  # a clock that is further from the seconds than their rounding has been spoilt
        step = 10.0 ** -np.asarray(decimals)[len(clocks)]
        usable &= ~(np.abs(choices - counted[0]) > step + 1e-5 * counted[0])
    return choices[np.where(usable, decimals, -1).argmax(axis=0), np.arange(choices.shape[1])].round(6)


def _clock(table: Table, name: str) -> Array:
    for row, cell in enumerate(table.text(name)):
        if cell and ":" not in cell:
            raise InputError(f"{table.place(row)}: {name} {cell!r} is not h:mm:ss. Export the log again.")
    time_s = table.seconds(name)
    if name == "time_relative_hms" and "time_relative_f" in table:
        return np.floor(time_s) + table.numbers("time_relative_f") / 1000
    return time_s
