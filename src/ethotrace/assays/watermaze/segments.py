"""The overlapping segments of all of a study's swims, with their features."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ethotrace.assays.watermaze.settings import Segmentation
from ethotrace.assays.watermaze.swims import Maze, Swims, fingerprint
from ethotrace.model import ArenaPath, Array, Span, Spans
from ethotrace.paths.features import FEATURES, segment_features
from ethotrace.paths.segments import overlapping_segments

VERSION = 3
LEAST_SEEN = 0.25  # of a segment's length, for it to have features


@dataclass(frozen=True, eq=False)
class Segments:
    recording: Array  # (n,)
    time_s: Array  # (n, 2), start and end
    distance_cm: Array  # (n, 2), start and end along the path
    features: Array  # (n, 8), NaN if there is no goal or too little of the segment was seen

    def __len__(self) -> int:
        return len(self.recording)

    @cached_property
    def described(self) -> Array:
        return np.asarray(np.isfinite(self.features).all(axis=1))

    def rows(self, recording: str) -> Array:
        return self._rows.get(recording, np.empty(0, int))

    def only(self, recordings: Collection[str]) -> "Segments":
        kept = np.isin(self.recording, list(recordings))
        return Segments(self.recording[kept], self.time_s[kept], self.distance_cm[kept], self.features[kept])

    def as_spans(self, names: Sequence[str], classes: Array, confidence: Array, model: str) -> Spans:
        """The segments with their classes, each of which is a place in `names` or -1 for no answer."""
        labels = np.array([*names, ""])[classes].tolist()
        rows = zip(self.recording.tolist(), self.time_s.tolist(), labels, confidence.tolist(), strict=True)
        spans = (Span(name, a, b, label, model=model, confidence=sure) for name, (a, b), label, sure in rows)
        return Spans(spans, vocabulary=names)

    @cached_property
    def _rows(self) -> dict[str, Array]:
        return dict(pd.Series(self.recording).groupby(self.recording).indices)


def segments_of(experiment: Maze, swims_of: Callable[[Maze], Swims], *, described: bool = True) -> Segments:
    """Of the swims as one method takes them. They have features only if they are `described`."""
    every = experiment.whole.once(_all_segments, swims_of, described)
    return every if experiment is experiment.whole else every.only(experiment.paths)


def _all_segments(experiment: Maze, swims_of: Callable[[Maze], Swims], described: bool) -> Segments:
    settings, swims = experiment.settings.segments, swims_of(experiment)
    if described:
        found = experiment.cache.get_each(
            experiment.cache.key("segments", VERSION, settings),
            [(fingerprint(swim), swim) for swim in swims.values()],
            partial(experiment.runner.map_small, "Describing segments", partial(_described, settings)),
        )
        parts = [table for (table,) in found]
    else:
        parts = [_cut(settings, swim)[1] for swim in swims.values()]
    table = np.concatenate([np.empty((0, 4 + described * len(FEATURES))), *parts])
    recording = np.repeat(np.array(list(swims), dtype=str), [len(part) for part in parts])
    return Segments(recording, *np.hsplit(table, [2, 4]))


def _cut(settings: Segmentation, swim: ArenaPath) -> tuple[Array, Array]:
    """The first and last sample of each segment; and a row for each, with its span in time and in distance."""
    ends = overlapping_segments(swim.distance_cm, settings.length_in(swim.radius_cm), settings.overlap)
    return ends, np.c_[swim.track.time_s[ends], swim.distance_cm[ends]]


def _described(settings: Segmentation, swim: ArenaPath) -> tuple[Array]:
    """Those rows with their features."""
    ends, table = _cut(settings, swim)
    features = np.full((len(ends), len(FEATURES)), np.nan)
    if swim.goal:
        goal = np.array(swim.goal.centre)
        seen_cm = np.r_[0, np.cumsum(np.diff(swim.distance_cm) * ~swim.in_gap)]
        for row, (first, last) in enumerate(ends):
            if seen_cm[last] - seen_cm[first] >= LEAST_SEEN * settings.length_in(swim.radius_cm):
                xy = swim.track.xy[first : last + 1]
                features[row] = segment_features(xy, swim.radius_cm, goal, swim.goal.radius)
    return (np.c_[table, features],)
