"""What an assay and its detectors are given."""

from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import pandas as pd

from ethotrace.assays.settings import Settings
from ethotrace.jobs import Cache, Runner
from ethotrace.model import ArenaPath, Array, Design, Recording, Span, Spans, Track
from ethotrace.model.projection import Projection
from ethotrace.model.recording import design_table
from ethotrace.paths.catalogue import Feature
from ethotrace.scoring.detector import Detector

if TYPE_CHECKING:
    from ethotrace.vision.tracked import TrackedVideo

S = TypeVar("S", bound=Settings)
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Experiment(Generic[S]):
    """A study, read and tracked. It holds only the recordings that could be read."""

    settings: S
    recordings: Sequence[Recording]
    tracks: Mapping[str, Track]  # in their arenas' units; empty for an assay that reads outlines
    videos: Mapping[str, "TrackedVideo"]  # for the recordings that are videos
    labels: Spans
    cache: Cache
    runner: Runner
    paths_of: Callable[["Experiment[S]"], Mapping[str, ArenaPath]]  # the assay's way of making `paths`
    design: Design = field(default_factory=Design)
    ends_s: Mapping[str, float] = field(default_factory=dict)  # of each recording, on its own clock
    events: Mapping[str, Mapping[str, Array]] = field(default_factory=dict)  # times that each tracker logged
    models: Mapping[str, Detector] = field(default_factory=dict)  # the assay's `other_models` that are saved
    behaviours: Spans = field(default_factory=Spans)  # the labels of a lab's own, which are their vocabulary
    projections: Mapping[str, Projection] = field(
        default_factory=dict
    )  # from each video's picture to its arena
    imported: Set[Span] = frozenset()  # the labels that came from files, and not from the app
    listed_with: Sequence[Span] = ()  # other classes that the file of a label lists for its very span
    features: Mapping[str, Feature] = field(default_factory=dict)  # the user's own, for motifs
    taught: Set[str] = frozenset()  # the videos that a taught tracker followed
    part_of: "Experiment[S] | None" = None  # the experiment from which `only` took this one
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def whole(self) -> "Experiment[S]":
        """The experiment with all of its recordings. Work that folds can share is done `once` on it."""
        return self.part_of or self

    def only(self, recordings: Set[str]) -> Self:
        return replace(
            self,
            recordings=[r for r in self.recordings if r.id in recordings],
            labels=self.labels.with_spans(x for x in self.labels if x.recording in recordings),
            part_of=self.whole,
        )

    def completed(self, **more: Any) -> Self:
        """With its `design` or `features`, on which nothing that was worked out while it was read depends."""
        other = replace(self, **more)
        other._kept.update(self._kept)
        return other

    def once(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """`make(self, *arguments)`, which is worked out only the first time."""
        if (key := (make, *arguments)) not in self._kept:
            self._kept[key] = make(self, *arguments)
        return self._kept[key]

    def __getstate__(self) -> dict[str, Any]:
        """On a worker, all further work is done in that one process."""
        return vars(self) | {"runner": Runner(1)}

    @cached_property
    def paths(self) -> dict[str, ArenaPath]:
        """Each recording's path in its arena, as the assay measures it."""
        every = self.whole.once(self.paths_of)
        return {r.id: every[r.id] for r in self.recordings if r.id in every}

    @property
    def animals(self) -> dict[str, str]:
        return {r.id: r.individual for r in self.recordings}

    @property
    def seed(self) -> int:
        return self.settings.seed

    @cached_property
    def layout(self) -> pd.DataFrame:
        """Each recording's place in the design, for figures: see `Design.locate`."""
        columns = [
            "recording",
            "group",
            "animal",
            "phase",
            "part",
            "probe",
            "day",
            "trial",
            "step",
            "tick",
            "axis",
        ]
        return self.design.locate(design_table(self.recordings))[columns]
