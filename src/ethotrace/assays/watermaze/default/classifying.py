"""One swim's strategies by the default model: those of its segments, and its timeline."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ethotrace.assays.watermaze.default.features import COUNTS, SHORTEST, Windows, course_of
from ethotrace.assays.watermaze.default.model import StrategyModel
from ethotrace.assays.watermaze.default.voting import Voters
from ethotrace.assays.watermaze.places import Approach, at_old_goal
from ethotrace.assays.watermaze.settings import Segmentation
from ethotrace.assays.watermaze.swims import Swims, for_strategies
from ethotrace.assays.watermaze.timeline import Cells, joined, overlaid
from ethotrace.assays.watermaze.vocabulary import (
    DIRECT_FINDING,
    FOCUSED_SEARCH,
    LABELS,
    PERSEVERATION,
    TARGET_SCANNING,
)
from ethotrace.model import ArenaPath, Array, Spans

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


def cells_of(model: StrategyModel, swim: ArenaPath, edges_s: Array, strategies: Array) -> Cells:
    """The swim's timeline, with places in the vocabulary: the model's answers, and over them what rules define."""
    approach, names = Approach.of(swim), vocabulary_of(model)
    cells = edges_s, in_vocabulary(model, strategies)
    for times, label in (
        (
            at_old_goal(swim),
            PERSEVERATION if PERSEVERATION in names else FOCUSED_SEARCH,
        ),  # a lab may have the class
        (approach.closing_in, TARGET_SCANNING),
        (approach.direct, DIRECT_FINDING),
    ):
        cells = overlaid(cells, times, names.index(label))
    return cells


def timelines_of(model: StrategyModel, swims: Swims, segments: Segmentation) -> Spans:
    """The strategies of some swims, as `run` finds them before it takes out gaps and floating."""
    tasks = [(for_strategies(x), np.empty((0, 2)), segments.length_in(x.radius_cm)) for x in swims.values()]
    cells = {
        name: cells_of(model, swim, found.edges_s, found.strategies)
        for (name, swim), found in zip(swims.items(), classify(model, tasks), strict=True)
    }
    return joined(cells, vocabulary_of(model), "default")


def classify(model: StrategyModel, swims: Sequence[tuple[ArenaPath, Array, float]]) -> list[Classified]:
    """Classify the segments and the cells of the timeline of each swim, given its segments' times and their length.

    The windows of all the swims are described at once, which is several times as quick.
    """
    voters, spans, windows = {}, {}, []
    for number, (swim, spans_s, length_cm) in enumerate(swims):
        if (found := course_of(swim)) and len(
            (own := Voters(swim, *found, length_cm / swim.radius_cm)).spans
        ):
            voters[number], spans[number] = own, own.course.distance_at(spans_s)
            windows += [Windows.of(*found, spans[number]), own.windows]
    sizes = np.cumsum([len(x.goal) for x in windows], dtype=int)
    parts = iter(np.split(Windows.join(windows).features(), sizes) if windows else ())
    classified = []
    for number, (_, spans_s, _) in enumerate(swims):
        if number in voters:
            classified.append(_answers(model, voters[number], spans[number], next(parts), next(parts)))
        else:
            features = np.zeros((len(spans_s), max(COUNTS.values())), np.float32)
            chances = np.zeros((len(spans_s), len(model.names)))
            classified.append(Classified(features, chances, np.zeros(1), np.empty(0, int)))
    return classified


def _answers(
    model: StrategyModel, voters: Voters, spans: Array, features: Array, of_voters: Array
) -> Classified:
    own, votes = np.split(model.probabilities(np.r_[features, of_voters]), [len(spans)])
    own[voters.seen.covered_s(*spans.T) < np.maximum(LEAST_SEEN * np.diff(spans)[:, 0], SHORTEST)] = 0
    return Classified(features, own, *voters.cells(votes, model.names))
