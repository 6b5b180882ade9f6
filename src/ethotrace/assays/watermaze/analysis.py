"""A water-maze study's tables, figures and notes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.chance import against_chance
from ethotrace.assays.motifs.analysis import with_motifs
from ethotrace.assays.motifs.detectors import MotifDetector
from ethotrace.assays.watermaze import report_text
from ethotrace.assays.watermaze.figures import curves, pools, quadrants, strategies
from ethotrace.assays.watermaze.measures import QUADRANT_CHANCE, in_bins, measure
from ethotrace.assays.watermaze.methods import SwimDetector
from ethotrace.assays.watermaze.phases import MOVED_RADII, moves
from ethotrace.assays.watermaze.strategy_measures import classes_by_day, of_strategies
from ethotrace.assays.watermaze.swims import Maze, Swims
from ethotrace.assays.watermaze.timeline import in_detail, timeline_table, transition_table, while_swimming
from ethotrace.model import Spans
from ethotrace.plot.style import Plot
from ethotrace.scoring.review import review_order


def analyse(experiment: Maze, detector: SwimDetector) -> Findings:
    """Measure every swim, and classify it."""
    settings, swims = experiment.settings, experiment.paths
    segments, own, whole_timeline = (
        detector.predict(experiment),
        detector.findings(experiment),
        detector.timeline(experiment),
    )
    timeline, transitions = while_swimming(whole_timeline, swims), transition_table(whole_timeline)
    detailed = in_detail(timeline, swims)
    measures = pd.DataFrame({"recording": name, **measure(x, settings.zones)} for name, x in swims.items())
    measures = measures.astype({"found_goal": "Int64"}).join(
        of_strategies(swims, timeline, detailed, transitions), on="recording"
    )
    tracked_s = [np.ptp(experiment.tracks[name].time_s) for name in swims]
    measures.insert(measures.columns.get_loc("duration_s") + 1, "tracked_s", tracked_s)
    first_s = [swim.start_s if len(swim.track) else np.nan for swim in swims.values()]
    trials = experiment.layout.merge(measures.assign(first_s=first_s), on="recording")
    tables = {
        "measures": measures,
        "segments": segments.to_frame("confidence"),
        "strategies": timeline_table(detailed, timeline.vocabulary),
        "trial_strategies": classes_by_day(trials, experiment.design),
        "transitions": transitions,
        "time_bins": pd.DataFrame(
            {"recording": name, **row} for name, x in swims.items() for row in in_bins(x, settings.zones)
        ),
        **own.tables,
    }
    shown = dict(own.shown)
    if trials["probe"].any() and "goal_quadrant_share" in trials:
        tables["probes"] = against_chance(
            trials[trials["probe"]], experiment.design, "goal_quadrant_share", QUADRANT_CHANCE
        )
        shown = {"probes": "Time in the goal's quadrant against chance", **shown}
    findings = Findings(
        tables,
        [*_plots(experiment, trials, detailed, transitions, timeline.vocabulary), *own.plots],
        [*report_text.swim_notes(experiment), *report_text.wall_search_notes(detailed), *own.notes],
        f"{report_text.measuring(experiment)} {own.methods} {report_text.WHOLE_TRIALS}",
        timeline=detailed,
        to_review=review_order(segments, first=own.to_review),
        shown=shown,
    )
    return (
        with_motifs(findings, experiment, MotifDetector.fallback(experiment)) if settings.motifs else findings
    )


def _plots(
    experiment: Maze, trials: pd.DataFrame, timeline: Spans, transitions: pd.DataFrame, labels: Sequence[str]
) -> list[Plot]:
    design, swims, by_trial = experiment.design, experiment.paths, experiment.settings.figures.by_trial
    trials = trials.assign(change=np.where(_platform_moved(trials, swims), "platform moved", ""))
    training, probes = trials[~trials["probe"]], trials[trials["probe"]]
    plots, several = [], len(trials) > 1  # one swim makes no curve, and its timeline shows all its strategies
    if several and len(training):
        plots.append(curves.learning(training, design, moves(experiment.recordings), by_trial=by_trial))
    if len(training):
        plots.append(pools.training_maps(training, design, swims))
    if "goal_quadrant_share" in probes and probes["goal_quadrant_share"].notna().any():
        plots.append(quadrants.chart(probes, design))
    if len(probes):
        plots.append(pools.probe_maps(probes, design, swims))
    if several and training["spatial_score"].notna().any():
        plots.append(curves.spatial(training, design, by_trial=by_trial))
    if several and trials["spatial_score"].notna().any():
        plots.append(strategies.trial_classes(trials, design, by_trial=by_trial))
    if several and timeline:
        plots.append(strategies.use(trials, design, timeline, by_trial=by_trial))
        if training["recording"].isin(timeline.by_recording).any():
            plots.append(curves.strategies(training, design, timeline, by_trial=by_trial))
    if timeline:
        plots.append(strategies.timeline(trials, design, timeline))
    plots.append(pools.paths(trials, design, swims, timeline))
    if len(transitions):
        plots.append(strategies.transitions(trials, design, transitions, labels))
    return plots


def _platform_moved(trials: pd.DataFrame, swims: Swims) -> pd.Series:
    """For each trial, whether the platform had just been moved for most of the animals on that occasion."""
    trials = trials.sort_values("step")
    goals = pd.DataFrame(
        [np.divide(x.goal.centre, x.radius_cm) if x.goal else (np.nan, np.nan) for x in swims.values()],
        list(swims),
    )
    steps = (
        goals.loc[trials["recording"]]
        .set_axis(trials.index)
        .groupby([trials["group"], trials["animal"]])
        .diff()
    )
    moved = np.hypot(steps[0], steps[1]) > MOVED_RADII
    return (moved.groupby(trials["step"]).transform("mean") > 0.5).sort_index()
