"""One swim's strategies by the default model: those of its segments, and its timeline."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ethotrace.assays.watermaze.default.features import SHORTEST, Windows, course_of
from ethotrace.assays.watermaze.default.model import StrategyModel
from ethotrace.assays.watermaze.vocabulary import DIRECT_FINDING, LABELS
from ethotrace.model import ArenaPath, Array, Intervals, Track
from ethotrace.paths.segments import overlapping_segments

STEP = 0.35  # pool radii between the windows that vote on the timeline
CELL = 0.25  # the timeline's grain
SIGMA = 0.6  # how far along the path a window's vote reaches
JUMP = 0.3  # a long gap in which the animal moved farther than this cuts the path in two
LEAST_SEEN = 0.5  # of a segment's length, for it to get an answer


class Classified(NamedTuple):
    features: Array  # of the swim's segments
    probabilities: Array  # zeros for a segment that gets no answer
    edges_s: Array  # of the timeline's cells
    strategies: Array  # of each cell: a place in the model's names, or -1


def vocabulary_of(model: StrategyModel) -> tuple[str, ...]:
    return (*LABELS, *(name for name in model.names if name not in LABELS))


def in_vocabulary(model: StrategyModel, classes: Array) -> Array:
    """From places in the model's names to places in its vocabulary. -1 stays."""
    return np.array([*map(vocabulary_of(model).index, model.names), -1])[classes]


def is_direct(swim: ArenaPath, length_cm: float) -> bool:
    """Whether the swim is a success too short to have a segment."""
    return (
        bool(swim.found_goal)
        and len(swim.track) > 1
        and not len(overlapping_segments(swim.distance_cm, length_cm, 0))
    )


def cells_of(
    model: StrategyModel, swim: ArenaPath, length_cm: float, edges_s: Array, strategies: Array
) -> tuple[Array, Array]:
    """The swim's timeline, as edges and places in the vocabulary."""
    if is_direct(swim, length_cm):
        return swim.track.time_s[[0, -1]], np.array([LABELS.index(DIRECT_FINDING)])
    return edges_s, in_vocabulary(model, strategies)


def classify(model: StrategyModel, swim: ArenaPath, spans_s: Array, length_cm: float) -> Classified:
    """Classify a swim's segments, and its timeline from windows that do not depend on their overlap."""
    length = length_cm / swim.radius_cm
    blank = (
        np.zeros((len(spans_s), len(model.centre)), np.float32),
        np.zeros((len(spans_s), len(model.names))),
    )
    if (found := course_of(swim)) is None or found[0].distance[-1] < SHORTEST:
        return Classified(*blank, np.zeros(1), np.empty(0, int))
    course, spans = found[0], found[0].distance_at(spans_s)
    seen = _seen(swim, course)
    windows = np.concatenate([np.empty((0, 2)), *(_windows(*stretch, length) for stretch in seen.pairs())])
    if not len(windows):
        return Classified(*blank, np.zeros(1), np.empty(0, int))
    features = Windows.of(*found, np.concatenate([spans, windows])).features()
    own, votes = np.split(model.probabilities(features), [len(spans)])
    own[seen.covered_s(*spans.T) < np.maximum(LEAST_SEEN * np.diff(spans)[:, 0], SHORTEST)] = 0
    edges = np.linspace(0, course.distance[-1], round(course.distance[-1] / CELL) + 1)
    middles = (edges[1:, None] + edges[:-1, None]) / 2
    reach = (
        np.exp(-0.5 * ((middles - windows.mean(axis=1)) / SIGMA) ** 2)
        * (windows[:, 0] <= middles)
        * (middles <= windows[:, 1])
    )
    strategies = np.where(reach.any(axis=1), (reach @ votes).argmax(axis=1), -1)
    return Classified(features[: len(spans)], own, course.time_at(edges), _without_flickers(strategies))


def _seen(swim: ArenaPath, course: Track) -> Intervals:
    """The stretches of the course, by distance, between the gaps in which the animal got far."""
    gaps = np.flatnonzero(swim.in_gap & (np.diff(swim.distance_cm) > JUMP * swim.radius_cm))
    cuts = course.distance_at(swim.track.time_s[np.c_[gaps, gaps + 1]])
    return Intervals.of(np.r_[0, cuts.ravel(), course.distance[-1]].reshape(-1, 2))


def _windows(start: float, end: float, length: float) -> Array:
    if end - start <= length:
        return np.array([[start, end]] if end - start >= SHORTEST else []).reshape(-1, 2)
    starts = np.linspace(start, end - length, int(np.ceil((end - start - length) / STEP)) + 1)
    return np.c_[starts, starts + length]


def _without_flickers(strategies: Array) -> Array:
    """Give a single cell between two strategies to the one before it: it is where they meet, not a third."""
    steady = strategies.copy()
    for first, after in pairwise(np.flatnonzero(np.diff(np.r_[-2, strategies, -2]))):
        if after - first == 1 and first > 0 and min(steady[first - 1 : after]) >= 0:
            steady[first] = steady[first - 1]
    return steady
