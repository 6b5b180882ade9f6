"""ANY-maze's test data report: a plain table whose points are named `Centre position X` and so on."""

import re

from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks import plain
from ethotrace.io.tracks.columns import Samples, pairs
from ethotrace.io.tracks.export import Trial


def find(sheet: Sheet) -> list[Trial]:
    for row, names in sheet.headings:
        named_so = any(re.match("(centre|center|head|tail)_position_x", name) for name in names)
        if named_so and pairs(names) and (time := plain.time_among(names)):
            return plain.trials_of(Samples.below(sheet, row), "ANY-maze", time)
    return []
