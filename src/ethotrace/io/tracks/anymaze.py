"""ANY-maze's test data report: a plain table whose points are named `Centre position X` and so on."""

import re
from dataclasses import replace
from functools import partial

from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks import plain
from ethotrace.io.tracks.columns import Samples, pairs
from ethotrace.io.tracks.export import Export, ReadOptions, Trial

_LATEST_START_S = 3600  # a report that starts later shows the time of day, and not the test's own clock


def find(sheet: Sheet) -> list[Trial]:
    for row, names in sheet.headings:
        named_so = any(re.match("(centre|center|head|tail)_(position|posn)_x", name) for name in names)
        if named_so and pairs(names) and (time := plain.time_among(names)):
            samples = replace(Samples.below(sheet, row), nose="head")
            trials = plain.trials_of(samples, "ANY-maze", time)
            if any(":" in cell for cell in samples.table.text(time)[:5]):
                return [Trial(partial(_from_test_start, sheet.source, x), x.name) for x in trials]
            return trials
    return []


def _from_test_start(source: str, trial: Trial, options: ReadOptions) -> Export:
    export = trial.read(options)
    time_s = export.track.time_s
    if time_s[0] < _LATEST_START_S:
        return export
    note = f"{source}: the times are times of day, so they now count from the first sample."
    track = replace(export.track, time_s=(time_s - time_s[0]).round(6))
    return replace(export, track=track, notes=[*export.notes, note])
