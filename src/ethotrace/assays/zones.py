"""Visits to parts of the floor. Every assay measures the zones that were drawn in its arenas."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.experiment import Experiment
from ethotrace.model import ArenaPath, Measure
from ethotrace.model.names import simplify
from ethotrace.paths.visits import MARGIN_CM, Presence, in_region


def drawn_zones(path: ArenaPath) -> dict[str, Presence]:
    """When the animal was in each of the arena's own zones."""
    return {simplify(zone.name): in_region(path, zone) for zone in path.arena.zones}


def measure_between(
    path: ArenaPath, zones: Mapping[str, Presence], from_s: float, to_s: float
) -> dict[str, float]:
    """The time in each zone and its entries, between two times. Being in a zone at the start is no entry."""
    row, observed_s = {}, float(path.seen.covered_s(from_s, to_s))
    for name, (inside, visits) in zones.items():
        entries = (
            (visits.start_s > path.track.time_s[0]) & (visits.start_s >= from_s) & (visits.start_s < to_s)
        )
        row[f"zone_{name}_s"] = seconds = float(inside.covered_s(from_s, to_s))
        row[f"zone_{name}_share"] = seconds / observed_s if observed_s else np.nan
        row[f"zone_{name}_entries"] = int(entries.sum())
    return row


def measure(path: ArenaPath, zones: Mapping[str, Presence]) -> dict[str, float]:
    """If a zone was never reached, its latency is the session's length: a lower bound."""
    row = measure_between(path, zones, path.start_s, path.end_s)
    for name, (_, visits) in zones.items():
        row[f"zone_{name}_reached"] = int(len(visits) > 0)
        row[f"zone_{name}_latency_s"] = visits.start_s.min(initial=path.end_s) - path.start_s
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


METHODS = (
    f"An entry to a zone or an exit counted once the animal was {MARGIN_CM:g} cm past the edge, or less in a narrow "
    "zone, or had stayed clear of the edge for a second."
)
