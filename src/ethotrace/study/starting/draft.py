"""What is known about a study before it is written down."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ethotrace.model import Arena, Span, Track
from ethotrace.model.names import simplify
from ethotrace.model.occasions import YES
from ethotrace.paths.stand_ins import parked
from ethotrace.study.starting.lab_sheet import LabSheet
from ethotrace.study.window import inside

GROUP_WORDS = (
    "group",
    "treatment",
    "genotype",
    "strain",
    "condition",
)  # the first that a sheet has is its group


@dataclass
class Entry:
    """A future row of recordings.csv."""

    name: str
    source: Path  # its file, or a pattern for its parts
    cells: dict[str, str] = field(default_factory=dict)  # the other columns
    track: Track | None = None  # if it could be read
    unit: str | None = None
    arena: Arena | None = None  # as its header gives it
    sites: Mapping[str, complex] = field(default_factory=dict)  # the fixed points of its pose file
    rewritten: bool = (
        False  # the study gets the track as a plain table, since the source cannot be read as it is
    )
    window_s: tuple[float | None, float | None] = (None, None)  # the trial's part of the track
    listed: bool = False  # it is a row that recordings.csv has already, and `name` is its name there
    settled: set[str] = field(default_factory=set)  # the columns that a sheet or recordings.csv has given

    @cached_property
    def trial(self) -> Track | None:
        """The part of the track that is inside the window, without the place at which a tracker parks lost samples."""
        if not self.track:
            return None
        track = self.track[inside(self.track.time_s, *self.window_s)]
        xy, seen = track.xy.copy(), np.flatnonzero(track.seen)
        if len(seen) > 1:
            xy[seen[parked(track.time_s[seen], track.xy[seen], None)]] = np.nan
        return replace(track, xy=xy)

    @property
    def is_probe(self) -> bool:
        return self.cell("probe").casefold() in YES

    def cell(self, column: str) -> str:
        """A cell, whatever the letter case and punctuation of its header; "" if there is none."""
        return self.cells.get(self._header(column), "")

    def set_cell(self, column: str, value: str) -> None:
        self.cells[self._header(column)] = value

    def _header(self, column: str) -> str:
        return next((x for x in self.cells if simplify(x) == simplify(column)), column)


@dataclass
class Draft:
    entries: list[Entry] = field(default_factory=list)
    arenas: dict[str, Arena] = field(default_factory=dict)
    trial_limit_s: float | None = None
    labels: dict[str, list[Span]] = field(default_factory=dict)  # to import, by the name of their file
    spare_labels: dict[str, list[Span]] = field(default_factory=dict)  # to write out, for the user to import
    notes: list[str] = field(default_factory=list)  # what was proposed, and what could not be known
    problems: list[str] = field(default_factory=list)  # files that could not be read
    scored: list[Path] = field(default_factory=list)  # scoring programs' projects, to import
    sheets: list[LabSheet] = field(default_factory=list)  # the lab's own, to merge
