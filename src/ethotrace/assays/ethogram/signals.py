"""How a body is held, how it moves and where it is, in each frame of a steady clock.

Distances are in body lengths and times in seconds. Most signals pool the parts of the head, the trunk or the rear,
so they need no particular points, and are the same for the left and the right.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ethotrace.assays.ethogram.bodies import Body, Poses
from ethotrace.model import Array

Signals = Iterator[tuple[str, Array]]
REGIONS = {
    "rear": (-0.2, 0.3),
    "trunk": (0.3, 0.68),
    "head": (0.68, np.inf),
}  # by station; the tail is in none
QUICK_S, SLOW_S = 0.04, 0.15  # the SDs of the smoothing under which speeds are taken
BANDS_S = (0, 0.015, 0.03, 0.06, 0.15)  # a band of frequency is the difference between two such smoothings
BANDS_HZ = (12, 8, 4, 2)  # about the middle of each
FAR = 1000.0  # the distance of a fixed point or a zone that a recording does not have
_NUMBERING = re.compile(r"left|right|top|bottom|\d+|_[a-z]$|_")


@dataclass(frozen=True, eq=False)
class Motion:
    """Poses at a steady rate, in body lengths, with what was lost filled in."""

    body: Body
    rate_hz: float
    centre: Array
    parts: Array
    lost: Array  # (k, n), the share of each frame for which a part was filled in
    shading: Array

    @classmethod
    def at(cls, time_s: Array, rate_hz: float, body: Body, poses: Poses) -> "Motion":
        """A lost part keeps its place on the body, and so moves with the centre."""

        def filled(values: Array) -> Array:
            known = np.isfinite(values)
            return np.interp(time_s, poses.time_s[known], values[known]) if known.any() else 0 * time_s

        centre, offsets = filled(poses.centre), poses.parts - poses.centre
        parts = centre + np.array([filled(x) for x in offsets])
        lost = np.array([filled(x) for x in np.isnan(offsets).astype(float)])
        shading = np.array([filled(x) for x in poses.shading])
        return cls(body, rate_hz, centre / body.length, parts / body.length, lost, shading)

    def smooth(self, values: Array, sd_s: float) -> Array:
        return gaussian_filter1d(values, sd_s * self.rate_hz, mode="nearest") if sd_s else values

    def velocity(self, values: Array, sd_s: float) -> Array:
        return np.gradient(self.smooth(values, sd_s), axis=-1) * self.rate_hz

    @cached_property
    def regions(self) -> dict[str, Array]:
        """The numbers of each region's parts. One that has none gets the nearest."""
        stations, found = self.body.stations, {}
        for name, (low, high) in REGIONS.items():
            outside = np.maximum(np.maximum(low - stations, stations - high), 0)
            found[name] = np.flatnonzero(outside == outside.min())
        return found

    @cached_property
    def trunk(self) -> Array:
        """The numbers of all parts but the tail's."""
        return np.unique(np.concatenate(list(self.regions.values())))

    @cached_property
    def axis(self) -> Array:
        return self.parts[self.body.front] - self.parts[self.body.back]

    @cached_property
    def heading(self) -> Array:
        return np.exp(1j * np.angle(self.smooth(self.axis, SLOW_S)))

    @cached_property
    def gaze(self) -> Array:
        """The direction of the head alone: to the front, from the parts that lie just behind it."""
        behind = np.setdiff1d(self.regions["head"], [self.body.front])
        neck = self.parts[behind].mean(axis=0) if len(behind) else self.centre
        return np.exp(1j * np.angle(self.smooth(self.parts[self.body.front] - neck, QUICK_S)))

    @cached_property
    def shape(self) -> Array:
        """The parts as seen from the body, with the front towards +x."""
        return (self.parts - self.parts[self.trunk].mean(axis=0)) / self.heading


def postures(motion: Motion) -> Signals:
    shape = motion.shape[motion.trunk]
    yield "length", np.abs(motion.axis)
    yield "reach", np.abs(motion.parts[motion.body.front] - motion.centre)
    yield "width", shape.imag.std(axis=0)
    yield "head_turn", np.abs(np.angle(motion.gaze / motion.heading))
    yield "forward_speed", (motion.velocity(motion.centre, SLOW_S) / motion.heading).real
    yield "front_lost", motion.lost[motion.body.front]
    yield "parts_lost", motion.lost[motion.trunk].mean(axis=0)


def speeds(motion: Motion) -> Signals:
    for pace, sd_s in (("quick", QUICK_S), ("slow", SLOW_S)):
        parts = np.abs(motion.velocity(motion.parts, sd_s))
        yield f"{pace}_centre", np.abs(motion.velocity(motion.centre, sd_s))
        yield f"{pace}_parts", np.median(parts[motion.trunk], axis=0)
        yield f"{pace}_turning", np.abs(motion.velocity(motion.gaze, sd_s))
        for name in ("head", "rear"):
            yield f"{pace}_{name}", parts[motion.regions[name]].mean(axis=0)


def rhythms(motion: Motion) -> Signals:
    """How fast each region's liveliest part swings, in each band of frequency."""
    for (band, hz), own in zip(enumerate(BANDS_HZ, 1), _bands(motion, motion.shape), strict=True):
        along, across = (2 * np.pi * hz * motion.smooth(x**2, SLOW_S) ** 0.5 for x in (own.real, own.imag))
        for name, parts in motion.regions.items():
            yield f"band_{band}_{name}_along", along[parts].max(axis=0)
            yield f"band_{band}_{name}_across", across[parts].max(axis=0)


def flickers(motion: Motion) -> Signals:
    """The same for the shading inside an outline, which shows paws that move over the body."""
    for band, own in enumerate(_bands(motion, motion.shading), 1):
        yield f"band_{band}_shading", np.log(motion.smooth(own**2, SLOW_S).max(axis=0) + 1e-7)


def _bands(motion: Motion, values: Array) -> Iterator[Array]:
    return (finer - coarser for finer, coarser in pairwise(motion.smooth(values, sd_s) for sd_s in BANDS_S))


def distances(motion: Motion, parts: Sequence[str]) -> Signals:
    places = {name: motion.parts[motion.body.parts.index(name)] for name in parts}
    for one, other in combinations(parts, 2):
        yield f"{one}_to_{other}", np.abs(places[one] - places[other])


def places(motion: Motion, sites: Sequence[str], zones: Sequence[str]) -> Signals:
    """The front and the centre against each fixed point, the nearest of each kind of them, and each zone."""
    body, front = motion.body, motion.parts[motion.body.front]
    for name, members in _kinds(sites).items():
        own = (
            np.array([body.sites.get(x, front[0] * body.length + FAR * body.length) for x in members])
            / body.length
        )
        site = own[np.abs(own[:, None] - front).argmin(axis=0)]
        yield f"{name}_from_front", np.abs(site - front)
        yield f"{name}_from_centre", np.abs(site - motion.centre)
        yield f"{name}_ahead", np.abs(site - motion.centre) - np.abs(site - front)
        yield f"{name}_off_gaze", np.abs(np.angle((site - front) / motion.gaze))
        yield f"{name}_off_heading", np.abs(np.angle((site - motion.centre) / motion.heading))
        yield f"{name}_approach", motion.velocity(np.abs(site - front), SLOW_S)
    if zones:
        absent = dict.fromkeys(zones, np.full(len(front), FAR))
        by_front, by_centre = (
            {**absent, **(body.zones(x * body.length) if body.zones else {})} for x in (front, motion.centre)
        )
        for name in zones:
            yield f"zone_{name}_from_front", by_front[name]
            yield f"zone_{name}_from_centre", by_centre[name]
            yield f"zone_{name}_ahead", by_centre[name] - by_front[name]


def _kinds(sites: Sequence[str]) -> Mapping[str, Sequence[str]]:
    """Each point alone; those that differ only by a number or a side, such as two objects; and all together."""
    alike = defaultdict(list)
    for name in sites:
        alike[f"nearest_{_NUMBERING.sub('', name)}"].append(name)
    groups = {name: own for name, own in alike.items() if 1 < len(own) < len(sites)}
    return {f"point_{x}": [x] for x in sites} | groups | ({"nearest": sites} if len(sites) > 1 else {})
