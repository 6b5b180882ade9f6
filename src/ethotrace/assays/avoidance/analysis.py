"""The measures, tables and figures of place avoidance."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ethotrace.assays import figures, maps
from ethotrace.assays.activity import DENSEST
from ethotrace.assays.avoidance.frames import turning_rpm
from ethotrace.assays.base import Compared, Findings, totals_in
from ethotrace.assays.experiment import Experiment
from ethotrace.assays.motifs.analysis import with_motifs
from ethotrace.assays.motifs.detectors import SegmentDetector
from ethotrace.assays.motifs.settings import RoamingSettings
from ethotrace.assays.roaming import (
    SESSIONS_ALIKE,
    check_arena,
    distance_walked,
    immobile,
    unequal_sessions,
    walked_paths,
)
from ethotrace.errors import InputError
from ethotrace.model import ArenaPath, Array, Design, Intervals, Measure, Recording
from ethotrace.model.arena import Sector
from ethotrace.model.design import are_alike
from ethotrace.paths import jitter
from ethotrace.paths.visits import presence

_AXES = {
    "entrances": "Entrances",
    "shocks": "Shocks",
    "first_entrance_s": "First entrance (s)",
    "longest_avoided_s": "Longest time avoided (s)",
    "sector_1_share": "Time in the sector",
    "path_length_cm": "Distance on the disc (cm)",
}


class AvoidanceSettings(RoamingSettings):
    rpm: float | None = None  # of the disc, from +x towards +y; by default it is estimated for each recording


def check(recording: Recording) -> str | None:
    arena = recording.arena
    if arena and (arena.shape != "circle" or arena.sector is None):
        return (
            "its arena must be a circle with a `sector`, such as sector = { angle_deg = 225, width_deg = 60 }. "
            "A Tracker file of the arena's frame has none: use the file of the room's frame."
        )
    return check_arena(recording)


def on_turning_disc(paths: Mapping[str, ArenaPath], rpm: float | None) -> dict[str, ArenaPath]:
    """The paths with the disc's rate. If that is not given, an animal that never rests gets the others' usual one."""
    rates = pd.Series({name: turning_rpm(path.track) if rpm is None else rpm for name, path in paths.items()})
    if rates.isna().all():
        raise InputError(
            "No animal rests long enough to show how fast the disc turns. Set `rpm` in study.toml."
        )
    rates = rates.fillna(rates.median()).round(2) if rpm is None else rates
    return {name: replace(path, turning_rpm=float(rates[name])) for name, path in paths.items()}


def paths_of(experiment: Experiment[AvoidanceSettings]) -> dict[str, ArenaPath]:
    return on_turning_disc(walked_paths(experiment), experiment.settings.rpm)


def measure(room: ArenaPath, sector: Sector, events: Mapping[str, Array]) -> dict[str, float]:
    """Entrances and shocks are the tracker's own `events`, if it logged them. If not, shocks are unknown."""
    first_s, last_s = room.start_s, room.end_s
    scale, resting = room.arena.cm_per_unit, immobile(room.on_floor)
    visits = presence(room, lambda xy: sector.beyond(xy / scale) * scale).visits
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
        "path_length_cm": distance_walked(room.on_floor, resting)[-1],
        "room_path_length_cm": distance_walked(room, immobile(room))[-1],
        "raw_path_length_cm": room.as_recorded.on_floor.length_cm,
        "immobile_s": resting.total_s,
    }
    count = max(1, round(360 / sector.width_deg))
    angle = np.angle(room.track.place[:-1], deg=True) - sector.angle_deg
    seconds = np.bincount(
        np.round(angle * count / 360).astype(int) % count, np.diff(room.track.time_s) * ~room.in_gap, count
    )
    for number, own_s in enumerate(seconds, 1):
        row |= {f"sector_{number}_s": own_s, f"sector_{number}_share": own_s / seconds.sum()}
    return row | {"rpm": room.turning_rpm}


def compared(measures: pd.DataFrame, design: Design) -> Compared:
    """The longest time avoided grows with the session, and not in proportion, so it needs sessions of one length."""
    others = ["longest_avoided_s"] * are_alike(measures["duration_s"], within=SESSIONS_ALIKE) + [
        "sector_1_share"
    ]
    declared = [
        *(
            Measure(name, "count", exposure="duration_s", family="avoidance")
            for name in ("entrances", "shocks")
        ),
        Measure("first_entrance_s", "censored", event="entered", family="avoidance"),
        *(Measure(name, family="avoidance") for name in others),
        *(
            Measure(name, exposure="observed_s", family="activity")
            for name in ("path_length_cm", "immobile_s")
        ),
    ]
    return Compared(measures, declared, totals_in(measures))


def analyse(experiment: Experiment[AvoidanceSettings], detector: SegmentDetector) -> Findings:
    paths, events, design = experiment.paths, experiment.events, experiment.design
    measures = pd.DataFrame(
        {"recording": name, **measure(path, sector, events.get(name, {}))}
        for name, path in paths.items()
        if (sector := path.arena.sector)
    )
    trials = experiment.layout.merge(measures, on="recording")
    drawn = {name: title for name, title in _AXES.items() if measures[name].notna().any()}
    remark = "An animal that never entered counts with the session's length as its first entrance."
    by_trial = experiment.settings.figures.by_trial
    plots = [
        figures.by_group("avoidance", "Avoidance", trials, design, drawn, remark, by_trial=by_trial),
        maps.occupancy(trials, design, paths, most=DENSEST),
    ]
    logged = (
        "the tracker's own log"
        if all(events.get(name) for name in paths)
        else "the tracker's log where it kept one, or else the path"
    )
    estimated = (
        "estimated from how resting animals were carried round" if experiment.settings.rpm is None else "set"
    )
    methods = (
        f"{jitter.METHODS} Entrances and shocks were taken from {logged}. Distance and motifs were measured on the "
        f"disc, after undoing its rotation, which was {estimated} (median {measures['rpm'].abs().median():.2f} rpm). "
        "The time in the sector and the estimate of the rotation have been validated only on one laboratory's rats, "
        "against Tracker's own files, and not on mice or with other trackers."
    )
    notes = unequal_sessions(measures, "the longest time avoided is not compared")
    return with_motifs(Findings({"measures": measures}, plots, notes, methods), experiment, detector)
