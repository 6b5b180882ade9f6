"""Columns that nearly name one of ours: taken where meaning and unit are sure, and otherwise queried."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from ethotrace.io.tables import Table
from ethotrace.io.tracks.facts import SPELLINGS
from ethotrace.model.names import simplify
from ethotrace.model.occasions import ONLY_A_PROBE
from ethotrace.model.recording import NO_REASON

STANDARD_FACTORS = ("animal", "group", "day", "trial")
_SHARED = (*STANDARD_FACTORS, "exclude", "fps", "gaps_s", "start_s", "end_s", "point", "file_trial")
_SECONDS_IN = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 0.001),
}
# Words that add nothing to a name: `is_probe`, `probe trial` and `Probe (y/n)` are all `probe`.
_FILLERS = frozenset(
    "is was a trial test flag yes no y n id nr num number name reason for of from analysis".split()
)
_TIME_FILLERS = frozenset("time times at of in trial analysis recording video".split())
_OTHER_CLOCKS = frozenset("frame frames sample clock date hh mm ss m offset delay".split())
_SAME = {
    **{name: [x for x in others if x != "id"] for name, others in SPELLINGS.items()},
    "exclude": ["exclusion", "omit", "omitted", "discard", "discarded"],
    "fps": ["frame_rate", "framerate", "frame_rate_hz", "frame_rate_fps", "frames_per_second", "frames_s"],
    "point": ["body_part", "bodypart"],
    "start": ["begin", "release"],
    "end": ["stop", "finish"],
}
_PERHAPS = {
    "animal": ["id"],
    "exclude": ["include", "included", "use", "keep", "valid", "skip", "ignore", "drop", "remove", "removed"],
    "fps": ["hz", "sample_rate", "sampling_rate", "sampling_rate_hz"],
}
_KINDS_OF_TRIAL = {"phase", "stage", "session", "day", "trial", "test", "type", "task", "protocol"}
_TYPO = 0.8  # the likeness of `trail` to `trial`


@dataclass(frozen=True)
class Meaning:
    name: str  # of our column
    sure: bool = True
    seconds: float = 1.0  # in one of its units, if it holds times


def meaning_of(header: str, declared: Iterable[str] = ()) -> Meaning | None:
    """Which of our columns, or of those that an assay has `declared`, a header stands for."""
    ours, written = (*_SHARED, *declared), simplify(header)
    if written in ours:
        return Meaning(written)
    words = simplify(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", header)).split("_")
    for name in ours:
        if found := _as_time(words, name) if name.endswith("_s") else _as_word(words, name):
            return found
    doubtful = (name for name in ours if _resembles(words, name))
    return next((Meaning(name, sure=False) for name in doubtful), None)


def headers_by_name(headers: Iterable[str]) -> dict[str, str]:
    """Each header under its simplified name, and under that of the standard factor for which it stands."""
    exact = {simplify(header): header for header in headers}
    near = {
        meaning.name: header
        for header in reversed(exact.values())
        if (meaning := meaning_of(header)) and meaning.sure and meaning.name in STANDARD_FACTORS
    }
    return near | exact


def calls_a_probe(header: str, cell: str) -> bool:
    """Whether a cell gives the kind of trial as a probe. A remark or a group that mentions one does not."""
    return bool(_KINDS_OF_TRIAL & {*simplify(header).split("_")} and ONLY_A_PROBE.fullmatch(simplify(cell)))


def adopt(table: Table, declared: Sequence[str], kept: Collection[str] = ()) -> tuple[Table, list[str]]:
    """The table with our names and units, and a query for each column that is in doubt.

    Columns whose simplified names are `kept` are known to be factors, and stay as they are.
    """
    headers = {name: header for name, header in zip(table.names, table.header, strict=True) if name}
    columns = {name: table.text(name) for name in headers}
    filled = {name for name, cells in columns.items() if any(cells)}
    queries = []
    for name, header in list(headers.items()):
        meaning = meaning_of(header, declared)
        if meaning is None or meaning.name == name or name in kept or name not in filled:
            continue
        ours, cells = meaning.name, columns[name]
        if not meaning.sure or (meaning.seconds != 1 and ":" in "".join(cells)):
            if _matters(ours, cells, answered=ours in filled):
                queries.append(f"{table.sheet.source}: {_query(header, ours)}")
            continue
        if meaning.seconds != 1:
            cells = (_lists_in_seconds if ours == "gaps_s" else _in_seconds)(table, name, meaning.seconds)
        pairs = list(zip(columns.get(ours, cells), cells, strict=True))
        clash = next((row for row, pair in enumerate(pairs) if _differ(ours, *pair)), None)
        if clash is None:
            columns[ours], headers[ours] = [a or b for a, b in pairs], ours
            del columns[name]
        elif not (ours in STANDARD_FACTORS and ours in filled):  # else it is another thing, as an ear tag is
            queries.append(
                f"{table.place(clash)}: `{header}` gives {cells[clash]!r} for `{ours}`, but another column "
                f"gives {pairs[clash][0]!r}. Keep one of them, and name it `{ours}`."
            )
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return replace(table, header=[headers[x] for x in columns], names=list(columns), rows=rows), queries


def _forms(stem: str) -> set[str]:
    return {stem, f"{stem}d", f"{stem}ed", f"{stem.removesuffix('ion')}ed", *_SAME.get(stem, ())}


def _as_word(words: Sequence[str], name: str) -> Meaning | None:
    telling = [word for word in words if word == name or word not in _FILLERS]
    return Meaning(name) if {"_".join(words), "_".join(telling)} & _forms(name) else None


def _as_time(words: Sequence[str], name: str) -> Meaning | None:
    """A time is sure only with its unit: `10:30:00` may be the time of day, and `5` may be minutes."""
    stem = name.removesuffix("_s")
    units = [_SECONDS_IN[word] for word in words if word in _SECONDS_IN]
    telling = "_".join(word for word in words if word not in {*_SECONDS_IN, *_TIME_FILLERS, *_OTHER_CLOCKS})
    shortened = len(telling) > 2 and stem.startswith(telling)
    if not shortened and telling not in _forms(stem) | {f"{stem}time"}:
        return None
    return (
        Meaning(name, True, units[0])
        if len(units) == 1 and not _OTHER_CLOCKS & {*words}
        else Meaning(name, False)
    )


def _resembles(words: Sequence[str], name: str) -> bool:
    """Whether a header is a usual other word for a column, mistypes it, or has it among other words."""
    written, stem = "_".join(words), name.removesuffix("_s")
    if written in _PERHAPS.get(name, ()) or _mistyped(written.removesuffix("_s"), stem):
        return True
    if name.endswith("_s"):
        return stem in words and bool({"time", *_SECONDS_IN} & {*words})
    return name not in (*STANDARD_FACTORS, "point") and bool(_forms(name) & {*words})


def _mistyped(written: str, name: str) -> bool:
    return abs(len(written) - len(name)) <= 1 and SequenceMatcher(None, written, name).ratio() >= _TYPO


def _matters(ours: str, cells: Sequence[str], *, answered: bool) -> bool:
    """Whether a doubtful column could hold what ours does. A `start` of N, S, E and W is no time."""
    if ours.endswith("_s") or ours == "fps":
        return not answered and any(re.match(r"[-+−.,]?\d", cell) for cell in cells)
    return not answered or ours == "exclude"


def _query(header: str, ours: str) -> str:
    holds = {"exclude": "fill it only for the recordings to leave out"}.get(ours, "")
    if ours.endswith("_s"):
        holds = "give seconds on the recording's own clock, not the time of day"
    return (
        f"the column `{header}` may mean `{ours}`, but that is not sure. If it does, name it `{ours}`"
        f"{holds and f' and {holds}'}. If it does not, give it another name, such as `{header} noted`."
    )


def _differ(ours: str, first: str, second: str) -> bool:
    if not first or not second:
        return False
    if ours == "exclude":  # one column may say yes, and the other why
        return (first.casefold() in NO_REASON) != (second.casefold() in NO_REASON)
    return first.casefold() != second.casefold()


def _lists_in_seconds(table: Table, name: str, seconds: float) -> list[str]:
    """For a column whose cells hold several numbers, each of which is read as a cell of its own."""
    lists = [cell.replace(";", " ").split() for cell in table.text(name)]
    lines = [line for line, own in zip(table.lines, lists, strict=True) for _ in own]
    flat = replace(table, names=[name], rows=[[x] for own in lists for x in own], lines=lines)
    converted = iter(_in_seconds(flat, name, seconds))
    return [" ".join(next(converted) for _ in own) for own in lists]


def _in_seconds(table: Table, name: str, seconds: float) -> list[str]:
    cells = ["" if math.isnan(x) else f"{x * seconds:.12g}" for x in table.numbers(name)]
    return [re.sub(r"\.\d{3}$", r"\g<0>0", cell) for cell in cells]  # 1.234 could be over a thousand
