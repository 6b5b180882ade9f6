"""EthoVision 3: variables, one to a row, above a table that starts with `Sample no.`."""

from dataclasses import replace
from functools import partial

from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks.columns import Samples, pairs, pick_pair
from ethotrace.io.tracks.export import Export, ReadOptions, Trial
from ethotrace.io.tracks.facts import facts_of
from ethotrace.io.tracks.plain import time_among
from ethotrace.model.names import simplify

_OWN = ("track_file", "object", "samples")  # the rest are the user's


def find(sheet: Sheet) -> list[Trial]:
    for row, names in sheet.headings:
        if "sample_no" in names and pairs(names) and (time := time_among(names)):
            return [Trial(partial(_read, sheet, row, time), sheet.name)]
    return []


def _read(sheet: Sheet, row: int, time: str, options: ReadOptions) -> Export:
    samples = Samples.below(sheet, row)
    pair = pick_pair(sheet.source, pairs(samples.table.names), options.point)
    export = samples.export("EthoVision 3", samples.seconds(time, options), pair)
    variables = [(cells[0], cells[1]) for cells in sheet.rows[:row] if len(cells) > 1]
    notes = list(export.notes)
    for name, value in variables:
        if simplify(name) == "samples" and value.isdecimal() and int(value) > len(export.track):
            notes.append(f"{sheet.source} has {len(export.track)} of the {value} samples that it announces.")
    return replace(export, facts=facts_of(x for x in variables if simplify(x[0]) not in _OWN), notes=notes)
