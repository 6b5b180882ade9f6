"""The clicks that a study keeps, and whether clicks can be meant as they are given."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ethotrace.errors import InputError
from ethotrace.io.clicks import COLUMNS, ClickRow, read_clicks
from ethotrace.model import Click, Recording
from ethotrace.model.names import simplify, suggest
from ethotrace.study.editing import edit_table
from ethotrace.vision.footage import Footage

CLICKS = "labels/clicks.csv"


def stored_clicks(folder: Path) -> list[ClickRow]:
    return read_clicks(folder / CLICKS) if (folder / CLICKS).exists() else []


def with_clicks(recordings: Sequence[Recording], rows: Sequence[ClickRow]) -> list[Recording]:
    return [
        replace(r, clicks=tuple(dict.fromkeys(row.click for row in rows if row.recording == r.id)))
        for r in recordings
    ]


def strays(recordings: Sequence[Recording], rows: Sequence[ClickRow]) -> list[str]:
    """A sentence for each recording that has clicks, and is not among these."""
    names = {recording.id for recording in recordings}
    places = {row.recording: row.place for row in reversed(rows) if row.recording not in names}
    return [
        f"{place}: recordings.csv has no recording {name!r}, so its clicks cannot be used."
        + (suggest(name, names) or " Correct the name, or remove its rows.")
        for name, place in reversed(places.items())
    ]


def change_clicks(
    folder: Path, added: Sequence[ClickRow] = (), removed: Callable[[ClickRow], bool] = lambda _: False
) -> None:
    """Columns that the user added stay. A click that is there already is not doubled."""

    def change(cells: pd.DataFrame) -> pd.DataFrame:
        rows = stored_clicks(folder)
        kept = {number: row.cells() for number, row in enumerate(rows) if not removed(row)}
        new = dict.fromkeys(row.cells() for row in added if row.cells() not in kept.values())
        ours = pd.DataFrame([*kept.values(), *new], columns=COLUMNS)
        theirs = cells.loc[list(kept), [header for header in cells if simplify(header) not in COLUMNS]]
        return ours.join(theirs.reset_index(drop=True))

    edit_table(folder / CLICKS, change)


def checked(clicks: Sequence[Click], *, teaching: bool) -> tuple[Click, ...]:
    """The clicks as they are stored, each once. Unless they are for `teaching`, they only choose among animals."""
    for click in clicks:
        if not all(0 <= number < math.inf for number in (click.x, click.y, click.at_s)):
            raise InputError(
                f"{_named(click)} is no place in a video. Give pixels from the top left corner, and seconds from "
                "the start."
            )
        if not (click.animal or teaching):
            raise InputError(
                "A saved tracker learns nothing from clicks, so --not-animal would do nothing. Leave that out, or "
                "leave out --tracker to teach again."
            )
    return tuple(dict.fromkeys(map(_rounded, clicks)))


def _rounded(click: Click) -> Click:
    x, y, at_s = (round(float(number), 3) for number in (click.x, click.y, click.at_s))
    return Click(x, y, at_s, bool(click.animal))


def require_within(clicks: Sequence[Click], footage: Footage) -> None:
    video = footage.parts[0].video
    width, height = video.to_display()[1]
    for click in clicks:
        if click.x > width or click.y > height:
            raise InputError(
                f"{_named(click)} in {video.path} is outside the picture of {width} × {height}. Give pixels from the "
                "top left corner."
            )
        if click.at_s >= footage.duration_s:
            raise InputError(
                f"{_named(click)} in {video.path} is past the end, at {footage.duration_s:.1f} s. Point earlier."
            )


def _named(click: Click) -> str:
    return f"The click ({click.x:g}, {click.y:g}) at {click.at_s:g} s"
