"""A water-maze study's tables, figures and notes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.watermaze import figures, wording
from ethotrace.assays.watermaze.classification import Classification, Maze, Swims
from ethotrace.assays.watermaze.methods import METHODS
from ethotrace.assays.watermaze.segments import Segments, segments_of
from ethotrace.assays.watermaze.swims import Swim, swims_of
from ethotrace.assays.watermaze.timeline import bouts
from ethotrace.model import Bundle
from ethotrace.paths.transitions import transition_counts


def analyse(experiment: Maze, method: str, trained: Bundle | None) -> Findings:
    """Measure every swim, and classify it."""
    settings, recordings, swims = experiment.settings, experiment.recordings, swims_of(experiment)
    segments = segments_of(experiment, swims)
    found = METHODS[method].classify(experiment, swims, segments, trained)
    strategies, transitions = _timelines(swims, found)
    measures = _measures(swims).join(_strategy_measures(strategies, transitions, found.names), on="recording")
    tables = {
        "measures": measures,
        "segments": _segment_table(segments, found),
        "strategies": strategies,
        "transitions": transitions,
        **found.findings.tables,
    }
    plots = [
        figures.learning_curves(recordings, measures),
        figures.paths(recordings, swims, strategies, found.names),
        figures.strategy_use(recordings, measures, found.names),
        *found.findings.plots,
    ]
    notes = [*wording.swim_notes(swims, settings), *found.findings.notes]
    methods = f"{wording.measuring(settings)} {found.findings.methods}"
    return Findings(tables, plots, notes, methods, shown=found.findings.shown)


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


def _segment_table(segments: Segments, found: Classification) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "recording": segments.recording,
            "start_s": segments.time_s[:, 0],
            "end_s": segments.time_s[:, 1],
            "label": np.array([*found.names, ""])[found.classes],
            "confidence": found.confidence,
        }
    )


def _timelines(swims: Swims, found: Classification) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables of strategies and of transitions."""
    spans, changes = [], []
    for name, (edges_s, strategies) in found.timelines.items():
        spans += [(name, *bout) for bout in bouts(swims[name], edges_s, strategies, found.names)]
        counts = transition_counts(strategies, len(found.names))
        changes += [(name, found.names[a], found.names[b], counts[a, b]) for a, b in np.argwhere(counts)]
    return (
        pd.DataFrame(spans, columns=["recording", "start_s", "end_s", "label"]),
        pd.DataFrame(changes, columns=["recording", "from", "to", "count"]),
    )


def _strategy_measures(
    strategies: pd.DataFrame, transitions: pd.DataFrame, names: Sequence[str]
) -> pd.DataFrame:
    """Changes of strategy and the time in each, for the recordings that have any strategy."""
    seconds = (strategies["end_s"] - strategies["start_s"]).astype(float)
    table = seconds.groupby([strategies["recording"], strategies["label"]]).sum().unstack(fill_value=0.0)
    table = table.reindex(columns=names, fill_value=0.0).add_suffix("_s")
    changes = transitions.groupby("recording")["count"].sum().reindex(table.index, fill_value=0)
    table.insert(0, "transitions", changes.astype("Int64"))
    return table
