"""RODA's ensemble: a classifier for each number of clusters, cross-validated, and their vote."""

from dataclasses import dataclass, fields
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from ethotrace.assays.watermaze.classifier import Classifier, fit_classifier
from ethotrace.assays.watermaze.matching import Matches
from ethotrace.assays.watermaze.settings import RodaSettings
from ethotrace.assays.watermaze.vocabulary import STRATEGIES
from ethotrace.jobs import Runner
from ethotrace.model import Array
from ethotrace.paths.smoothing import winners

COLUMNS = tuple(field.name for field in fields(Classifier))
ERRORS = ("clusters", "error", "unanswered", "kept")


@dataclass(frozen=True, eq=False)
class Ensemble:
    classifiers: dict[int, Classifier]  # those that vote, by their number of clusters
    errors: (
        pd.DataFrame
    )  # for each number tried, the shares of held-out labels answered wrongly or not at all

    def predictions(self, features: Array) -> Array:
        """Each classifier's answer for each segment, (classifiers, n). Features with a NaN get no answer."""
        described = np.isfinite(features).all(axis=1)
        answers = np.full((len(self.classifiers), len(features)), -1, dtype=np.int8)
        for row, classifier in zip(answers, self.classifiers.values(), strict=True):
            row[described] = classifier.predict(features[described])
        return answers

    def to_arrays(self) -> dict[str, Array]:
        members = self.classifiers.values()
        arrays = {name: np.concatenate([getattr(member, name) for member in members]) for name in COLUMNS}
        arrays["classifier"] = np.repeat(list(self.classifiers), [len(member.parent) for member in members])
        return arrays | {name: self.errors[name].to_numpy() for name in ERRORS}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        owner = arrays["classifier"]
        members = {int(k): Classifier(*(arrays[c][owner == k] for c in COLUMNS)) for k in np.unique(owner)}
        return cls(members, pd.DataFrame({name: arrays[name] for name in ERRORS}))


def majority_vote(predictions: Array) -> tuple[Array, Array]:
    """The winning strategy of each segment, and its share of the votes cast. A tie gives -1 and NaN."""
    votes = np.column_stack([(predictions == strategy).sum(axis=0) for strategy in range(len(STRATEGIES))])
    winner = winners(votes)
    return winner, np.where(winner >= 0, votes.max(axis=1) / votes.sum(axis=1).clip(min=1), np.nan)


def fit_ensemble(
    features: Array, matches: Matches, settings: RodaSettings, seed: int, runner: Runner
) -> Ensemble:
    folds = deal_folds(matches.source, settings.folds, np.random.default_rng(seed))
    counts = range(settings.min_clusters, settings.max_clusters + 1)
    work = partial(_try, features, matches.allowed, folds, settings.max_error, seed)
    errors, unanswered, fitted = zip(*runner.map("Fitting classifiers", work, counts), strict=True)
    kept = {k: classifier for k, classifier in zip(counts, fitted, strict=True) if classifier}
    table = {
        "clusters": counts,
        "error": errors,
        "unanswered": unanswered,
        "kept": [k in kept for k in counts],
    }
    return Ensemble(kept, pd.DataFrame(table))


def deal_folds(source: Array, count: int, rng: np.random.Generator) -> Array:
    """A fold for each labelled segment, and -1 for the others. The segments of one label stay together."""
    labels, which = np.unique(source[source >= 0], return_inverse=True)
    folds = np.full(len(source), -1)
    folds[source >= 0] = rng.permutation(len(labels))[which] % count
    return folds


def held_out_answers(features: Array, allowed: Array, folds: Array, k: int, seed: int) -> Array:
    """The answer for each labelled segment from a classifier that was fitted without its fold's labels."""
    answers = np.full(len(features), -1)
    for fold in np.unique(folds[folds >= 0]):
        test = folds == fold
        rng = np.random.default_rng([seed, k, fold + 1])
        answers[test] = fit_classifier(features, allowed & ~test[:, None], k, rng).predict(features[test])
    return answers


def _try(
    features: Array, allowed: Array, folds: Array, max_error: float, seed: int, k: int
) -> tuple[float, float, Classifier | None]:
    """The error with `k` clusters, the share left unanswered, and a fit to all labels if it is good enough.

    The error is the share of all labels that were answered wrongly. Saying little makes it small, so a
    classifier must also be right more often than wrong.
    """
    labelled = np.flatnonzero(folds >= 0)
    answers = held_out_answers(features, allowed, folds, k, seed)[labelled]
    right = (answers >= 0) & allowed[labelled, answers]
    error = float(np.mean((answers >= 0) & ~right))
    good = error < max_error and error < right.mean()
    classifier = fit_classifier(features, allowed, k, np.random.default_rng([seed, k, 0])) if good else None
    return error, float(np.mean(answers < 0)), classifier
