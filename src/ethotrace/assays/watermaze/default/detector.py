"""The default method of the water maze."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.validation import answered
from ethotrace.assays.watermaze.default import report_text
from ethotrace.assays.watermaze.default.classifying import (
    Classified,
    cells_of,
    classify,
    in_vocabulary,
    vocabulary_of,
)
from ethotrace.assays.watermaze.default.model import StrategyModel
from ethotrace.assays.watermaze.default.training import BAGS, class_names, examples_of, fit
from ethotrace.assays.watermaze.places import Approach
from ethotrace.assays.watermaze.segments import Segments, segments_of
from ethotrace.assays.watermaze.swims import Maze, classified_swims, fingerprint
from ethotrace.assays.watermaze.timeline import joined
from ethotrace.assays.watermaze.vocabulary import DIRECT_FINDING
from ethotrace.errors import InputError
from ethotrace.learn.choosing import most_useful
from ethotrace.model import Array, Bundle, Intervals, Spans

VERSION = 4  # of the cached answers
SUGGESTIONS = 100
WHOLLY = 0.9  # of a label that a direct swim must take, for that to be the answer


@dataclass(frozen=True, eq=False)
class StrategyDetector:
    """Boosted trees on the shape of the path. Fitting adapts the model, unless it is to start `from_nothing`."""

    fitted: StrategyModel | None = None  # without one, the built-in model answers
    from_nothing: bool = False
    bags: int = BAGS

    @cached_property
    def model(self) -> StrategyModel:
        return self.fitted or StrategyModel.built_in()

    @classmethod
    def fallback(cls, data: Maze) -> Self:
        return cls()

    def fit(self, data: Maze, labels: Spans) -> Self:
        examples = examples_of(data, labels)
        if not examples.labels:
            raise InputError("No label covers a stretch of swimming.")
        work = partial(
            fit, None if self.from_nothing else self.model, class_names(data), data.seed, bags=self.bags
        )
        return type(self)(data.runner.map("Fitting", work, [examples])[0])

    def predict(self, data: Maze) -> Spans:
        probabilities = data.once(_classify_all, self.model)["probabilities"]
        known = probabilities.any(axis=1)
        classes = in_vocabulary(self.model, np.where(known, probabilities.argmax(axis=1), -1))
        confidence = np.where(known, probabilities.max(axis=1).round(3), np.nan)
        return _segments(data).as_spans(vocabulary_of(self.model), classes, confidence, "default")

    def timeline(self, data: Maze) -> Spans:
        stored = data.once(_classify_all, self.model)
        edges_s = np.split(stored["edges_s"], np.cumsum(stored["cells"] + 1)[:-1])
        classes = np.split(stored["strategies"], np.cumsum(stored["cells"])[:-1])
        timelines = {
            name: cells_of(self.model, swim, *cells)
            for (name, swim), *cells in zip(data.paths.items(), edges_s, classes, strict=True)
        }
        return joined(timelines, vocabulary_of(self.model), "default")

    def answer_labels(self, data: Maze) -> Spans:
        """The class of the path in each label's own span."""
        examples, every = examples_of(data, data.labels), data.whole.labels
        summed = np.zeros((len(every), len(self.model.names)))
        np.add.at(
            summed, examples.label, self.model.probabilities(examples.views[0]) * examples.weights[:, None]
        )
        names = np.where(summed.any(axis=1), np.array(self.model.names)[summed.argmax(axis=1)], "").tolist()
        answers = dict(zip(every, zip(names, summed.max(axis=1), strict=True), strict=True))
        for name, own in data.labels.by_recording.items():
            direct_s = Approach.of(data.paths[name]).direct.covered_s(own.start_s, own.end_s)
            answers |= dict.fromkeys(
                own[direct_s > WHOLLY * (own.end_s - own.start_s)], (DIRECT_FINDING, 1.0)
            )
        return Spans(answered(x, answers[x][0], "default", answers[x][1]) for x in data.labels)

    def findings(self, data: Maze) -> Findings:
        stored = data.once(_classify_all, self.model)
        known = stored["probabilities"].any(axis=1)
        strange = self.model.strangeness(stored["features"][known]) > self.model.unusual
        useful = self._worth_a_label(data, stored["features"], stored["probabilities"])
        table: pd.DataFrame = useful.to_frame("label").assign(
            label="", usefulness_rank=np.arange(len(useful)) + 1
        )
        return Findings(
            {"to_label": table},
            notes=report_text.notes(data, data.once(classified_swims), strange, self.model.own_labels),
            methods=report_text.methods(self.model, data.settings),
            to_review=useful,
        )

    def _worth_a_label(self, data: Maze, features: Array, probabilities: Array) -> Spans:
        """The segments whose labels would help most, best first. One in the middle half of a label has one."""
        segments, labelled = _segments(data), np.zeros(len(features), bool)
        for name, own in data.labels.by_recording.items():
            middles = Intervals.of((x.start_s + x.duration_s / 4, x.end_s - x.duration_s / 4) for x in own)
            labelled[segments.rows(name)] = middles.contains(
                segments.time_s[segments.rows(name)].mean(axis=1)
            )
        free, points = (
            np.flatnonzero(probabilities.any(axis=1) & ~labelled),
            self.model.standardised(features),
        )
        if len(free):
            rng = np.random.default_rng(data.seed)
            free = free[most_useful(points[free], probabilities[free], points[labelled], SUGGESTIONS, rng)]
        return self.predict(data)[free]

    def to_bundle(self) -> Bundle:
        return self.model.to_bundle()

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        return cls(StrategyModel.from_bundle(bundle))


def _segments(data: Maze) -> Segments:
    return segments_of(data, classified_swims, described=False)


def _classify_all(data: Maze, model: StrategyModel) -> dict[str, Array]:
    """The fields of `Classified` for all swims, one after another, and each swim's number of `cells`."""
    segments, length_in = _segments(data), data.settings.segments.length_in
    tasks = [
        (x, segments.time_s[segments.rows(name)], length_in(x.radius_cm))
        for name, x in data.once(classified_swims).items()
    ]
    found = data.cache.get_each(
        data.cache.key("strategies", VERSION, model),
        [((fingerprint(task[0]), *task[1:]), task) for task in tasks],
        partial(data.runner.map_batches, "Classifying", partial(classify, model)),
    )
    fields = dict(zip(Classified._fields, map(np.concatenate, zip(*found, strict=True)), strict=True))
    return fields | {"cells": np.array([len(Classified(*x).strategies) for x in found])}
