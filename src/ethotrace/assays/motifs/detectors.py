"""The two things that can name a segment: clusters found with no labels, and trees fitted to a lab's own."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import scipy
from scipy.special import softmax

from ethotrace.assays.experiment import Experiment
from ethotrace.assays.motifs.segments import describe, feature_names
from ethotrace.assays.validation import answered
from ethotrace.errors import InputError
from ethotrace.learn.forest import Forest, Recipe, fit_forest
from ethotrace.model import Array, Bundle, Spans
from ethotrace.scoring.matching import segments_under

FARTHEST = 3.0  # standard deviations: a freak segment must not get a motif of its own
RECIPE = Recipe(80, 3, features=0.5)  # small trees, for few labels and few features


@dataclass(frozen=True, eq=False)
class MotifDetector:
    """Clusters of standardised features."""

    names: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    arrays: dict[str, Array] = field(default_factory=dict)  # mean, spread, centres and weights

    @classmethod
    def fallback(cls, data: Experiment) -> "MotifDetector":
        """The motifs that the lab has named, or else ones that are found now."""
        named = data.models.get("motifs")
        return named if isinstance(named, cls) else cls().fit(data, Spans())

    def fit(self, data: Experiment, labels: Spans) -> Self:
        """Labels play no part. Motifs are numbered by the time spent in them, the commonest first."""
        from ethotrace.cluster.grouping import group  # slow to load

        segments, settings = describe(data, feature_names(data)), data.settings.motifs
        if not segments.spans:
            return replace(self, features=segments.names)
        mean, spread = segments.features.mean(axis=0), segments.features.std(axis=0) + 1e-9
        points = standardised(segments.features, mean, spread)
        found = group(points, settings.clustering, settings.count, data.seed)
        seconds = np.bincount(
            found.predict(points), segments.spans.end_s - segments.spans.start_s, len(found.centres)
        )
        order = np.argsort(-seconds, kind="stable")[: np.count_nonzero(seconds)]
        arrays = {"mean": mean, "spread": spread, "centres": found.centres[order], "weights": found.weights}
        return type(self)(tuple(f"motif_{n + 1}" for n in range(len(order))), segments.names, arrays)

    def predict(self, data: Experiment) -> Spans:
        """The nearest motif, with a confidence from 0, midway between two, to 1 at its centre."""
        segments = describe(data, self.features)
        if not segments.spans:
            return segments.spans
        points = standardised(segments.features, self.arrays["mean"], self.arrays["spread"])
        distances = scipy.spatial.distance.cdist(points, self.arrays["centres"], w=self.arrays["weights"])
        nearest, second = np.sort(np.c_[distances, np.full(len(points), np.inf)], axis=1)[:, :2].T
        return _named(
            segments.spans, self.names, distances.argmin(axis=1), 1 - nearest / (second + 1e-12), "motifs"
        )

    def to_bundle(self) -> Bundle:
        return Bundle(self.arrays, {"names": self.names, "features": self.features})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        names, features = tuple(bundle.facts["names"]), tuple(bundle.facts["features"])
        arrays = {name: bundle.array(name, len(features)) for name in ("mean", "spread", "weights")}
        return cls(names, features, arrays | {"centres": bundle.array("centres", len(names), len(features))})


@dataclass(frozen=True, eq=False)
class ClassDetector:
    """Boosted trees for a lab's own classes."""

    names: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    forest: Forest = field(default_factory=Forest.empty)

    @classmethod
    def fallback(cls, data: Experiment) -> MotifDetector:
        return MotifDetector.fallback(data)

    def fit(self, data: Experiment, labels: Spans) -> Self:
        segments = describe(data, feature_names(data))
        first_rows = {span.recording: row for row, span in reversed(list(enumerate(segments.spans)))}
        pairs = [
            (first_rows[label.recording] + row, label)
            for label in labels
            for row in segments_under(label, segments.spans.of(label.recording))
        ]
        names = tuple(sorted({answer for _, label in pairs for answer in label.answers}))
        if len(names) < 2:
            raise InputError(
                "Training needs labels of two or more classes that each cover a segment. Label some more."
            )
        allowed = np.array([[name in label.answers for name in names] for _, label in pairs])
        features = segments.features[[row for row, _ in pairs]].astype(np.float32)
        return type(self)(
            names, segments.names, fit_forest(features, allowed, np.ones(len(pairs)), data.seed, RECIPE)
        )

    def predict(self, data: Experiment) -> Spans:
        segments = describe(data, self.features)
        probabilities = softmax(self.forest.scores(segments.features), axis=1)
        return _named(
            segments.spans, self.names, probabilities.argmax(axis=1), probabilities.max(axis=1), "default"
        )

    def answer_labels(self, data: Experiment) -> Spans:
        """For each label, the commonest class of the segments under it."""
        predicted, answers = self.predict(data), []
        for label in data.labels:
            own = predicted.of(label.recording)
            votes = Counter(x.label for x in own[segments_under(label, own)])
            answers.append(answered(label, max(votes, key=votes.__getitem__, default=""), "default"))
        return Spans(answers)

    def to_bundle(self) -> Bundle:
        return Bundle(vars(self.forest), {"names": self.names, "features": self.features})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        names, features = tuple(bundle.facts["names"]), tuple(bundle.facts["features"])
        bundle.array("prior", len(names))
        return cls(names, features, Forest.from_bundle(bundle, len(features)))


SegmentDetector = MotifDetector | ClassDetector


def standardised(features: Array, mean: Array, spread: Array) -> Array:
    return np.clip((features - mean) / spread, -FARTHEST, FARTHEST)


def _named(segments: Spans, names: tuple[str, ...], classes: Array, confidence: Array, model: str) -> Spans:
    rows = zip(segments, classes.tolist(), confidence.tolist(), strict=True)
    return Spans((answered(span, names[own], model, sure) for span, own, sure in rows), vocabulary=names)
