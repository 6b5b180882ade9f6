"""What an assay is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, TypeVar

import pandas as pd
from pydantic import NonNegativeInt

from ethotrace.io.tracks import ReadOptions
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Arena, Array, Bundle, Recording, Span, Strict, Track
from ethotrace.paths.catalogue import Feature
from ethotrace.plot.style import Plot
from ethotrace.stats.comparison import Measure

if TYPE_CHECKING:
    from ethotrace.vision.tracked import TrackedVideo


class Comparing(Strict):
    by: str = "group"  # a column of recordings.csv
    reference: str | None = None  # the group that the others are set against
    strata: tuple[str, ...] = ()  # columns, such as sex or cohort, within which groups are compared


class Settings(Strict):
    """The keys of `study.toml` that every assay has. An assay's own settings extend these."""

    format: int = 1
    assay: str
    title: str = ""
    simulated: bool = False  # the report then says that no real animal was recorded
    seed: NonNegativeInt = 0
    tracks: ReadOptions = ReadOptions()
    compare: Comparing = Comparing()
    arenas: dict[str, Arena] = {}  # noqa: RUF012 - pydantic copies defaults


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True)
class Experiment(Generic[S]):
    """A study, read and tracked. It holds only the recordings that could be read."""

    settings: S
    recordings: Sequence[Recording]
    tracks: Mapping[str, Track]  # in the files' units; empty for an assay that reads outlines
    videos: Mapping[str, "TrackedVideo"]  # for the recordings that are videos
    labels: Sequence[Span]
    cache: Cache
    runner: Runner
    ends_s: Mapping[str, float] = field(default_factory=dict)  # of each recording, on its own clock
    events: Mapping[str, Mapping[str, Array]] = field(default_factory=dict)  # times that each tracker logged
    motifs: Bundle | None = None  # those that the lab has named
    imported: Set[Span] = frozenset()  # the labels that came from files, and not from the app
    features: Mapping[str, Feature] = field(default_factory=dict)  # the user's own, for motifs


@dataclass(frozen=True)
class Attachment:
    """A picture or clip for the results. It is made by a worker, and only if it is not in the cache."""

    name: str  # its path in the results
    key: str
    make: Callable[[], bytes]


@dataclass(frozen=True)
class Compared:
    """What to compare between groups. The study adds the design of each row's `recording`."""

    table: pd.DataFrame
    measures: Sequence[Measure]


@dataclass(frozen=True)
class Findings:
    """Tables by file name, without `.csv`. The study adds the design columns to `measures`."""

    tables: Mapping[str, pd.DataFrame]
    plots: Sequence[Plot] = ()
    notes: Sequence[str] = ()  # what the reader must know to trust the numbers
    methods: str = ""  # a paragraph that says what was done, from the settings that were used
    attachments: Sequence[Attachment] = ()
    compared: Compared | None = None
    models: Mapping[str, Bundle] = field(default_factory=dict)  # found on the way, and worth keeping
    headline: str = ""  # the main result, in a sentence
    shown: Mapping[str, str] = field(default_factory=dict)  # small tables for the report, with their titles


@dataclass(frozen=True)
class Assay(Generic[S]):
    """All that the rest of the product knows about one kind of experiment."""

    settings: type[S]
    methods: tuple[str, ...]
    vocabulary: Sequence[str]  # the labels that people may give
    needs_outlines: bool
    hints: str  # its settings as comments, for a new study.toml
    check: Callable[[S, Recording], str | None]  # why a recording cannot be analysed, if it cannot
    train: Callable[[Experiment[S], str], Bundle]  # fit a method to the labels
    analyse: Callable[[Experiment[S], str, Bundle | None], Findings]  # with the trained model, if any
    validate: Callable[[Experiment[S], str], Findings]  # predict each animal's labels without having seen it
    screen: Callable[[Experiment[S]], Mapping[str, str]] | None = None  # faults that only the data can show
