"""The measures, tables and figures of place avoidance."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ethotrace.assays import trial_figures
from ethotrace.assays.avoidance.frames import on_the_disc, turning_rpm
from ethotrace.assays.base import Compared, Experiment, Findings
from ethotrace.assays.layout import design_table
from ethotrace.assays.motifs.analysis import with_motifs
from ethotrace.assays.motifs.segments import Walk
from ethotrace.assays.motifs.settings import RoamingSettings
from ethotrace.assays.roaming import Roam, check_arena
from ethotrace.errors import InputError
from ethotrace.model import Array, Bundle, Intervals, Recording
from ethotrace.model.arena import Sector
from ethotrace.stats.comparison import Measure

_AXES = {
    "entrances": "Entrances",
    "shocks": "Shocks",
    "first_entrance_s": "First entrance (s)",
    "longest_avoided_s": "Longest time avoided (s)",
    "sector_1_share": "Share of time in the sector",
    "path_length_cm": "Distance on the disc (cm)",
}


class AvoidanceSettings(RoamingSettings):
    rpm: float | None = None  # of the disc, from +x towards +y; by default it is estimated for each recording


def check(settings: AvoidanceSettings, recording: Recording) -> str | None:
    arena = recording.arena
    if arena and (arena.shape != "circle" or arena.sector is None):
        return (
            "its arena must be a circle with a `sector`, such as sector = { angle_deg = 225, width_deg = 60 }. "
            "A Tracker file of the arena's frame has none: use the file of the room's frame."
        )
    return check_arena(settings, recording)


def _rates(experiment: Experiment[AvoidanceSettings], roams: Mapping[str, Roam]) -> dict[str, float]:
    """An animal that never rests gets the usual rate of the others."""
    if experiment.settings.rpm is not None:
        return dict.fromkeys(roams, experiment.settings.rpm)
    rates = pd.Series({name: turning_rpm(roam.track) for name, roam in roams.items()})
    if rates.isna().all():
        raise InputError(
            "No animal rests long enough to show how fast the disc turns. Set `rpm` in study.toml."
        )
    return rates.fillna(rates.median()).round(2).to_dict()


def _roams(experiment: Experiment[AvoidanceSettings]) -> dict[str, Roam]:
    return {r.id: Roam.of(experiment.tracks[r.id], r.arena) for r in experiment.recordings if r.arena}


def walks_of(experiment: Experiment[AvoidanceSettings]) -> dict[str, Walk]:
    roams = _roams(experiment)
    return {
        name: Walk(roams[name], on_the_disc(roams[name].track, rpm))
        for name, rpm in _rates(experiment, roams).items()
    }


def measure(walk: Walk, sector: Sector, events: Mapping[str, Array]) -> dict[str, float]:
    """Entrances and shocks are the tracker's own `events`, if it logged them. If not, shocks are unknown."""
    room, disc = walk.roam, Roam(walk.own, walk.roam.arena)
    first_s, last_s = room.track.time_s[[0, -1]]
    scale = room.arena.cm_per_unit
    visits = room.visits(sector.beyond(room.track.xy / scale) * scale)
    entrances_s = events.get("entrances", visits.start_s)
    away = (Intervals.of([(first_s, last_s)]) - visits).pairs()
    stretches = np.unique(np.r_[np.ravel(away), entrances_s])
    avoided_s = np.diff(stretches)[~visits.contains((stretches[1:] + stretches[:-1]) / 2)]
    row = {
        "duration_s": last_s - first_s,
        "observed_s": room.seen.total_s,
        "entrances": len(entrances_s),
        "shocks": len(events["shocks"]) if "shocks" in events else np.nan,
        "entered": int(len(entrances_s) > 0),
        "first_entrance_s": max(0, entrances_s.min(initial=last_s) - first_s),
        "longest_avoided_s": avoided_s.max(initial=0),
        "path_length_cm": disc.distance_cm[-1],
        "room_path_length_cm": room.distance_cm[-1],
        "immobile_s": disc.immobile.total_s,
    }
    count = max(1, round(360 / sector.width_deg))
    angle = np.angle(room.track.xy[:-1] @ np.array([1, 1j]), deg=True) - sector.angle_deg
    seconds = np.bincount(
        np.round(angle * count / 360).astype(int) % count, np.diff(room.track.time_s) * ~room.in_gap, count
    )
    for number, own_s in enumerate(seconds, 1):
        row |= {f"sector_{number}_s": own_s, f"sector_{number}_share": own_s / seconds.sum()}
    return row


def analyse(experiment: Experiment[AvoidanceSettings], method: str, trained: Bundle | None) -> Findings:
    walks, events = walks_of(experiment), experiment.events
    roams = {name: walk.roam for name, walk in walks.items()}
    rates = _rates(experiment, roams)
    measures = pd.DataFrame(
        {"recording": name, **measure(walk, sector, events.get(name, {})), "rpm": rates[name]}
        for name, walk in walks.items()
        if (sector := walk.roam.arena.sector)
    )
    compared = [
        *(
            Measure(name, "count", exposure="duration_s", family="avoidance")
            for name in ("entrances", "shocks")
        ),
        Measure("first_entrance_s", "censored", event="entered", family="avoidance"),
        *(Measure(name, family="avoidance") for name in ("longest_avoided_s", "sector_1_share")),
        *(Measure(name, family="activity") for name in ("path_length_cm", "immobile_s")),
    ]
    trials = design_table(experiment.recordings).merge(measures, on="recording")
    plots = [
        trial_figures.by_group("avoidance", "Avoidance", trials, _AXES),
        trial_figures.occupancy(trials, roams),
    ]
    logged = (
        "the tracker's own log"
        if all(events.get(name) for name in walks)
        else "the tracker's log where it kept one, or else the path"
    )
    estimated = (
        "estimated from how resting animals were carried round" if experiment.settings.rpm is None else "set"
    )
    methods = (
        f"Entrances and shocks were taken from {logged}. Distance and motifs were measured on the disc, after "
        f"undoing its rotation, which was {estimated} (median {np.median(np.abs(measures['rpm'])):.2f} rpm)."
    )
    findings = Findings({"measures": measures}, plots, methods=methods, compared=Compared(measures, compared))
    return with_motifs(findings, experiment, walks, experiment.settings.motifs, trained)
