"""A draft from an Rtrack experiment sheet and its arena files."""

import re
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.sheets import read_sheets, read_text
from ethotrace.io.tables import Table, find_tables
from ethotrace.io.tracks import Reading, read_export
from ethotrace.model import Arena, Circle, Track
from ethotrace.study.starting.draft import Draft, Entry

_REQUIRED = ("trackid", "targetid", "arena", "trackfile")
_GROUPS = ("group", "treatment", "genotype", "strain", "condition")
_SECONDS = {"us": 1e-6, "micros": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "hr": 3600.0}


def experiment_sheet(path: Path) -> Table | None:
    """The file's table, if it is an experiment sheet."""
    if (
        path.suffix.lower() not in (".xlsx", ".xls", ".csv", ".tsv", ".tab", ".txt")
        or path.stat().st_size > 5e6
    ):
        return None
    if path.suffix.lower()[1] != "x" and b"_TrackID" not in path.read_bytes()[:5000].replace(b"\0", b""):
        return None
    try:
        return next(iter(find_tables(read_sheets(path), _REQUIRED, {})), None)
    except InputError:
        return None


def from_rtrack(path: Path, table: Table, reading: Reading) -> Draft:
    draft, files = Draft(), sorted(path.parent.rglob("*"), key=lambda file: len(file.parts))
    factors = {
        header: name
        for header, name in zip(table.header, table.names, strict=True)
        if header[:1] not in ("_", "")
    }
    group = next((header for wanted in _GROUPS for header, name in factors.items() if name == wanted), None)
    columns = {"animal": "targetid", "day": "day", "trial": "trial"} | {
        "group" if x == group else x: name for x, name in factors.items()
    }
    cells = {column: table.text(name) for column, name in columns.items()}
    described: dict[str, dict[str, str]] = {}
    rows = zip(*map(table.text, ("trackid", "arena", "trackfile", "trackindex")), strict=True)
    for row, (name, arena_file, track_file, index) in enumerate(rows):
        arena = re.sub(r"\.txt$", "", arena_file, flags=re.IGNORECASE)
        if arena not in described:
            source = _find(files, f"{arena}.txt", table.place(row))
            described[arena] = _keys(source)
            draft.arenas[arena] = _arena(source, described[arena])
        try:
            source = _find(files, track_file, table.place(row))
            export = read_export(
                source, reading.model_copy(update={"trial": int(index)}) if index.isdecimal() else reading
            )
        except InputError as error:
            draft.problems.append(f"Not added: {error}")
            continue
        own = {column: values[row] for column, values in cells.items()} | {"arena": arena}
        own |= {"file_trial": index} if index.isdecimal() else {}
        factor = float(described[arena]["time.units"])
        track = Track(export.track.time_s * factor, export.track.xy)
        draft.entries.append(Entry(name, source.absolute(), own, track, export.unit, rewritten=factor != 1))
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
        keys["time.units"] = str(_SECONDS.get(unit) or float(unit))
        float(keys.get("trial.length", 1))
    except ValueError:
        raise InputError(
            f"{path}: time.units must be one of {', '.join(_SECONDS)}, and trial.length a number."
        ) from None
    return keys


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
    return Arena.model_validate({"shape": "circle", "centre": wall.centre, "radius": wall.radius, **sites})
