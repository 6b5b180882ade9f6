"""The two things that can name a segment: clusters found with no labels, and trees fitted to a lab's own."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from ethotrace.assays.motifs.segments import Described
from ethotrace.assays.motifs.settings import Motifs
from ethotrace.cluster.grouping import group
from ethotrace.errors import InputError
from ethotrace.learn.forest import Forest, Recipe, fit_forest
from ethotrace.model import Array, Bundle, Span

FARTHEST = 3.0  # standard deviations: a freak segment must not get a motif of its own
LEAST_OVERLAP = 0.5  # of a segment, for a label to speak for it


@dataclass(frozen=True, eq=False)
class Clusters:
    names: tuple[str, ...]
    features: tuple[str, ...]
    mean: Array
    spread: Array
    centres: Array  # (motifs, features), standardised
    weights: Array

    @classmethod
    def find(cls, segments: Described, settings: Motifs, seed: int) -> "Clusters":
        """Motifs are numbered by the time spent in them, the commonest first."""
        mean, spread = segments.features.mean(axis=0), segments.features.std(axis=0) + 1e-9
        points = standardised(segments.features, mean, spread)
        found = group(points, settings.clustering, settings.count, seed)
        seconds = np.bincount(found.predict(points), np.diff(segments.time_s)[:, 0], len(found.centres))
        order = np.argsort(-seconds, kind="stable")[: np.count_nonzero(seconds)]
        names = tuple(f"motif_{number + 1}" for number in range(len(order)))
        return cls(names, segments.names, mean, spread, found.centres[order], found.weights)

    def answer(self, features: Array) -> tuple[Array, Array]:
        """The nearest motif, and a confidence from 0, midway between two, to 1 at its centre."""
        distances = cdist(standardised(features, self.mean, self.spread), self.centres, w=self.weights)
        nearest, second = np.sort(np.c_[distances, np.full(len(features), np.inf)], axis=1)[:, :2].T
        return distances.argmin(axis=1), 1 - nearest / (second + 1e-12)

    def to_bundle(self) -> Bundle:
        arrays = {name: getattr(self, name) for name in ("mean", "spread", "centres", "weights")}
        return Bundle(arrays, {"names": self.names, "features": self.features})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Clusters":
        return cls(tuple(bundle.facts["names"]), tuple(bundle.facts["features"]), **bundle.arrays)


def standardised(features: Array, mean: Array, spread: Array) -> Array:
    return np.clip((features - mean) / spread, -FARTHEST, FARTHEST)


@dataclass(frozen=True, eq=False)
class Classes:
    names: tuple[str, ...]
    features: tuple[str, ...]
    forest: Forest

    @classmethod
    def fit(cls, segments: Described, labels: Sequence[Span], seed: int) -> "Classes":
        pairs = [(row, label) for label in labels for row in covered(segments, label)]
        names = tuple(sorted({answer for _, label in pairs for answer in label.answers}))
        if len(names) < 2:
            raise InputError(
                "Training needs labels of two or more classes that each cover a segment. Label some more."
            )
        allowed = np.array([[name in label.answers for name in names] for _, label in pairs])
        features = segments.features[[row for row, _ in pairs]].astype(np.float32)
        return cls(
            names,
            segments.names,
            fit_forest(features, allowed, np.ones(len(pairs)), seed, Recipe(80, 3, features=0.5)),
        )

    def answer(self, features: Array) -> tuple[Array, Array]:
        probabilities = softmax(self.forest.scores(features), axis=1)
        return probabilities.argmax(axis=1), probabilities.max(axis=1)

    def to_bundle(self) -> Bundle:
        return Bundle(vars(self.forest), {"names": self.names, "features": self.features})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Classes":
        forest = Forest(*(bundle.arrays[field.name] for field in fields(Forest)))
        return cls(tuple(bundle.facts["names"]), tuple(bundle.facts["features"]), forest)


def covered(segments: Described, label: Span) -> Array:
    """The segments that lie mostly in a label's span or, if none does, the one that holds most of it."""
    rows = np.flatnonzero(segments.recording == label.recording)
    start_s, end_s = segments.time_s[rows].T
    shared_s = np.minimum(end_s, label.end_s) - np.maximum(start_s, label.start_s)
    inside = shared_s > LEAST_OVERLAP * (end_s - start_s)
    return (
        rows[inside] if inside.any() else rows[shared_s > LEAST_OVERLAP * (label.end_s - label.start_s)][:1]
    )
