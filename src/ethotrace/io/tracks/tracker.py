"""Bio-Signal's Tracker (.dat), for place avoidance. Its header has lines like `%Name.0 ( values )`."""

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
from ethotrace.model.arena import Arena, Sector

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
    return replace(export, arena=_arena(header), notes=notes, events=_events(table))


def _events(table: Table) -> dict[str, Array]:
    """The states are 0 outside, 1 just entered, 2 shock, 3 between shocks, 4 just left, and 5 not seen."""
    if "state" not in table:
        return {}
    state, time_s = table.numbers("state"), table.numbers("1mstimestamp") / 1000
    state, time_s = state[state < 5], time_s[state < 5]
    before = np.r_[0, state[:-1]][: len(state)]
    return {"entrances": time_s[(before == 0) & (state > 0)], "shocks": time_s[(before != 2) & (state == 2)]}


def _sector(header: dict[str, str]) -> Sector | None:
    """Tracker's angles run anticlockwise on the screen, which is from +x towards −y."""
    angle, width, inner, outer = (
        float(n.replace(",", ".")) for n in header.get("ReinforcedSector", "0 0 0 0").split()
    )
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
            sector=_sector(header),
        )
    except (KeyError, ValueError):
        return None  # the user is then asked for it, as with any other format
