"""How far an animal went in a dry arena and where, in all and over time."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ethotrace.assays import figures, maps, zones
from ethotrace.assays.base import Findings
from ethotrace.assays.experiment import Experiment
from ethotrace.assays.roaming import IMMOBILE_CM_S, IMMOBILE_S, distance_walked, immobile, unequal_sessions
from ethotrace.model import ArenaPath, Measure
from ethotrace.model.design import are_alike
from ethotrace.model.intervals import time_bins
from ethotrace.paths import jitter
from ethotrace.paths.visits import Presence

DENSEST = 10  # multiple of an even spread that a map tells apart; animals keep to corners
MEASURES = (
    Measure("path_length_cm", exposure="observed_s", family="activity"),
    Measure("speed_cm_s", family="activity"),
    Measure("immobile_share", family="activity"),
)
_RATES = {"speed_cm_s": "Speed (cm/s)", "immobile_share": "Time immobile"}
_TOTALS = {"path_length_cm": "Distance (cm)", "immobile_s": "Immobile (s)"}
METHODS = (
    f"{jitter.METHODS} An animal was immobile when under {IMMOBILE_CM_S:g} cm/s for {IMMOBILE_S:g} s or more, and "
    f"then covered no distance. {zones.METHODS} Distances have been validated on simulated paths only, and "
    "immobility has not been validated against a person's scoring."
)


def activity(path: ArenaPath, edges_s: list[tuple[float, float]]) -> Iterator[dict[str, float]]:
    """How much the animal moved between each two times on the recording's clock."""
    resting = immobile(path)
    walked_cm = distance_walked(path, resting)
    for from_s, to_s in edges_s:
        if not (observed_s := float(path.seen.covered_s(from_s, to_s))):
            yield {"observed_s": 0}
            continue
        distance_cm = float(np.ptp(np.interp([from_s, to_s], path.track.time_s, walked_cm)))
        immobile_s = float(resting.covered_s(from_s, to_s))
        yield {
            "observed_s": observed_s,
            "path_length_cm": distance_cm,
            "speed_cm_s": distance_cm / observed_s,
            "immobile_s": immobile_s,
            "immobile_share": immobile_s / observed_s,
        }


def measure(path: ArenaPath, visits: Mapping[str, Presence]) -> dict[str, float]:
    whole = next(activity(path, [(path.start_s, path.end_s)]))
    raw = {"raw_path_length_cm": path.as_recorded.length_cm}
    return {"duration_s": path.duration_s, **whole, **raw, **zones.measure(path, visits)}


def in_bins(path: ArenaPath, visits: Mapping[str, Presence], bin_s: float) -> list[dict[str, float]]:
    """A row for each bin of time from the recording's start."""
    bins_s = time_bins(path.duration_s, bin_s)
    edges_s = [
        (path.start_s + from_s, min(path.start_s + to_s, path.end_s + bin_s)) for from_s, to_s in bins_s
    ]
    return [
        {
            "from_s": from_s,
            **row,
            **(zones.measure_between(path, visits, *edges) if row["observed_s"] else {}),
        }
        for (from_s, _), edges, row in zip(bins_s, edges_s, activity(path, edges_s), strict=True)
    ]


def findings_of(
    experiment: Experiment,
    visits: Mapping[str, Mapping[str, Presence]],
    rates: Mapping[str, str],
    totals: Mapping[str, str],
) -> Findings:
    """With the `visits` of each recording. `rates` and `totals` are the axis titles of zones' measures to draw too."""
    paths, bin_s, design = experiment.paths, experiment.settings.bin_s, experiment.design
    measures = pd.DataFrame(
        {"recording": name, **measure(path, visits[name])} for name, path in paths.items()
    )
    bins = pd.DataFrame(
        {"recording": name, **row}
        for name, path in paths.items()
        for row in in_bins(path, visits[name], bin_s)
    )
    trials = experiment.layout.merge(measures, on="recording")
    rates, totals = (
        {name: title for name, title in own.items() if name in measures}
        for own in ({**_RATES, **rates}, {**_TOTALS, **totals})
    )
    drawn, by_trial = (
        totals if are_alike(trials["observed_s"]) else rates,
        experiment.settings.figures.by_trial,
    )
    plots = [
        figures.by_group("activity", "Activity", trials, design, drawn, by_trial=by_trial),
        maps.occupancy(trials, design, paths, most=DENSEST),
    ]
    if bins["from_s"].any():
        located = experiment.layout.merge(bins, on="recording")
        plots.append(figures.over_time("time-course", "Activity over time", located, design, rates, bin_s))
    tables = {"measures": measures, "time_bins": bins, "visits": zones.visit_table(paths, visits)}
    return Findings(tables, plots, unequal_sessions(measures, "totals are compared per minute"), METHODS)
