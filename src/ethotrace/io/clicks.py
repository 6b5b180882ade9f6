"""Where a person pointed in videos: a row for each click."""

import math
from pathlib import Path
from typing import NamedTuple

from ethotrace.errors import InputError
from ethotrace.io.tables import read_table
from ethotrace.model import Click
from ethotrace.model.occasions import NO, YES

COLUMNS = ("recording", "at_s", "x", "y", "is_animal")


class ClickRow(NamedTuple):
    recording: str
    click: Click
    place: str = ""  # the file and the line

    def cells(self) -> tuple[object, ...]:
        """Under `COLUMNS`."""
        return (
            self.recording,
            self.click.at_s,
            self.click.x,
            self.click.y,
            "yes" if self.click.animal else "no",
        )


def read_clicks(path: Path) -> list[ClickRow]:
    table, rows = read_table(path, COLUMNS), []
    numbers = zip(table.numbers("x"), table.numbers("y"), table.seconds("at_s"), strict=True)
    cells = zip(table.text("recording"), numbers, table.text("is_animal"), strict=True)
    for row, (name, (x, y, at_s), said) in enumerate(cells):
        place = table.place(row)
        if not name or not all(0 <= number < math.inf for number in (x, y, at_s)):
            raise InputError(
                f"{place}: a click needs its `recording`, and an `at_s`, `x` and `y` of 0 or more. Correct the "
                "row, or remove it."
            )
        if said.casefold() not in (*YES, *NO):
            raise InputError(f"{place}: `is_animal` is {said!r}. Write yes or no.")
        rows.append(ClickRow(name, Click(float(x), float(y), float(at_s), said.casefold() in YES), place))
    return rows
