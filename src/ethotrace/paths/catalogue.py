"""Features of a piece of path in any arena, by name. Each is finite for two or more samples."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ethotrace.model import Array
from ethotrace.model.path import step_speeds
from ethotrace.paths.ellipse import Ellipses, enclosing_ellipse
from ethotrace.paths.loops import longest_loop

STRIDE_CM = 2.0  # turns are measured between points at least this far apart, so that jitter makes none
LOOP_TOLERANCE_CM = 1.0
STILL_CM_S = 2.0


@dataclass(frozen=True, eq=False)
class Piece:
    time_s: Array  # (n,)
    xy: Array  # (n, 2), from the arena's middle
    to_wall: Array  # (n,)
    to_sites: Mapping[str, Array] = field(default_factory=dict)  # (n,) for each site; 0 or less inside it

    @cached_property
    def ellipse(self) -> Ellipses:
        return enclosing_ellipse(np.asarray(self.xy, dtype=float))

    @cached_property
    def strides(self) -> Array:
        """The path as complex steps of `STRIDE_CM` or more."""
        return strides(self.xy, STRIDE_CM)[1]


Feature = Callable[[Piece], float]


def strides(xy: Array, least_cm: float) -> tuple[Array, Array]:
    """The samples that are each `least_cm` or more from the last one kept, and the complex steps between them."""
    places = xy[:, 0] + 1j * xy[:, 1]
    kept, last = [0], complex(places[0])
    for index, place in enumerate(places.tolist()):
        if abs(place - last) >= least_cm:
            kept.append(index)
            last = place
    return np.array(kept), np.diff(places[kept])


def turns(steps: Array) -> Array:
    """The signed angle between each complex step and the next."""
    return np.angle(steps[1:] * steps[:-1].conj())


def still_steps(time_s: Array, xy: Array) -> Array:
    """Whether, round each step (n - 1,), the animal gets on no faster than `STILL_CM_S`."""
    return step_speeds(time_s, xy[:, 0] + 1j * xy[:, 1]) <= STILL_CM_S


def length(piece: Piece) -> float:
    return float(np.hypot(*(piece.xy[1:] - piece.xy[:-1]).T).sum())


def duration(piece: Piece) -> float:
    return float(piece.time_s[-1] - piece.time_s[0])


def focus(piece: Piece) -> float:
    """1 − 4 × the enclosing ellipse's area ÷ length², as in RODA, but never below 0."""
    area = float(math.pi * piece.ellipse.minor * piece.ellipse.major)
    return max(0.0, 1 - _ratio(4 * area, length(piece) ** 2))


def eccentricity(piece: Piece) -> float:
    _, minor, major = piece.ellipse
    return math.sqrt(1 - (minor / major) ** 2) if major > 1e-9 else 0.0


def loops(piece: Piece) -> float:
    """The share of the length that lies in the longest loop."""
    return _ratio(longest_loop(piece.xy, LOOP_TOLERANCE_CM, 0.0), length(piece))


def curvature(piece: Piece) -> float:
    """Radians turned, either way, for each centimetre: one over the radius of a circle."""
    if len(piece.strides) < 2:
        return 0.0
    return float(np.abs(turns(piece.strides)).mean() / np.abs(piece.strides).mean())


def sinuosity(piece: Piece) -> float:
    """Benhamou's (2004) 2 / √(p ((1 + c) / (1 − c) + b²)), in cm^-½.

    p is the mean stride, b its coefficient of variation, and c the mean cosine of the turns. Here c is
    taken as no less than 0, since a piece that only doubles back would be infinitely sinuous.
    """
    if len(piece.strides) < 2:
        return 0.0
    sizes = np.abs(piece.strides)
    p, c = sizes.mean(), max(0.0, np.cos(turns(piece.strides)).mean())
    return 2 * math.sqrt((1 - c) / (p * (1 + c + (sizes.std() / p) ** 2 * (1 - c))))


def pauses(piece: Piece) -> float:
    """The share of the time spent still."""
    return _ratio(np.diff(piece.time_s)[still_steps(piece.time_s, piece.xy)].sum(), duration(piece))


def distance_to(site: str, piece: Piece) -> float:
    """The median distance to the site, which is 0 inside it."""
    return _median(np.maximum(piece.to_sites[site], 0)) if site in piece.to_sites else math.nan


def share_in(site: str, piece: Piece) -> float:
    """The share of the samples that lie in the site."""
    return float(np.mean(piece.to_sites[site] <= 0)) if site in piece.to_sites else math.nan


FEATURES: dict[str, Feature] = {
    "length": length,
    "duration": duration,
    "focus": focus,
    "eccentricity": eccentricity,
    "loops": loops,
    "curvature": curvature,
    "sinuosity": sinuosity,
    "centre_distance": lambda piece: _median(np.hypot(*piece.xy.T)),
    "centre_spread": lambda piece: _spread(np.hypot(*piece.xy.T)),
    "wall_distance": lambda piece: _median(piece.to_wall),
    "wall_spread": lambda piece: _spread(piece.to_wall),
    "speed": lambda piece: _ratio(length(piece), duration(piece)),
    "pauses": pauses,
}
SITE_FEATURES = {"distance_to": distance_to, "share_in": share_in}


def feature(name: str) -> Feature:
    """One of `FEATURES`, or "distance_to:SITE" or "share_in:SITE"."""
    kind, _, site = name.partition(":")
    if name in FEATURES:
        return FEATURES[name]
    if kind in SITE_FEATURES and site:
        return partial(SITE_FEATURES[kind], site)
    choices = ", ".join([*FEATURES, *(f"{kind}:SITE" for kind in SITE_FEATURES)])
    raise ValueError(f"there is no path feature {name!r}; choose from {choices}")


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole > 0 else 0.0


def _quantiles(values: Array, shares: list[float]) -> Array:
    """Hazen's quantiles, as RODA's features have them, and far sooner than `np.quantile`."""
    return np.interp([share * len(values) - 0.5 for share in shares], np.arange(len(values)), np.sort(values))


def _median(values: Array) -> float:
    return float(_quantiles(values, [0.5])[0])


def _spread(values: Array) -> float:
    low, high = _quantiles(values, [0.25, 0.75])
    return float(high - low)
