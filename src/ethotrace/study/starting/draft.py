"""What is known about a study before it is written down."""

from dataclasses import dataclass, field
from pathlib import Path

from ethotrace.model import Arena, Span, Track


@dataclass
class Entry:
    """A future row of recordings.csv."""

    name: str
    source: Path  # its file, or a pattern for its parts
    cells: dict[str, str] = field(default_factory=dict)  # the other columns
    track: Track | None = None  # if it could be read
    unit: str | None = None
    arena: Arena | None = None  # as its header gives it
    rewritten: bool = (
        False  # the study gets the track as a plain table, since the source cannot be read as it is
    )
    window_s: tuple[float | None, float | None] = (None, None)  # the trial's part of the track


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
