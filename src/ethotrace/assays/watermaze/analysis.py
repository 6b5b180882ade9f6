"""A water-maze study's tables, figures and notes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ethotrace.assays.base import Experiment, Findings
from ethotrace.assays.watermaze import figures, wording
from ethotrace.assays.watermaze.ensemble import majority_vote
from ethotrace.assays.watermaze.segments import Segments, segments_of
from ethotrace.assays.watermaze.settings import WatermazeSettings
from ethotrace.assays.watermaze.swims import Swim, swims_of
from ethotrace.assays.watermaze.timeline import bouts, interval_strategies
from ethotrace.assays.watermaze.training import open_model, train
from ethotrace.assays.watermaze.vocabulary import LABELS
from ethotrace.model import Array, Bundle
from ethotrace.paths.transitions import transition_counts


def analyse(experiment: Experiment[WatermazeSettings], method: str, trained: Bundle | None) -> Findings:
    """Measure every swim, and classify it with the `trained` model or with one fitted to the labels."""
    settings, recordings = experiment.settings, experiment.recordings
    swims = swims_of(experiment)
    measures = _measures(swims)
    notes = wording.swim_notes(swims, settings)
    plots = [figures.learning_curves(recordings, measures)]
    if method == "default" and trained is None and not experiment.labels:
        plots.append(figures.paths(recordings, swims, None))
        return Findings(
            {"measures": measures}, plots, [*notes, wording.NO_LABELS], wording.measuring(settings)
        )

    model = open_model(trained or train(experiment, method))
    segments = segments_of(experiment, swims)
    classes, confidence = majority_vote(model.ensemble.predictions(segments.features))
    strategies, transitions = _timelines(swims, segments, classes, model.weights)
    measures = measures.join(_strategy_measures(strategies, transitions), on="recording")
    tables = {
        "measures": measures,
        "segments": _segment_table(segments, classes, confidence),
        "strategies": strategies,
        "transitions": transitions,
        "classifiers": model.ensemble.errors,
    }
    plots += [
        figures.paths(recordings, swims, strategies),
        figures.strategy_use(recordings, measures),
        figures.classifier_errors(model.ensemble.errors, model.settings.max_error),
    ]
    notes += wording.model_notes(model, swims, classes, settings)
    return Findings(tables, plots, notes, f"{wording.measuring(settings)} {wording.roda(model, settings)}")


def _measures(swims: Mapping[str, Swim]) -> pd.DataFrame:
    """Where the goal was not found, the latency is the time searched: a lower bound."""
    every = swims.values()
    duration_s = pd.Series([swim.duration_s for swim in every], dtype=float)
    length_cm = pd.Series([swim.length_cm for swim in every], dtype=float)
    found = pd.Series([swim.found for swim in every], dtype="boolean").astype("Int64")
    return pd.DataFrame(
        {
            "recording": list(swims),
            "found_goal": found,
            "latency_s": duration_s.where(found.notna()),
            "path_length_cm": length_cm,
            "speed_cm_s": length_cm / duration_s,
        }
    )


def _segment_table(segments: Segments, classes: Array, confidence: Array) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "recording": segments.recording,
            "start_s": segments.time_s[:, 0],
            "end_s": segments.time_s[:, 1],
            "label": np.where(classes >= 0, np.array(LABELS)[classes], ""),
            "confidence": confidence,
        }
    )


def _timelines(
    swims: Mapping[str, Swim], segments: Segments, classes: Array, weights: Array
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of strategies and of transitions."""
    spans, changes = [], []
    for name, swim in swims.items():
        rows = segments.rows(name)
        edges_s, strategies = interval_strategies(swim, segments.distance_cm[rows], classes[rows], weights)
        spans += [(name, *bout) for bout in bouts(swim, edges_s, strategies)]
        counts = transition_counts(strategies, len(LABELS))
        changes += [(name, LABELS[a], LABELS[b], counts[a, b]) for a, b in np.argwhere(counts)]
    return (
        pd.DataFrame(spans, columns=["recording", "start_s", "end_s", "label"]),
        pd.DataFrame(changes, columns=["recording", "from", "to", "count"]),
    )


def _strategy_measures(strategies: pd.DataFrame, transitions: pd.DataFrame) -> pd.DataFrame:
    """Changes of strategy and the time in each, for the recordings that have any strategy."""
    seconds = (strategies["end_s"] - strategies["start_s"]).astype(float)
    table = seconds.groupby([strategies["recording"], strategies["label"]]).sum().unstack(fill_value=0.0)
    table = table.reindex(columns=LABELS, fill_value=0.0).add_suffix("_s")
    changes = transitions.groupby("recording")["count"].sum().reindex(table.index, fill_value=0)
    table.insert(0, "transitions", changes.astype("Int64"))
    return table
