"""Which points of a pose file are the animal, and which are objects, corners or lamps."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ethotrace.model import Array, Track
from ethotrace.model.names import simplify

_ANATOMY = re.compile(
    r"nose|snout|head|neck|body|spine|trunk|torso|thorax|abdomen|shoulder|tail|paw|mid_?back|back_?mid"
    r"|(^|_|left|right)[lr]?(ear|eye|leg|hip)s?(left|right|[lr])?(?![a-z])|^(mouse|rat|animal)_?cent"
)
_FURNITURE = re.compile(
    r"corner|arena|maze|platform|feeder|spout|bottle|flask|beaker"
    r"|(^|_)(obj|object|toy|lego|cube|led|lamp|light|wall|box|cage|pool|cup)(?![a-z])"
)
_TAIL = re.compile(r"^(?!.*(base|start|root)).*tail", re.I)  # beyond its base
SPREAD_QUANTILE = 0.9  # a network misplaces even a corner in a few frames
STILL = 0.1  # a point that spreads less than this share of the animal's spread is fixed
MOVING = 0.3  # of the widest spread: with no names to go by, such points are the animal
FAR_LENGTHS = 2.0  # no part is usually this many body lengths from the body
STRETCH = 2.5  # nor does its distance from another part vary by this factor
MOST_FRAMES = 5000  # are enough to judge by


def body_parts(points: Mapping[str, Array]) -> list[str]:
    """The names of the points that belong to the animal. Their places are complex, and NaN where doubtful."""
    places = {name: x[:: len(x) // MOST_FRAMES + 1] for name, x in points.items()}
    seen = [name for name, x in places.items() if np.isfinite(x).any()]
    names = [name for name in seen if not _FURNITURE.search(simplify(name))] or seen
    if len(names) < 2:
        return names or list(points)
    spreads = {name: _spread(places[name]) for name in names}
    sure = [name for name in names if _ANATOMY.search(simplify(name))]
    sure = sure or [name for name in names if spreads[name] >= MOVING * max(spreads.values())]
    body = np.array([places[name] for name in sure])
    middle = middle_of(body)
    roams, length = _spread(middle), length_of(body)

    def is_scenery(name: str) -> bool:
        apart = np.abs(places[name] - middle)
        if not np.isfinite(apart).any():
            return True
        near, usual, far = np.nanquantile(apart, [0.05, 0.5, 0.95])
        left_behind = roams > length / 2 if len(sure) > 1 else far > STRETCH * near
        fixed = spreads[name] < STILL * roams and left_behind
        return bool(fixed or (len(sure) > 2 and usual > FAR_LENGTHS * length > 0))

    return [name for name in names if name in sure or not is_scenery(name)]


def trunk_parts(body: Sequence[str]) -> list[str]:
    """A body's parts without those of its tail."""
    return [name for name in body if not _TAIL.search(name)] or list(body)


def fixed_points(track: Track) -> dict[str, complex]:
    """The usual place of each point that is not the animal and stays where it is, by its simplified name."""
    points = {name: xy @ np.array([1, 1j]) for name, xy in track.points.items()}
    if len(body := body_parts(points)) == len(points):
        return {}
    reach, found = STILL * max(_spread(track.place), length_of(np.array([points[name] for name in body]))), {}
    for name, place in points.items():
        if name not in body and len(place := place[np.isfinite(place)]):
            usual = complex(np.median(place.real), np.median(place.imag))
            if np.median(np.abs(place - usual)) <= reach:
                found[simplify(name)] = usual
    return found


def middle_of(parts: Array) -> Array:
    """The median place in each frame, of parts (k, n). It is NaN where no part is known."""
    counts = np.isfinite(parts).sum(axis=0)
    central = np.array([np.maximum(counts - 1, 0) // 2, counts // 2])
    x, y = (np.take_along_axis(np.sort(v, axis=0), central, 0).mean(axis=0) for v in (parts.real, parts.imag))
    return x + 1j * y


def length_of(parts: Array) -> float:
    """The usual distance between the two parts that are farthest apart."""
    parts = parts[:, :: parts.shape[1] // MOST_FRAMES + 1]
    pairs = (usual_distance(a, b) for n, a in enumerate(parts) for b in parts[:n])
    return max(filter(np.isfinite, pairs), default=0.0)


def usual_distance(one: Array, other: Array) -> float:
    """The median over the frames that have both, or infinity if none has."""
    apart = np.abs(one - other)
    apart = apart[np.isfinite(apart)]
    return float(np.median(apart)) if len(apart) else np.inf


def _spread(place: Array) -> float:
    place = place[np.isfinite(place)]
    if not len(place):
        return 0.0
    return float(
        np.quantile(np.abs(place - np.median(place.real) - 1j * np.median(place.imag)), SPREAD_QUANTILE)
    )
