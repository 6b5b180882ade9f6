"""A draft from an Rtrack experiment sheet and its arena files."""

import math
import re
from dataclasses import replace
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.access import read_bytes
from ethotrace.io.sheets import read_sheets, read_text
from ethotrace.io.tables import Table, find_tables
from ethotrace.io.tracks import ReadOptions, read_export
from ethotrace.model import Arena, Circle
from ethotrace.paths.quality_checks import CM_PER_UNIT
from ethotrace.study.starting.draft import GROUP_WORDS, Draft, Entry

_REQUIRED = ("trackid", "targetid", "arena", "trackfile")
_TICKS_PER_S = {
    "us": 1e6,
    "micros": 1e6,
    "ms": 1e3,
    "s": 1,
    "min": 1 / 60,
    "h": 1 / 3600,
    "hr": 1 / 3600,
    "d": 1 / 86400,
}
_BOUNDS = {"start_s": "pathstart", "end_s": "pathend"}
_LIKELY_DIAMETER_CM = (10, 500)  # outside this, a pool was measured in metres or millimetres


def experiment_sheet(path: Path) -> Table | None:
    """The file's table, if it is an experiment sheet."""
    if path.suffix.lower() not in (".xlsx", ".xls", ".csv", ".tsv", ".tab", ".txt"):
        return None
    try:
        head = read_bytes(path, 5000).replace(b"\0", b"").lower()
        if path.stat().st_size > 5e6 or (path.suffix.lower()[1] != "x" and b"_trackid" not in head):
            return None
        return next(iter(find_tables(read_sheets(path), _REQUIRED, {})), None)
    except InputError:
        return None  # reading it as a track says why


def from_rtrack(path: Path, table: Table, reading: ReadOptions) -> Draft:
    draft, files = Draft(), sorted(path.parent.rglob("*"), key=lambda file: len(file.parts))
    factors = {
        header: name
        for header, name in zip(table.header, table.names, strict=True)
        if header[:1] not in ("_", "")
    }
    group = next(
        (header for wanted in GROUP_WORDS for header, name in factors.items() if name == wanted), None
    )
    columns = {"animal": "targetid", "day": "day", "trial": "trial"} | {
        "group" if x == group else x: name for x, name in factors.items()
    }
    cells = {column: table.text(name) for column, name in columns.items()}
    bounds = {ours: table.seconds(name) for ours, name in _BOUNDS.items() if name in table}
    described: dict[str, dict[str, str]] = {}
    rows = zip(
        *map(table.text, ("trackid", "arena", "trackfile", "trackindex", "trackfileformat")), strict=True
    )
    for row, (name, arena_file, track_file, index, layout) in enumerate(rows):
        arena = re.sub(r"\.txt$", "", arena_file, flags=re.IGNORECASE)
        headless = layout.casefold().startswith("raw.nh.")
        chosen: dict[str, object] = {"trial": int(index)} if index.isdecimal() else {}
        chosen |= {"columns": ("1", "2", "3")} if headless else {}
        try:
            if arena not in described:
                source = _find(files, f"{arena}.txt", table.place(row))
                keys = _keys(source)
                draft.arenas[arena], described[arena] = _arena(source, keys), keys
            source = _find(files, track_file, table.place(row))
            export = read_export(source, reading.model_copy(update=chosen))
        except InputError as error:
            draft.problems += [] if f"Not added: {error}" in draft.problems else [f"Not added: {error}"]
            continue
        own = {column: values[row] for column, values in cells.items()} | {"arena": arena}
        own |= {"file_trial": index} if index.isdecimal() else {}
        # The bounds are in the track file's own unit of time.
        ticks = float(described[arena]["time.units"])
        window = {ours: float(x[row]) / ticks for ours, x in bounds.items() if not math.isnan(x[row])}
        own |= {ours: f"{value:.12g}" for ours, value in window.items()}
        scale = ticks if export.bare_time else 1  # a file that states its unit is in seconds already
        draft.entries.append(
            Entry(
                name,
                source.absolute(),
                own,
                replace(export.track, time_s=export.track.time_s / scale),
                export.unit,
                rewritten=scale != 1 or headless,
                window_s=(window.get("start_s"), window.get("end_s")),
            )
        )
    limits = {float(keys["trial.length"]) for keys in described.values() if "trial.length" in keys}
    draft.trial_limit_s = max(limits, default=None)
    if group and group.casefold() != "group":
        draft.notes.append(f"The column {group} became `group`.")
    return draft


def _find(files: list[Path], written: str, place: str) -> Path:
    ending = "/" + written.replace("\\", "/").casefold()
    matches = [
        file
        for file in files
        if file.as_posix().casefold().endswith(ending) or file.name.casefold() == ending[1:]
    ]
    if len(matches) != 1:
        raise InputError(
            f"{place}: {len(matches)} files named {written} are in or under the sheet's folder. One must be."
        )
    return matches[0]


def _keys(path: Path) -> dict[str, str]:
    lines = (line.partition("#")[0].partition("=") for line in read_text(path).splitlines())
    keys = {key.strip().casefold(): value.strip() for key, _, value in lines if value.strip()}
    unit = keys.get("time.units", "s")
    try:
        above, _, below = unit.partition("/")
        ticks = _TICKS_PER_S.get(unit.casefold()) or _positive(above) / _positive(below or "1")
        _positive(keys.get("trial.length", "1"))
    except ValueError:
        raise InputError(
            f"{path}: time.units must be one of {', '.join(_TICKS_PER_S)} or how many of the track's units make "
            "a second, and trial.length a number."
        ) from None
    return keys | {"time.units": str(ticks)}


def _positive(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise ValueError(text)
    return number


def _diameter_cm(path: Path, keys: dict[str, str]) -> float | None:
    if "arena.diameter" not in keys:
        return None
    stated = re.fullmatch(r"(\d+(?:\.\d*)?)\s*(mm|cm|m)?", keys["arena.diameter"].casefold())
    if stated and (stated[2] or _LIKELY_DIAMETER_CM[0] <= float(stated[1]) <= _LIKELY_DIAMETER_CM[1]):
        return float(stated[1]) * CM_PER_UNIT[stated[2] or "cm"] or None
    raise InputError(
        f"{path}: arena.diameter = {keys['arena.diameter']} is not a pool's width in centimetres. Write it as "
        "in `arena.diameter = 120`."
    )


def _arena(path: Path, keys: dict[str, str]) -> Arena:
    def circle(key: str) -> Circle:
        try:
            shape, x, y, radius = keys.get(key, "").split()
            return {"circle": Circle(centre=(float(x), float(y)), radius=float(radius))}[shape]
        except (ValueError, KeyError):
            raise InputError(
                f"{path}: write `{key} = circle x y radius`. A water maze needs circles."
            ) from None

    wall, sites = (
        circle("arena.bounds"),
        {key.replace(".", "_"): circle(key) for key in ("goal", "old.goal") if key in keys},
    )
    return Arena.model_validate(
        {
            "shape": "circle",
            "centre": wall.centre,
            "radius": wall.radius,
            "width_cm": _diameter_cm(path, keys),
            **sites,
        }
    )
