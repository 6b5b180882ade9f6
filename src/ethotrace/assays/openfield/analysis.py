"""An open field's measures, tables and figures."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ethotrace.assays import figures, maps, zones
from ethotrace.assays.base import Compared, Findings, totals_in
from ethotrace.assays.experiment import Experiment
from ethotrace.assays.motifs.analysis import with_motifs
from ethotrace.assays.motifs.detectors import SegmentDetector
from ethotrace.assays.motifs.settings import RoamingSettings
from ethotrace.assays.roaming import IMMOBILE_CM_S, IMMOBILE_S, distance_walked, immobile, unequal_sessions
from ethotrace.model import ArenaPath, Design, Measure
from ethotrace.model.design import are_alike
from ethotrace.paths import jitter
from ethotrace.paths.visits import Presence, presence
from ethotrace.plot.style import Plot

DENSEST = 10  # multiple of an even spread that a map tells apart; animals keep to corners
_RATES = {
    "speed_cm_s": "Speed (cm/s)",
    "immobile_share": "Time immobile",
    "zone_centre_share": "Time in the centre",
}
_TOTALS = {
    "path_length_cm": "Distance (cm)",
    "immobile_s": "Immobile (s)",
    "zone_centre_s": "In the centre (s)",
    "zone_centre_entries": "Entries to the centre",
}


def zone_visits(path: ArenaPath) -> dict[str, Presence]:
    """The arena's own zones; and unless it has one so named, a centre that starts halfway to the deepest point."""
    arena, wall = path.arena, path.arena.boundary()
    grid = np.stack(np.meshgrid(*np.linspace(wall.min(axis=0), wall.max(axis=0), 101).T), axis=-1)
    deepest = -arena.beyond(grid.reshape(-1, 2)).min()
    centre = presence(path, lambda xy: (arena.beyond(arena.from_cm(xy)) + deepest / 2) * arena.cm_per_unit)
    return {"centre": centre} | zones.drawn_zones(path)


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
    starts_s = np.arange(0, path.duration_s, bin_s)
    edges_s = [(from_s, from_s + bin_s) for from_s in path.start_s + starts_s]
    return [
        {
            "from_s": from_s,
            **row,
            **(zones.measure_between(path, visits, *edges) if row["observed_s"] else {}),
        }
        for from_s, edges, row in zip(starts_s, edges_s, activity(path, edges_s), strict=True)
    ]


def compared(measures: pd.DataFrame, design: Design) -> Compared:
    distance = Measure("path_length_cm", exposure="observed_s", family="activity")
    rates = [Measure(name, family="activity") for name in ("speed_cm_s", "immobile_share")]
    return Compared(measures, [distance, *rates], totals_in(measures))


def analyse(experiment: Experiment[RoamingSettings], detector: SegmentDetector) -> Findings:
    paths, bin_s, design = experiment.paths, experiment.settings.bin_s, experiment.design
    visits = {name: zone_visits(path) for name, path in paths.items()}
    measures = pd.DataFrame(
        {"recording": name, **measure(path, visits[name])} for name, path in paths.items()
    )
    bins = pd.DataFrame(
        {"recording": name, **row}
        for name, path in paths.items()
        for row in in_bins(path, visits[name], bin_s)
    )
    trials = experiment.layout.merge(measures, on="recording")
    drawn = _TOTALS if are_alike(trials["observed_s"]) else _RATES
    by_trial = experiment.settings.figures.by_trial
    plots = [
        figures.by_group("activity", "Activity", trials, design, drawn, by_trial=by_trial),
        maps.occupancy(trials, design, paths, most=DENSEST),
    ]
    if bins["from_s"].any():
        plots.append(_time_course(experiment.layout.merge(bins, on="recording"), design, bin_s))
    methods = (
        f"{jitter.METHODS} An animal was immobile when under "
        f"{IMMOBILE_CM_S:g} cm/s for {IMMOBILE_S:g} s or more, and then covered no distance. {zones.METHODS} "
        "Distances have been validated on simulated paths only, and immobility has not been validated against a "
        "person's scoring."
    )
    notes = unequal_sessions(measures, "totals are compared per minute")
    return with_motifs(
        Findings({"measures": measures, "time_bins": bins}, plots, notes, methods), experiment, detector
    )


def _time_course(bins: pd.DataFrame, design: Design, bin_s: float) -> Plot:
    """Rates and shares, since the last bin may be short. Each phase has its own bins."""
    phase = bins["phase"].map(design.phases.index)
    bins = bins.drop(columns=["day", "trial", "probe"]).assign(
        step=bins.groupby([phase, "from_s"]).ngroup(),
        part=bins["phase"],
        tick=(bins["from_s"] / 60).map("{:.3g}".format),
        axis="Start of bin (min)",
    )
    remark = f"Bins are {bin_s:g} s long. An animal's sessions of one phase are averaged."
    return figures.by_group("time-course", "Activity over time", bins, design, _RATES, remark)
