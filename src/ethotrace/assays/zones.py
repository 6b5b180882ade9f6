"""Visits to parts of the floor. Every assay measures the zones that were drawn in its arenas."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.experiment import Experiment
from ethotrace.model import ArenaPath, Array, Intervals, Measure
from ethotrace.model.names import simplify

MARGIN_CM = 1.0  # how far an animal must get past a zone's edge, either way, for that to count
BRIEFEST_S = 0.2  # of a visit, and of an absence between two


def visits(path: ArenaPath, beyond_cm: Array) -> Intervals:
    """When the animal was in a zone, given how far outside it each sample lies.

    It enters or leaves only by getting `MARGIN_CM` past the edge, and the time is that of its last crossing.
    While it is not seen it is taken to stay, so neither jitter nor a gap makes an entry.
    """
    time_s, clear = path.track.time_s, np.flatnonzero(np.abs(beyond_cm) > MARGIN_CM)
    if not len(clear):
        return Intervals.of([(time_s[0], time_s[-1])] if np.median(beyond_cm) <= 0 else [])
    inside, crossings = beyond_cm[clear] < 0, np.flatnonzero(np.diff(beyond_cm <= 0))
    last = crossings[np.searchsorted(crossings, clear[1:][np.diff(inside)]) - 1]
    share = np.where(path.in_gap[last], 1, beyond_cm[last] / (beyond_cm[last] - beyond_cm[last + 1]))
    edges_s = time_s[last] + share * np.diff(time_s)[last]
    edges_s = np.r_[time_s[: int(inside[0])], edges_s, time_s[len(time_s) - int(inside[-1]) :]]
    return Intervals.of(edges_s.reshape(-1, 2)).merge_close(BRIEFEST_S).drop_short(BRIEFEST_S)


def drawn_zones(path: ArenaPath) -> dict[str, Intervals]:
    """The visits to each of the arena's own zones."""
    return {simplify(zone.name): visits(path, path.beyond_cm(zone)) for zone in path.arena.zones}


def measure_between(
    path: ArenaPath, zones: Mapping[str, Intervals], from_s: float, to_s: float
) -> dict[str, float]:
    """The time in each zone and its entries, between two times. Being in a zone at the start is no entry."""
    row, observed_s = {}, float(path.seen.covered_s(from_s, to_s))
    for name, own in zones.items():
        seconds = float(
            path.seen.covered_s(own.start_s.clip(from_s, to_s), own.end_s.clip(from_s, to_s)).sum()
        )
        entries = (own.start_s > path.track.time_s[0]) & (own.start_s >= from_s) & (own.start_s < to_s)
        row[f"zone_{name}_s"] = seconds
        row[f"zone_{name}_share"] = seconds / observed_s if observed_s else np.nan
        row[f"zone_{name}_entries"] = int(entries.sum())
    return row


def measure(path: ArenaPath, zones: Mapping[str, Intervals]) -> dict[str, float]:
    """If a zone was never reached, its latency is the recording's length: a lower bound."""
    first_s, last_s = path.track.time_s[[0, -1]]
    row = measure_between(path, zones, first_s, last_s)
    for name, own in zones.items():
        row[f"zone_{name}_reached"] = int(len(own) > 0)
        row[f"zone_{name}_latency_s"] = own.start_s.min(initial=last_s) - first_s
    return row


def with_zones(findings: Findings, experiment: Experiment) -> Findings:
    """Add the measures of the drawn zones, unless the assay has given them among its own."""
    measures = findings.tables["measures"]
    names = {simplify(zone.name) for r in experiment.recordings if r.arena for zone in r.arena.zones}
    if all(f"zone_{name}_s" in measures for name in names):
        return findings
    rows = {name: measure(x, drawn_zones(x)) for name, x in experiment.paths.items() if len(x.track) > 1}
    table = measures.join(pd.DataFrame.from_dict(rows, "index"), on="recording")
    return replace(
        findings, tables={**findings.tables, "measures": table}, methods=f"{findings.methods} {METHODS}"
    )


def compared(columns: Iterable[str]) -> list[Measure]:
    """The measures of each zone that a table has."""
    columns = list(columns)
    zones = [found[1] for name in columns if (found := re.fullmatch(r"(zone_.+)_reached", name))]
    measures = [
        own
        for zone in zones
        for own in (
            Measure(f"{zone}_share", family="zones"),
            Measure(f"{zone}_entries", "count", exposure="observed_s", family="zones"),
            Measure(f"{zone}_latency_s", "censored", event=f"{zone}_reached", family="zones"),
        )
    ]
    return [own for own in measures if own.name in columns]


METHODS = f"An animal entered or left a zone by getting {MARGIN_CM:g} cm past its edge."
