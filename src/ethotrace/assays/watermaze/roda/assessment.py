"""How good RODA's classifiers and their ensemble are, on the study that trained them."""

from itertools import combinations

import numpy as np
import pandas as pd

from ethotrace.assays.watermaze.roda.ensemble import majority_vote, wrong_and_unanswered
from ethotrace.assays.watermaze.segments import Segments
from ethotrace.model import Array

SMALL_ENSEMBLES = 21  # drawn at random, since one ensemble has nothing to agree with
SMALL_ENSEMBLE_SIZE = 11


def classifier_table(
    clusters: list[int], kept: Array, answers: Array, allowed: Array, predictions: Array, segments: Segments
) -> pd.DataFrame:
    """A row for each number of clusters. `answers` are for held-out labels, `predictions` for all segments."""
    error, unanswered = wrong_and_unanswered(answers, allowed)
    return pd.DataFrame(
        {
            "clusters": clusters,
            "error": error,
            "unanswered": unanswered,
            "unclassified": (predictions < 0).mean(axis=1),
            "coverage": coverage(predictions >= 0, segments),
            "kept": kept,
        }
    )


def validation_table(
    answers: Array, allowed: Array, predictions: Array, segments: Segments, rng: np.random.Generator
) -> pd.DataFrame:
    """The means over the classifiers that vote, and the same figures for their vote."""
    error, unanswered = wrong_and_unanswered(answers, allowed)
    single: dict[str, object] = {
        "of": "single classifiers",
        "classifiers": len(answers),
        "error": error.mean(),
        "error_min": error.min(),
        "error_max": error.max(),
        "unanswered": unanswered.mean(),
        "unclassified": np.mean(predictions < 0),
        "uncovered": 1 - coverage(predictions >= 0, segments).mean(),
        "agreement": agreement(predictions),
    }
    error, unanswered = wrong_and_unanswered(majority_vote(answers)[0], allowed)
    classified = majority_vote(predictions)[0][None] >= 0
    together: dict[str, object] = {
        "of": "ensemble",
        "classifiers": len(answers),
        "error": error,
        "unanswered": unanswered,
        "unclassified": np.mean(~classified),
        "uncovered": 1 - coverage(classified, segments)[0],
        "agreement": _ensemble_agreement(predictions, rng),
    }
    return pd.DataFrame([single, together])


def coverage(classified: Array, segments: Segments) -> Array:
    """For each row of `classified` (rows, segments), the share of the segmented path in a classified segment."""
    covered, whole = np.zeros(len(classified)), 0.0
    for name in np.unique(segments.recording):
        rows = segments.rows(name)
        spans = segments.distance_cm[rows]
        edges = np.unique(spans)
        inside = (spans[:, :1] <= edges[:-1]) & (spans[:, 1:] >= edges[1:])
        covered += (classified[:, rows].astype(float) @ inside > 0) @ np.diff(edges)
        whole += float(inside.any(axis=0) @ np.diff(edges))
    return np.asarray(covered / whole).clip(max=1)


def agreement(predictions: Array) -> float:
    """The share of segments on which two rows say the same, no answer included, averaged over all pairs."""
    shares = [np.mean(first == second) for first, second in combinations(predictions, 2)]
    return float(np.mean(shares)) if shares else np.nan


def _ensemble_agreement(predictions: Array, rng: np.random.Generator) -> float:
    """Unknown for so few classifiers that the small ensembles would mostly share their members."""
    if len(predictions) < 2 * SMALL_ENSEMBLE_SIZE:
        return np.nan
    draws = (rng.choice(predictions, SMALL_ENSEMBLE_SIZE, replace=False) for _ in range(SMALL_ENSEMBLES))
    return agreement(np.array([majority_vote(draw)[0] for draw in draws]))
