"""EthoVision XT's raw data, as a workbook with a sheet for each arena and subject, or as text.

In any language, the table starts with trial time and recording time, and has a row of units under its header.
"""

from dataclasses import replace
from functools import partial

from ethotrace.errors import InputError
from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks.columns import LENGTHS, SECONDS, Samples, pairs, pick_pair
from ethotrace.io.tracks.export import Export, ReadOptions, Trial
from ethotrace.io.tracks.facts import facts_of
from ethotrace.model.names import simplify

_USER_DEFINED = ("user_defined", "benutzerdefiniert", "utilisateur", "usuario", "utente", "gebruiker")
_OWN = ("subject_id", "trial_id", "arena_id")  # EthoVision's counters, which are no animal's name


def find(sheet: Sheet) -> list[Trial]:
    following = dict(sheet.headings)
    for row, names in sheet.headings:
        units, points = following.get(row + 1, []), pairs(names)
        by_units = len(units) > 3 and units[0] in SECONDS and units[1] in SECONDS
        if by_units and not points and units[2] in LENGTHS and units[2] == units[3] and len(names) > 3:
            points = {"centre": (names[2], names[3])} if not names[2].startswith("dist") else {}
        times = [name for name in names if name.removesuffix("_s") in ("recording_time", "trial_time")]
        if points and (times or (by_units and _counts_header(sheet))):
            time = min(times) if times else names[1]  # recording time, if there are both
            return [Trial(partial(_read, sheet, row, time, points), sheet.name)]
    return []


def _counts_header(sheet: Sheet) -> bool:
    """Whether the sheet starts as `Number of header lines: 38` does."""
    return any(len(names) > 1 and names[1].isdecimal() for _, names in sheet.headings[:3])


def _read(
    sheet: Sheet, row: int, time: str, points: dict[str, tuple[str, str]], options: ReadOptions
) -> Export:
    samples = Samples.below(sheet, row)
    if len(samples.table.rows) == 1 and not any(samples.table.rows[0][1:]):
        raise InputError(
            f"{samples.table.place(0)} says {samples.table.rows[0][0]!r} and has no samples. "
            "Acquire the trial again, or leave it out."
        )
    pair = pick_pair(sheet.source, points, options.point)
    export = samples.export("EthoVision XT", samples.seconds(time, options), pair)
    return replace(export, facts=_facts(sheet.rows[:row]))


def _facts(header: list[list[str]]) -> dict[str, str]:
    variables = [(cells[0], cells[1] if len(cells) > 1 else "") for cells in header if cells]
    for row, (name, value) in enumerate(variables):
        if not value and any(word in simplify(name) for word in _USER_DEFINED):
            return facts_of(variables[row + 1 :])
    # With no heading to tell the user's variables from EthoVision's, keep those whose meaning is known.
    facts = facts_of(variable for variable in variables if simplify(variable[0]) not in _OWN)
    return {name: facts[name] for name in ("animal", "group", "day", "trial") if name in facts}
