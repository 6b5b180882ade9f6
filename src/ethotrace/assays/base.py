"""What an assay declares, and what it gives back."""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from math import inf
from typing import Any, Generic, Protocol

import pandas as pd

from ethotrace.assays.experiment import Experiment, S
from ethotrace.model import ArenaPath, Array, Design, Measure, Outlines, Recording, Span, Spans
from ethotrace.plot.style import Plot
from ethotrace.scoring.detector import Detector
from ethotrace.scoring.review import Queue

_TOTALS = re.compile(
    r"(raw_|room_)?path_length_cm|(immobile|floating|exploration|novel|familiar|explored_.*|(old_)?goal_zone)_s"
    r"|(arm|zone_.*)_entries|((old_)?goal|opposite|adjacent_[12])_crossings|transitions"
)


@dataclass(frozen=True)
class Attachment:
    """A picture or clip for the results. It is made by a worker, and only if it is not in the cache."""

    name: str  # its path in the results
    key: str
    make: Callable[[], bytes]


@dataclass(frozen=True)
class Compared:
    """What to compare between groups: rows with their design, and the measures among their columns."""

    table: pd.DataFrame
    measures: Sequence[Measure]
    totals: Sequence[
        str
    ] = ()  # columns that grow with `observed_s`, whether or not they are among the measures
    waiting: str = ""  # why these measures are not fit to be tested yet, if they are not


def totals_in(table: pd.DataFrame) -> list[str]:
    """Our own columns that add up over a session. A user's, such as `body_length_cm`, are not among them."""
    return [x for x in table if _TOTALS.fullmatch(x) or (x.endswith("_s") and f"{x[:-2]}_share" in table)]


@dataclass(frozen=True)
class Findings:
    """Tables by file name, without `.csv`. The study adds the design and the zones to `measures`."""

    tables: Mapping[str, pd.DataFrame]
    plots: Sequence[Plot] = ()
    notes: Sequence[str] = ()  # what the reader must know to trust the numbers
    methods: str = ""  # what was done, from the settings that were used; an empty line parts its paragraphs
    attachments: Sequence[Attachment] = ()
    timeline: Spans = field(default_factory=Spans)  # what the animals did, with no overlaps
    to_review: Spans = field(default_factory=Spans)  # the model's answers, in the order for a person's look
    ethogram: Spans = field(default_factory=Spans)  # the bouts of a lab's own behaviours, which may overlap
    clips: Spans = field(default_factory=Spans)  # in which to label those, the most useful first
    models: Mapping[str, Detector] = field(default_factory=dict)  # found on the way, and worth keeping
    headline: str = ""  # the main result, in a sentence
    # Small tables for the report, with their titles. A column `clips` has relative paths between spaces, to be links.
    shown: Mapping[str, str] = field(default_factory=dict)


class EventReview(Protocol):
    """The review of what one run proposed."""

    def queue(self, labels: Spans, imported: Set[Span]) -> Queue:
        """After everybody's labels, of which some came from files."""

    def verdicts(self, recording: str, labels: Spans) -> tuple[Spans, Spans]:
        """For one recording's labels: the events that they confirm, and the proposed ones that they leave undecided."""

    def disputes(self, recording: str, labels: Spans) -> Spans:
        """The events on which its raters disagree. The label of each says who said what."""


class EventViewer(Protocol):
    """What the app and `overlay` need to show an assay's brief events."""

    @property
    def margin_s(self) -> float:
        """How much video to show on each side of an event."""

    def signal(self, outlines: Outlines, frame_s: float, event: Span | None) -> Array:
        """For each frame around one event, the signal in which it shows."""

    def scan(self, outlines: Outlines, frame_s: float) -> tuple[Array, Sequence[float]] | None:
        """The signal of a longer span, and the moments that the detector marks; None if it can find none there."""

    def review(self, data: Experiment[Any], proposed: Spans) -> EventReview: ...


@dataclass(frozen=True)
class Events(Generic[S]):
    """How an assay's answers are reviewed if they are brief events in video, and not segments of a path."""

    label: str  # of an event
    rejection: str  # of a candidate that is none
    moment: str  # what is marked inside an event
    viewer: Callable[[S, Detector | None], EventViewer]  # from the settings, and the trained default if any
    variant: str | None = None  # the label of an event of a kind that is also counted apart


@dataclass(frozen=True)
class Template:
    """How a procedure's apparatus is drawn with a few clicks, or from the fixed points of pose files."""

    instruction: str
    clicks: int
    drawn: Callable[[Array], dict[str, Any]]  # fields of an Arena from the clicks (n, 2), in the order given
    # If the clicks are the wall's corners: puts as many fixed points in that order, and says what it assumed.
    ordered: Callable[[Mapping[str, complex], Sequence[Array]], tuple[list[str], str]] | None = None


@dataclass(frozen=True, kw_only=True)
class Assay(Generic[S]):
    """All that the rest of the product knows about one kind of experiment."""

    settings: type[S]
    hints: str  # its settings as comments, for a new study.toml
    design_columns: tuple[str, ...] = (
        "day",
        "trial",
    )  # that a new recordings.csv has, beside animal and group
    optional_columns: tuple[str, ...] = ()  # of recordings.csv, that it reads if they are there
    arena_parts: tuple[str, ...] = ()  # fields of an Arena that it reads, beside the wall, zones and `ignore`
    needs_outlines: bool = False  # it reads the body's shape, so it needs video
    needs_arena: bool = True
    template: Template | None = None

    # By the name of the method. In an assay with none, every label is one of a lab's own behaviours.
    detectors: Mapping[str, type[Detector]] = field(default_factory=dict)
    other_models: Mapping[str, type[Detector]] = field(default_factory=dict)  # by name; no method trains them
    training_notes: Callable[[Any], Sequence[str]] = lambda _: ()  # what to know about a fitted detector
    vocabulary: Sequence[str] = ()  # the labels that it knows
    not_offered: Sequence[str] = ()  # those of them that the app offers no key for
    events: Events[S] | None = None

    check: Callable[[Recording], str | None]  # why a recording cannot be analysed, if it cannot
    check_data: Callable[[Experiment[S]], Mapping[str, str]] | None = None  # the same, once all are read
    phases: Callable[[Sequence[Recording]], Mapping[str, str]] | None = None  # of those that state none
    paths: Callable[[Experiment[S]], Mapping[str, ArenaPath]]
    # Between which times a lab's own behaviours count, given when the animal was released
    measured_s: Callable[[Experiment[S], Recording, float], tuple[float, float]] = lambda *x: (x[-1], inf)
    analyse: Callable[[Experiment[S], Any], Findings]  # with the method's detector, if it has any
    compared: Callable[[pd.DataFrame, Design], Compared]  # from `measures` with the columns of its design
    validate: Callable[[Experiment[S], str], Findings] | None = (
        None  # its detectors, on animals that they never saw
    )

    @property
    def columns(self) -> tuple[str, ...]:
        """All those of recordings.csv that it reads, beside the ones that every assay has."""
        return self.design_columns + self.optional_columns

    @property
    def methods(self) -> list[str]:
        return list(self.detectors) or ["default"]

    @property
    def rejection(self) -> str | None:
        """The label of a candidate that is no event, if the assay has events."""
        return self.events.rejection if self.events else None
