"""RODA's answers for animals that it has never seen."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.watermaze.classification import Maze, Swims
from ethotrace.assays.watermaze.matching import SAME_S
from ethotrace.assays.watermaze.roda import report_text
from ethotrace.assays.watermaze.roda.ensemble import majority_vote
from ethotrace.assays.watermaze.roda.training import fit_ensemble
from ethotrace.assays.watermaze.segments import LEAST_SEEN, Segments, segments_of
from ethotrace.assays.watermaze.swims import Swim
from ethotrace.assays.watermaze.vocabulary import DIRECT_FINDING, STRATEGIES
from ethotrace.errors import InputError
from ethotrace.model import Array, Span
from ethotrace.paths.features import FEATURES, segment_features


def held_out(experiment: Maze, swims: Swims, folds: Array) -> tuple[Sequence[str], Findings]:
    """Answer each fold's labels from an ensemble fitted and chosen without its animals' labels or segments."""
    labels, segments = experiment.labels, segments_of(experiment, swims)
    animal_of = {r.id: r.animal or r.id for r in experiment.recordings}
    features = np.array([span_features(swims[label.recording], label) for label in labels])
    answers, rows = np.full(len(labels), -1), []
    for fold in np.unique(folds):
        test = folds == fold
        unseen = {animal_of[label.recording] for label in compress(labels, test)}
        seen = np.isin(
            segments.recording, [name for name, animal in animal_of.items() if animal not in unseen]
        )
        theirs = Segments(
            segments.recording[seen],
            segments.time_s[seen],
            segments.distance_cm[seen],
            segments.features[seen],
        )
        try:
            fit = fit_ensemble(
                experiment, theirs, [x for x in labels if animal_of[x.recording] not in unseen]
            )
        except InputError as error:
            raise InputError(
                f"Without the animals of fold {fold}, too little is left to fit. {error}"
            ) from None
        answers[test], _ = majority_vote(fit.voters.predictions(features[test]))
        rows.append((fold, len(theirs), fit.labels_used, len(fit.kept), int(fit.kept.sum())))
    direct = {name for name, swim in swims.items() if swim.found} - set(segments.recording)
    predicted = [
        DIRECT_FINDING if label.recording in direct else STRATEGIES[answer] if answer >= 0 else ""
        for label, answer in zip(labels, answers, strict=True)
    ]
    table = pd.DataFrame(
        rows, columns=["fold", "segments", "labels", "classifiers_tried", "classifiers_kept"]
    )
    return predicted, Findings(
        {"validation_ensembles": table},
        notes=report_text.fold_notes(table["classifiers_kept"].to_numpy()),
        methods=report_text.held_out(experiment.settings.roda),
        shown={"validation_ensembles": "The ensemble of each fold"},
    )


def span_features(swim: Swim, label: Span) -> Array:
    """The features of the path in a label's span; NaN without a goal, or if too little of it was seen."""
    first, after = np.searchsorted(swim.track.time_s, [label.start_s - SAME_S, label.end_s + SAME_S])
    if swim.goal and after - first > 2:
        steps_cm = np.diff(swim.distance_cm[first:after])
        if steps_cm @ ~swim.in_gap[first : after - 1] >= LEAST_SEEN * steps_cm.sum():
            xy = swim.track.xy[first:after]
            return segment_features(xy, swim.pool_radius_cm, np.array(swim.goal.centre), swim.goal.radius)
    return np.full(len(FEATURES), np.nan)
