"""From a study's labels to a stored RODA model, and back."""

from dataclasses import dataclass

import numpy as np

from ethotrace.assays.base import Experiment
from ethotrace.assays.watermaze.ensemble import Ensemble, fit_ensemble, majority_vote
from ethotrace.assays.watermaze.matching import Matches, match_labels
from ethotrace.assays.watermaze.segments import segments_of
from ethotrace.assays.watermaze.settings import RodaSettings, WatermazeSettings
from ethotrace.assays.watermaze.swims import swims_of
from ethotrace.assays.watermaze.vocabulary import STRATEGIES
from ethotrace.errors import InputError
from ethotrace.model import Array, Bundle
from ethotrace.paths.features import FEATURES
from ethotrace.paths.smoothing import class_weights

VERSION = 1
FEWEST_LABELS = 20
KIND = {"method": "roda", "version": VERSION, "features": list(FEATURES), "strategies": list(STRATEGIES)}


@dataclass(frozen=True, eq=False)
class RodaModel:
    ensemble: Ensemble
    weights: Array  # of each strategy in smoothing, from its share of the training study's segments
    settings: RodaSettings
    segment_radii: float  # the length of the training segments, in pool radii
    labels_given: int
    labels_used: int


def open_model(bundle: Bundle) -> RodaModel:
    facts = bundle.facts
    if any(facts.get(key) != value for key, value in KIND.items()):
        raise InputError(
            "The model in models/ is not a RODA model that this version of ethotrace can use. "
            "Make it again with `ethotrace train`."
        )
    return RodaModel(
        Ensemble.from_arrays(dict(bundle.arrays)),
        bundle.arrays["weights"],
        RodaSettings(**facts["roda"]),
        facts["segment_radii"],
        facts["labels_given"],
        facts["labels_used"],
    )


def train(experiment: Experiment[WatermazeSettings], method: str) -> Bundle:
    """Fit RODA's ensemble to the study's labels. Both methods train the same model."""
    settings = experiment.settings
    swims = swims_of(experiment)
    pools_cm = [swim.pool_radius_cm for swim in swims.values() if swim.goal]
    if not pools_cm:
        raise InputError(
            "Strategies are defined relative to the platform, but no recording's arena has one. "
            "In study.toml, give the arena goal = { centre = [x, y], radius = r }."
        )
    segments = segments_of(experiment, swims)
    every = match_labels(experiment.labels, segments)
    features = segments.features[segments.described]
    matches = Matches(every.allowed[segments.described], every.source[segments.described])
    _require_enough(matches, len(experiment.labels), settings.roda)

    def fit() -> Bundle:
        ensemble = fit_ensemble(features, matches, settings.roda, settings.seed, experiment.runner)
        _require_voters(ensemble, settings.roda)
        winner, _ = majority_vote(ensemble.predictions(features))
        return Bundle(ensemble.to_arrays() | {"weights": class_weights(winner, len(STRATEGIES))})

    key = experiment.cache.key("roda", VERSION, features, matches, settings.roda, settings.seed)
    facts = {
        "roda": settings.roda.model_dump(),
        "seed": settings.seed,
        "segment_radii": float(np.median([settings.segments.length_in(pool) / pool for pool in pools_cm])),
        "labels_given": len(experiment.labels),
        "labels_used": matches.labels_used,
    }
    return Bundle(experiment.cache.get(key, fit).arrays, KIND | facts)


def _require_enough(matches: Matches, given: int, settings: RodaSettings) -> None:
    fewest = max(FEWEST_LABELS, settings.folds)
    kinds = int(matches.allowed.any(axis=0).sum())
    if matches.labels_used < fewest or kinds < 2:
        raise InputError(
            f"RODA needs at least {fewest} labels of two or more strategies, and works best with about one "
            f"segment in ten labelled. The study has {given} labels; {matches.labels_used} of them match a "
            f"segment, and these name {kinds} of the strategies. Label spans at least as long as a segment "
            "and add them with `ethotrace labels import`."
        )
    if len(matches.source) < 2 * settings.max_clusters:
        raise InputError(
            f"The study's {len(matches.source)} segments are too few for {settings.max_clusters} clusters. "
            f"Add recordings, or under [roda] in study.toml set max_clusters = {len(matches.source) // 2} "
            "or less, and min_clusters no higher."
        )


def _require_voters(ensemble: Ensemble, settings: RodaSettings) -> None:
    if not ensemble.classifiers:
        raise InputError(
            f"No classifier was mostly right and had under {settings.max_error:.0%} error in "
            "cross-validation. Add labels and look for ones that contradict each other, or change the "
            "numbers of clusters or max_error under [roda] in study.toml."
        )
