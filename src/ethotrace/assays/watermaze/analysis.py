"""A water-maze study's tables, figures and notes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.layout import colours_of, design_table
from ethotrace.assays.motifs.analysis import with_motifs
from ethotrace.assays.motifs.segments import Walk
from ethotrace.assays.roaming import Roam
from ethotrace.assays.watermaze import report_text
from ethotrace.assays.watermaze.classification import Classification, Maze, Swims
from ethotrace.assays.watermaze.compared import compared
from ethotrace.assays.watermaze.figures import curves, pools, strategies
from ethotrace.assays.watermaze.measures import in_bins, in_zones, measure
from ethotrace.assays.watermaze.methods import METHODS
from ethotrace.assays.watermaze.probes import against_chance
from ethotrace.assays.watermaze.segments import Segments, segments_of
from ethotrace.assays.watermaze.settings import is_probe
from ethotrace.assays.watermaze.swims import swims_of
from ethotrace.assays.watermaze.timeline import bouts
from ethotrace.assays.watermaze.vocabulary import column_stem
from ethotrace.model import Bundle
from ethotrace.paths.transitions import transition_counts
from ethotrace.plot.style import Plot


def analyse(experiment: Maze, method: str, trained: Bundle | None) -> Findings:
    """Measure every swim, and classify it."""
    settings, swims = experiment.settings, swims_of(experiment)
    segments = segments_of(experiment, swims)
    found = METHODS[method].classify(experiment, swims, segments, trained)
    timeline, transitions = _timelines(swims, found)
    pools_of = {recording.id: recording.arena for recording in experiment.recordings}
    measures = pd.DataFrame(
        {"recording": name, **measure(x, settings.zones), **in_zones(x, pools_of[name])}
        for name, x in swims.items()
    )
    measures = measures.astype({"found_goal": "Int64"})
    measures = measures.join(_strategy_measures(timeline, transitions, found.names), on="recording")
    first_s = [swim.track.time_s[0] if len(swim.track) else np.nan for swim in swims.values()]
    trials = design_table(experiment.recordings).merge(
        measures.assign(first_s=first_s, probe=list(map(is_probe, experiment.recordings))), on="recording"
    )
    tables = {
        "measures": measures,
        "segments": _segment_table(segments, found),
        "strategies": timeline,
        "transitions": transitions,
        "time_bins": pd.DataFrame(
            {"recording": name, **row} for name, x in swims.items() for row in in_bins(x, settings.zones)
        ),
        **found.findings.tables,
    }
    shown, notes = (
        dict(found.findings.shown),
        [*report_text.swim_notes(swims, settings, experiment.ends_s), *found.findings.notes],
    )
    if trials["probe"].any() and "goal_quadrant_share" in trials:
        tables["probes"] = against_chance(trials[trials["probe"]])
        shown = {"probes": "Time in the goal's quadrant against chance", **shown}
    plots = [*_plots(trials, swims, tables, found.names), *found.findings.plots]
    methods = f"{report_text.measuring(settings)} {found.findings.methods}"
    findings = Findings(tables, plots, notes, methods, shown=shown, compared=compared(trials, found.names))
    if settings.motifs is None:
        return findings
    walks = {
        name: Walk(Roam(x.track, pool), x.track)
        for name, x in swims.items()
        if (pool := pools_of[name]) and len(x.track) > 1
    }
    return with_motifs(findings, experiment, walks, settings.motifs, None, prefix="motif_")


def _plots(
    trials: pd.DataFrame, swims: Swims, tables: Mapping[str, pd.DataFrame], names: Sequence[str]
) -> list[Plot]:
    colours, timeline = colours_of(names), tables["strategies"]
    plots = [] if trials["probe"].all() else [curves.learning_curves(trials)]
    if "probes" in tables:
        plots.append(curves.quadrants(trials))
    if len(timeline):
        plots += [strategies.use(trials, colours), strategies.timeline(trials, timeline, colours)]
    plots += [pools.paths(trials, swims, timeline, colours), pools.occupancy(trials, swims)]
    if len(tables["transitions"]):
        plots.append(strategies.transitions(trials, tables["transitions"], names))
    return plots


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
    for name, (edges_s, classes) in found.timelines.items():
        spans += [(name, *bout) for bout in bouts(swims[name], edges_s, classes, found.names)]
        counts = transition_counts(classes, len(found.names))
        changes += [
            (name, found.names[a], found.names[b], counts[a, b], counts[a, b] / counts[a].sum())
            for a, b in np.argwhere(counts)
        ]
    return (
        pd.DataFrame(spans, columns=["recording", "start_s", "end_s", "label"]),
        pd.DataFrame(changes, columns=["recording", "from", "to", "count", "probability"]),
    )


def _strategy_measures(
    timeline: pd.DataFrame, transitions: pd.DataFrame, names: Sequence[str]
) -> pd.DataFrame:
    """Changes of strategy, and the time and share of each, for the recordings that have any strategy."""
    seconds = (timeline["end_s"] - timeline["start_s"]).astype(float)
    times = seconds.groupby([timeline["recording"], timeline["label"]]).sum().unstack(fill_value=0.0)
    times = times.reindex(columns=names, fill_value=0.0).rename(columns=column_stem)
    changes = transitions.groupby("recording")["count"].sum().reindex(times.index, fill_value=0)
    shares = times.div(times.sum(axis=1), axis=0)
    return pd.concat(
        [changes.astype("Int64").rename("transitions"), times.add_suffix("_s"), shares.add_suffix("_share")],
        axis=1,
    )
