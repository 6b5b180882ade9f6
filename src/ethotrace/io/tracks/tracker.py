"""Bio-Signal's Tracker (.dat), for place avoidance and water mazes. Its header has lines like `%Name.0 ( values )`."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.sheets import Sheet
from ethotrace.io.tables import Table
from ethotrace.io.tracks.clock import timed
from ethotrace.io.tracks.export import Export, ReadOptions, Trial
from ethotrace.model import Array
from ethotrace.model.arena import Arena, Circle, Sector

_FACTS = ("Date", "Time", "Paradigm", "Frame", "ReinforcedSector")


def find(sheet: Sheet) -> list[Trial]:
    starts = any(cells[:1] == ["%%BEGIN_HEADER"] for cells in sheet.rows[:5])
    return [Trial(partial(_read, sheet))] if starts else []


def _read(sheet: Sheet, options: ReadOptions) -> Export:
    end = next((row for row, cells in enumerate(sheet.rows) if "%%END_HEADER" in cells), None)
    if end is None:
        raise InputError(f"{sheet.source} has no %%END_HEADER, so it was cut short. Copy it again.")
    lines = ((sheet.delimiter or " ").join(filter(None, cells)) for cells in sheet.rows[:end])
    header = {said[1]: said[2].strip() for line in lines if (said := re.match(r"%(\w+)\.0\s*\((.*)\)", line))}
    names = header.get("Sample", "").split()
    width = max(map(len, sheet.rows[end:]))
    table = Table.below(sheet, end, {}, names + [""] * (width - len(names)))
    x = next((name for name in table.names if name.endswith("x") and f"{name[:-1]}y" in table), None)
    if x is None or "1mstimestamp" not in table:
        raise InputError(f"{sheet.source}: %Sample.0 names no time stamp, x and y. Copy the file again.")
    xy = np.c_[table.numbers(x), table.numbers(f"{x[:-1]}y")]
    xy[(xy == 0).all(axis=1)] = np.nan
    track, notes = timed(sheet.source, table.numbers("1mstimestamp") / 1000, xy, table.place, {}, "px")
    export = Export(track, "Tracker", {name: header[name] for name in _FACTS if name in header})
    return replace(export, arena=_arena(header), notes=notes, events=_events(table, header))


def _events(table: Table, header: dict[str, str]) -> dict[str, Array]:
    """The states are 0 outside, 1 just entered, 2 shock, 3 between shocks, 4 just left, and 5 not seen.

    Where the place is a goal, 3 means that the animal has stayed on it long enough to have arrived.
    """
    if "state" not in table:
        return {}
    state, time_s = table.numbers("state"), table.numbers("1mstimestamp") / 1000
    state, time_s = state[state < 5], time_s[state < 5]
    before = np.r_[0, state[:-1]][: len(state)]
    if _has_goal(header):
        return {"arrivals": time_s[(before != 3) & (state == 3)]}
    return {"entrances": time_s[(before == 0) & (state > 0)], "shocks": time_s[(before != 2) & (state == 2)]}


def _reinforced(header: dict[str, str]) -> list[float]:
    return [float(n.replace(",", ".")) for n in header.get("ReinforcedSector", "0 0 0 0").split()]


def _has_goal(header: dict[str, str]) -> bool:
    """A goal is a circle of three numbers, and a sector has four."""
    return header.get("Paradigm") == "PlacePreference" or len(header.get("ReinforcedSector", "").split()) == 3


def _goal(header: dict[str, str]) -> Circle | None:
    numbers = _reinforced(header)
    return (
        Circle(centre=(numbers[0], numbers[1]), radius=numbers[2])
        if len(numbers) == 3 and numbers[2] > 0
        else None
    )


def _sector(header: dict[str, str]) -> Sector | None:
    """Tracker's angles run anticlockwise on the screen, which is from +x towards −y."""
    angle, width, inner, outer = _reinforced(header)
    return (
        Sector(angle_deg=-angle % 360, width_deg=width, inner=inner, outer=outer)
        if 0 < width <= 180
        else None
    )


def _arena(header: dict[str, str]) -> Arena | None:
    stated = ("ArenaCenterXY", "ArenaDiameter_m", "TrackerResolution_PixPerCM")
    try:
        x, y, diameter_m, per_cm = (float(n.replace(",", ".")) for key in stated for n in header[key].split())
        return Arena(
            shape="circle",
            centre=(x, y),
            radius=round(diameter_m * 50 * per_cm, 3),
            width_cm=diameter_m * 100,
            goal=_goal(header),
            sector=None if _has_goal(header) else _sector(header),
        )
    except (KeyError, ValueError):
        return None  # the user is then asked for it, as with any other format
