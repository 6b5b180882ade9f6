"""ezTrack's LocationOutput. Its frames count from where the analysis was set to start."""

from dataclasses import replace
from functools import partial

from ethotrace.io.sheets import Sheet
from ethotrace.io.tracks.clock import from_frames
from ethotrace.io.tracks.columns import Samples
from ethotrace.io.tracks.export import Export, ReadOptions, Trial


def find(sheet: Sheet) -> list[Trial]:
    rows = [row for row, names in sheet.headings if {"file", "start_frame", "frame", "x", "y"} <= set(names)]
    return [Trial(partial(_read, sheet, row), sheet.name) for row in rows[:1]]


def _read(sheet: Sheet, row: int, options: ReadOptions) -> Export:
    samples = Samples.below(sheet, row)
    table = samples.table
    stated = [float(fps) for fps in table.numbers("fps")[:1] if fps >= 1e-3] if "fps" in table else []
    time_s = from_frames(sheet.source, table.numbers("frame"), options.fps or next(iter(stated), None))
    export = samples.export("ezTrack", time_s, ("x", "y"))
    notes = list(export.notes)
    if (start := table.numbers("start_frame")[0]) > 0:
        notes.append(f"{sheet.source}: time counts from frame {start:g} of the video, where ezTrack started.")
    return replace(export.in_unit("px"), notes=notes)
