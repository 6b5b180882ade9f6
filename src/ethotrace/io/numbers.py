"""Numbers and times as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable
from datetime import UTC, datetime

MISSING = frozenset({"", "-", "--", "na", "n/a", "#n/a", "nan", "null", "none"})
CALENDAR_S = 1e8  # three years: no recording is so long, so a later time is a date

_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # 1,234: a fraction, or over a thousand?
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,'’\s])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?")
_CLOCK = re.compile(r"(?:(\d+)\.)?(\d+):(\d\d?):(\d+(?:[.,]\d+)?)")  # .NET puts days before a point
_MINUTES = re.compile(r"(\d+):(\d\d[.,]\d+)")


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that these cells use, beyond doubt, to start a fraction."""
    marks = set()
    for cell in cells:
        if ("," in cell or "." in cell) and not _EITHER.fullmatch(cell):
            if _PLAIN.fullmatch(cell):
                marks.add("," if "," in cell else ".")
            elif grouped := _GROUPED.fullmatch(cell):
                marks.add(grouped[2] or {".": ",", ",": "."}.get(grouped[1], ""))
    return marks - {""}


def parse_number(cell: str, decimal: str | None) -> float:
    """A number, or NaN for a missing one. `decimal` is the table's mark, if that is known."""
    if cell.casefold() in MISSING:
        return math.nan
    text = cell.replace("−", "-")
    if either := _EITHER.fullmatch(text):
        if decimal is None:
            raise ValueError("could be a fraction or over a thousand. Write numbers with a decimal point")
        return float(text.replace(either[1], "." if either[1] == decimal else ""))
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _PLAIN.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
        raise ValueError("is not a number. Correct it, or leave the cell empty if it is unknown")
    return value


def parse_seconds(cell: str, decimal: str | None) -> float:
    """Seconds, from a number, `h:mm:ss` or `mm:ss.f`."""
    if clock := _CLOCK.fullmatch(cell):
        hours = int(clock[1] or 0) * 24 + int(clock[2])
        return hours * 3600 + int(clock[3]) * 60 + float(clock[4].replace(",", "."))
    if clock := _MINUTES.fullmatch(cell):
        return int(clock[1]) * 60 + float(clock[2].replace(",", "."))
    if re.fullmatch(r"\d+:\d\d", cell):
        raise ValueError("could be hours and minutes, or minutes and seconds. Write h:mm:ss or seconds")
    return parse_number(cell, decimal)


def parse_moment(cell: str, decimal: str | None) -> float:
    """Seconds since 1970, from an ISO date and time."""
    if cell.casefold() in MISSING:
        return math.nan
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError:
        raise ValueError("is not a date and time like 2024-10-07T10:44:40.6. Correct it") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
