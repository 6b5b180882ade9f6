"""Cutting every recording into segments, and describing them by named features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from ethotrace.assays.base import Experiment
from ethotrace.assays.motifs.settings import Motifs
from ethotrace.assays.roaming import Roam
from ethotrace.errors import InputError
from ethotrace.model import Array, Track
from ethotrace.model.arena import Region
from ethotrace.paths.catalogue import Feature, Piece, feature
from ethotrace.paths.cutting import by_sinuosity, by_time
from ethotrace.paths.segments import distance_along, overlapping_segments


@dataclass(frozen=True, eq=False)
class Walk:
    """A recording's path as the animal walked it, and where each sample lay."""

    roam: Roam
    own: Track  # the same samples on the floor, which differs from `roam.track` if the floor turns

    def piece(self, whole: Piece, first: int, last: int) -> Piece:
        rows = slice(first, last + 1)
        return Piece(
            whole.time_s[rows],
            whole.xy[rows],
            whole.to_wall[rows],
            {k: x[rows] for k, x in whole.to_sites.items()},
        )

    def whole(self) -> Piece:
        roam, arena = self.roam, self.roam.arena
        sites = {zone.name: roam.beyond_cm(zone) for zone in arena.zones}
        if arena.goal:
            sites["goal"] = roam.beyond_cm(Region(shape="circle", **dict(arena.goal)))
        if arena.sector:
            sites["sector"] = arena.sector.beyond(roam.track.xy / arena.cm_per_unit) * arena.cm_per_unit
        return Piece(self.own.time_s, self.own.xy, np.maximum(-roam.beyond_cm(arena), 0), sites)


@dataclass(frozen=True, eq=False)
class Described:
    names: tuple[str, ...]  # of the features
    recording: Array  # (n,)
    time_s: Array  # (n, 2)
    features: Array  # (n, features)


def describe(
    experiment: Experiment, walks: Mapping[str, Walk], settings: Motifs, names: Sequence[str]
) -> Described:
    work = partial(_describe, settings, functions(experiment, names))
    tables = experiment.runner.map("Describing segments", work, list(walks.values()))
    table = np.concatenate(tables)
    for name in np.array(names)[~np.isfinite(table[:, 2:]).all(axis=0)]:
        raise InputError(
            f"The feature `{name}` has no value for some segments. If it names a site, give every arena that site."
        )
    return Described(tuple(names), np.repeat(list(walks), list(map(len, tables))), table[:, :2], table[:, 2:])


def functions(experiment: Experiment, names: Sequence[str]) -> list[Feature]:
    try:
        return [experiment.features.get(name) or feature(name) for name in names]
    except ValueError as error:
        raise InputError(f"study.toml, `features` under [motifs]: {error}") from None


def _describe(settings: Motifs, features: Sequence[Feature], walk: Walk) -> Array:
    """A row for each segment: its start and end, and its features. No segment spans a long gap."""
    whole, rows = walk.whole(), []
    for start, after in pairwise([0, *(np.flatnonzero(walk.roam.in_gap) + 1), len(walk.own)]):
        if after - start > 1:
            for first, last in start + _cut(walk.own[start:after], settings, walk.roam.arena.width_cm or 0):
                piece = walk.piece(whole, first, max(last, min(first + 1, after - 1)))
                rows += (
                    [[*piece.time_s[[0, -1]], *(own(piece) for own in features)]]
                    if len(piece.time_s) > 1
                    else []
                )
    return np.reshape(rows, (-1, 2 + len(features)))


def _cut(track: Track, settings: Motifs, width_cm: float) -> Array:
    length_cm, scale_cm = settings.length_cm or width_cm, settings.scale_cm or width_cm / 8
    if settings.cut == "time":
        return by_time(track.time_s, settings.seconds, settings.overlap)
    if settings.cut == "length":
        return overlapping_segments(distance_along(track.xy), length_cm, settings.overlap)
    return by_sinuosity(
        track.time_s, track.xy, scale_cm=scale_cm, overlap=settings.overlap, longest_cm=length_cm
    )[0]
