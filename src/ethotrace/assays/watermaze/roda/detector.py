"""RODA as one of the water maze's methods."""

import numpy as np

from ethotrace.assays.base import Findings
from ethotrace.assays.watermaze.classification import Classification, Maze, Method, Swims
from ethotrace.assays.watermaze.roda import figures, report_text
from ethotrace.assays.watermaze.roda.comparison import Layout, friedman_table, layout_of
from ethotrace.assays.watermaze.roda.cross_validation import held_out
from ethotrace.assays.watermaze.roda.ensemble import majority_vote
from ethotrace.assays.watermaze.roda.intervals import timelines_of
from ethotrace.assays.watermaze.roda.sensitivity import sensitivity_table
from ethotrace.assays.watermaze.roda.training import open_model, smoothing_weights, train
from ethotrace.assays.watermaze.roda.trials import trial_friedman_table, trial_table
from ethotrace.assays.watermaze.segments import Segments
from ethotrace.assays.watermaze.vocabulary import LABELS
from ethotrace.model import Bundle


def classify(experiment: Maze, swims: Swims, segments: Segments, trained: Bundle | None) -> Classification:
    """Classify with the `trained` model, or with one fitted to the study's labels."""
    model, settings = open_model(trained or train(experiment, swims)), experiment.settings.roda
    predictions = model.ensemble.predictions(segments.features)
    classes, confidence = majority_vote(predictions)
    timelines = timelines_of(swims, segments, classes, model.weights[settings.smoothing], settings)
    design = layout_of(experiment.recordings, swims)
    layout = design if isinstance(design, Layout) else None
    trials = trial_table(swims, experiment.labels, timelines)
    tables = {
        "classifiers": model.classifiers,
        "classifier_summary": model.validation,
        "smoothing_sensitivity": sensitivity_table(swims, segments, classes, model.weights, settings, layout),
        "whole_trials": trials,
    }
    unlabelled = int((trials["label"] == "").sum())
    if layout:
        weights = np.array([smoothing_weights(settings.smoothing, row, segments) for row in predictions])
        singles = timelines_of(swims, segments, predictions, weights, settings)
        tables["friedman"] = friedman_table(layout, timelines, singles)
        if not unlabelled:
            tables["friedman_whole_trials"] = trial_friedman_table(layout, trials)
    findings = Findings(
        tables,
        [figures.classifier_errors(model.classifiers, model.settings.max_error)],
        [
            *report_text.model_notes(model, swims, classes, experiment.settings),
            report_text.friedman_note(design, unlabelled),
        ],
        report_text.roda(model, experiment.settings),
        shown={name: title for name, title in report_text.TITLES.items() if name in tables},
    )
    return Classification(LABELS, classes, confidence, timelines, findings)


RODA = Method(train, classify, held_out)
