"""Cutting every recording into segments, and describing them by named features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from ethotrace.assays.experiment import Experiment
from ethotrace.assays.motifs.settings import Motifs
from ethotrace.errors import InputError
from ethotrace.model import ArenaPath, Array, Span, Spans, Track
from ethotrace.model.arena import Region
from ethotrace.paths.catalogue import Feature, Piece, feature
from ethotrace.paths.cutting import by_sinuosity, by_time
from ethotrace.paths.segments import overlapping_segments
from ethotrace.paths.visits import beyond_zone


@dataclass(frozen=True, eq=False)
class Described:
    names: tuple[str, ...]  # of the features
    spans: Spans  # with no labels yet
    features: Array  # (spans, features)


def feature_names(experiment: Experiment) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*experiment.settings.motifs.features, *experiment.features]))


def describe(experiment: Experiment, names: tuple[str, ...]) -> Described:
    """The segments of the experiment's recordings, with these features."""
    tables = experiment.whole.once(_describe_all, names)
    rows = [(name, row) for name in experiment.paths if name in tables for row in tables[name]]
    spans = Spans(Span(name, float(row[0]), float(row[1]), "") for name, row in rows)
    return Described(names, spans, np.reshape([row[2:] for _, row in rows], (-1, len(names))))


def _describe_all(experiment: Experiment, names: tuple[str, ...]) -> dict[str, Array]:
    try:
        features = [experiment.features.get(name) or feature(name) for name in names]
    except ValueError as error:
        raise InputError(f"study.toml, `features` under [motifs]: {error}") from None
    paths = {name: path for name, path in experiment.paths.items() if len(path.track) > 1}
    work = partial(_describe, experiment.settings.motifs, features)
    tables = experiment.runner.map("Describing segments", work, list(paths.values()))
    for table in tables:
        for name in np.array(names)[~np.isfinite(table[:, 2:]).all(axis=0)]:
            raise InputError(
                f"The feature `{name}` has no value for some segments. If it names a site, give every arena that site."
            )
    return dict(zip(paths, tables, strict=True))


def _describe(settings: Motifs, features: Sequence[Feature], path: ArenaPath) -> Array:
    """A row for each segment: its start and end, and its features. No segment spans a long gap."""
    walked, to_wall, to_sites = (
        path.on_floor.track,
        np.maximum(-path.beyond_cm(path.arena), 0),
        _to_sites(path),
    )
    rows = []
    for start, after in pairwise([0, *(np.flatnonzero(path.in_gap) + 1), len(walked)]):
        if after - start > 1:
            for first, last in start + _cut(walked[start:after], settings, path.arena.width_cm or 0):
                own = slice(first, max(last, min(first + 1, after - 1)) + 1)
                sites = {name: beyond[own] for name, beyond in to_sites.items()}
                piece = Piece(walked.time_s[own], walked.xy[own], to_wall[own], sites)
                if len(piece.time_s) > 1:
                    rows.append([*piece.time_s[[0, -1]], *(measure(piece) for measure in features)])
    return np.reshape(rows, (-1, 2 + len(features)))


def _to_sites(path: ArenaPath) -> dict[str, Array]:
    zones = path.arena.shapes_of_zones.values()
    sites = {shapes[0].name: beyond_zone(path.arena, shapes)(path.track.xy) for shapes in zones}
    if path.arena.goal:
        sites["goal"] = path.beyond_cm(Region(shape="circle", **dict(path.arena.goal)))
    if path.arena.sector:
        sites["sector"] = path.beyond_sector_cm()
    return sites


def _cut(track: Track, settings: Motifs, width_cm: float) -> Array:
    length_cm, scale_cm = settings.length_cm or width_cm, settings.scale_cm or width_cm / 8
    if settings.cut == "time":
        return by_time(track.time_s, settings.seconds, settings.overlap)
    if settings.cut == "length":
        return overlapping_segments(track.distance, length_cm, settings.overlap)
    return by_sinuosity(
        track.time_s, track.xy, scale_cm=scale_cm, overlap=settings.overlap, longest_cm=length_cm
    )[0]
