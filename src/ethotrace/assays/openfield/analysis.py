"""An open field's measures, tables and figures."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ethotrace.assays import trial_figures
from ethotrace.assays.base import Compared, Experiment, Findings
from ethotrace.assays.layout import design_table
from ethotrace.assays.motifs.analysis import with_motifs
from ethotrace.assays.motifs.segments import Walk
from ethotrace.assays.motifs.settings import RoamingSettings
from ethotrace.assays.roaming import IMMOBILE_CM_S, IMMOBILE_S, MARGIN_CM, SMOOTHING_S, Roam
from ethotrace.model import Bundle, Intervals
from ethotrace.model.names import simplify
from ethotrace.plot.style import Plot
from ethotrace.stats.comparison import Measure

_AXES = {
    "path_length_cm": "Distance (cm)",
    "immobile_s": "Immobile (s)",
    "zone_centre_s": "In the centre (s)",
    "zone_centre_entries": "Entries to the centre",
}


def walks_of(experiment: Experiment[RoamingSettings]) -> dict[str, Walk]:
    roams = {r.id: Roam.of(experiment.tracks[r.id], r.arena) for r in experiment.recordings if r.arena}
    return {name: Walk(roam, roam.track) for name, roam in roams.items()}


def zone_visits(roam: Roam) -> dict[str, Intervals]:
    """The arena's own zones; and unless it has one so named, a centre that starts halfway to the deepest point."""
    wall = roam.arena.boundary()
    grid = np.stack(np.meshgrid(*np.linspace(wall.min(axis=0), wall.max(axis=0), 101).T), axis=-1).reshape(
        -1, 2
    )
    deepest_cm = -roam.arena.beyond(grid).min() * roam.arena.cm_per_unit
    beyond_cm = {"centre": roam.beyond_cm(roam.arena) + deepest_cm / 2}
    beyond_cm |= {simplify(zone.name): roam.beyond_cm(zone) for zone in roam.arena.zones}
    return {name: roam.visits(beyond) for name, beyond in beyond_cm.items()}


def between(roam: Roam, zones: Mapping[str, Intervals], from_s: float, to_s: float) -> dict[str, float]:
    """What the animal did between two times on the recording's clock. Being in a zone at the start is no entry."""
    time_s, observed_s = roam.track.time_s, float(roam.seen.covered_s(from_s, to_s))
    if not observed_s:
        return {"observed_s": 0}
    distance_cm = float(np.ptp(np.interp([from_s, to_s], time_s, roam.distance_cm)))
    row = {"observed_s": observed_s, "path_length_cm": distance_cm, "speed_cm_s": distance_cm / observed_s}
    row["immobile_s"] = float(roam.immobile.covered_s(from_s, to_s))
    row["immobile_share"] = row["immobile_s"] / observed_s
    for name, visits in zones.items():
        row[f"zone_{name}_s"] = roam.time_in(visits, from_s, to_s)
        row[f"zone_{name}_share"] = row[f"zone_{name}_s"] / observed_s
        row[f"zone_{name}_entries"] = int(
            np.sum((visits.start_s > time_s[0]) & (visits.start_s >= from_s) & (visits.start_s < to_s))
        )
    return row


def measure(roam: Roam, zones: Mapping[str, Intervals]) -> dict[str, float]:
    """If a zone was never reached, its latency is the recording's length: a lower bound."""
    first_s, last_s = roam.track.time_s[[0, -1]]
    row = {"duration_s": last_s - first_s, **between(roam, zones, first_s, last_s)}
    for name, visits in zones.items():
        row[f"zone_{name}_reached"] = int(len(visits.start_s) > 0)
        row[f"zone_{name}_latency_s"] = visits.start_s.min(initial=last_s) - first_s
    return row


def _time_course(bins: pd.DataFrame, bin_s: float) -> Plot:
    """Rates and shares, since the last bin may be short."""
    bins = bins.assign(
        step=(bins["from_s"] / bin_s).round(),
        tick=(bins["from_s"] / 60).map("{:.3g}".format),
        axis="From minute",
    )
    axes = {
        "speed_cm_s": "Speed (cm/s)",
        "immobile_share": "Share immobile",
        "zone_centre_share": "Share in the centre",
    }
    return trial_figures.by_group("time-course", "Activity over time", bins, axes)


def analyse(experiment: Experiment[RoamingSettings], method: str, trained: Bundle | None) -> Findings:
    settings, walks = experiment.settings, walks_of(experiment)
    roams = {name: walk.roam for name, walk in walks.items()}
    zones = {name: zone_visits(roam) for name, roam in roams.items()}
    measures = pd.DataFrame({"recording": name, **measure(roam, zones[name])} for name, roam in roams.items())
    bins = pd.DataFrame(
        {
            "recording": name,
            "from_s": from_s,
            **between(roam, zones[name], first_s + from_s, first_s + from_s + settings.bin_s),
        }
        for name, roam in roams.items()
        for first_s in roam.track.time_s[:1]
        for from_s in np.arange(0, np.ptp(roam.track.time_s), settings.bin_s)
    )
    compared = [
        Measure(name, family="activity") for name in ("path_length_cm", "speed_cm_s", "immobile_share")
    ]
    for zone in dict.fromkeys(f"zone_{name}" for own in zones.values() for name in own):
        compared += [
            Measure(f"{zone}_share", family="zones"),
            Measure(f"{zone}_entries", "count", exposure="observed_s", family="zones"),
            Measure(f"{zone}_latency_s", "censored", event=f"{zone}_reached", family="zones"),
        ]
    trials = design_table(experiment.recordings).merge(measures, on="recording")
    plots = [
        trial_figures.by_group("activity", "Activity", trials, _AXES),
        trial_figures.occupancy(trials, roams),
    ]
    if bins["from_s"].any():
        plots.append(
            _time_course(design_table(experiment.recordings).merge(bins, on="recording"), settings.bin_s)
        )
    methods = (
        f"Paths were smoothed with a Gaussian of {SMOOTHING_S:g} s. An animal "
        f"was immobile when under {IMMOBILE_CM_S:g} "
        f"cm/s for {IMMOBILE_S:g} s or more, and then covered no distance. It entered or left a zone by getting "
        f"{MARGIN_CM:g} cm past its edge."
    )
    findings = Findings(
        {"measures": measures, "time_bins": bins},
        plots,
        methods=methods,
        compared=Compared(measures, compared),
    )
    return with_motifs(findings, experiment, walks, settings.motifs, trained)
