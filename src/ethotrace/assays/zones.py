"""Visits to parts of the floor. Every assay measures the zones that were drawn in its arenas."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.experiment import Experiment
from ethotrace.model import ArenaPath, Measure, Span, Spans
from ethotrace.paths.visits import MARGIN_CM, Presence, in_zone


def drawn_zones(path: ArenaPath) -> dict[str, Presence]:
    """When the animal was in each of the arena's own zones."""
    return {name: in_zone(path, shapes) for name, shapes in path.arena.shapes_of_zones.items()}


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


def as_spans(recording: str, zones: Mapping[str, Presence]) -> list[Span]:
    return sorted(
        Span(recording, *x, name, model="zones") for name, own in zones.items() for x in own.visits.pairs()
    )


def visit_table(paths: Mapping[str, ArenaPath], visits: Mapping[str, Mapping[str, Presence]]) -> pd.DataFrame:
    """A row for each visit. It was not `entered` if the session began in the zone, nor `left` if it ended there."""
    spans = Spans(span for name, own in visits.items() for span in as_spans(name, own))
    first_s, last_s = np.reshape([paths[x.recording].track.time_s[[0, -1]] for x in spans], (-1, 2)).T
    table = spans.to_frame("label").assign(duration_s=spans.end_s - spans.start_s).round(4)
    return table.assign(
        entered=(spans.start_s > first_s).astype(int), left=(spans.end_s < last_s).astype(int)
    )


def with_zones(findings: Findings, experiment: Experiment) -> Findings:
    """Add the visits and measures of the drawn zones, unless the assay has given them among its own."""
    if "visits" in findings.tables or not any(r.arena and r.arena.zones for r in experiment.recordings):
        return findings
    paths = experiment.paths
    visits = {name: drawn_zones(path) for name, path in paths.items() if len(path.track) > 1}
    rows = pd.DataFrame.from_dict({name: measure(paths[name], own) for name, own in visits.items()}, "index")
    tables = {
        "measures": findings.tables["measures"].join(rows, on="recording"),
        "visits": visit_table(paths, visits),
    }
    return replace(findings, tables={**findings.tables, **tables}, methods=f"{findings.methods} {METHODS}")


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
