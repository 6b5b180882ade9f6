"""A track as a plain table of time, x and y."""

from pathlib import Path

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.tables import read_table
from ethotrace.model import Track

_SPELLINGS = {"time_s": ("time", "t", "seconds")}


def read_track(path: Path) -> Track:
    """Read a track in the file's own units. A sample with no position is kept, as lost."""
    table = read_table(path, ("time_s", "x", "y"), _SPELLINGS)
    if not table.rows:
        raise InputError(f"{path} has a header but no samples. Export it again.")
    time_s = table.seconds("time_s")
    xy = np.c_[table.numbers("x"), table.numbers("y")]
    for row in np.flatnonzero(np.isnan(time_s))[:1]:
        raise InputError(f"{table.place(row)}: the sample has no time. Give it one or remove the row.")
    for row in np.flatnonzero(np.diff(time_s) <= 0)[:1] + 1:
        raise InputError(
            f"{table.place(row)}: time goes from {time_s[row - 1]:g} s to {time_s[row]:g} s, but it must "
            "rise. Export one trial to a file, with enough decimals."
        )
    xy[np.isnan(xy).any(axis=1)] = np.nan
    return Track(time_s, xy)
