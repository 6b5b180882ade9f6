"""Whether the thing that the survey found is a whole animal, by its shape, its edge and what moves with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from ethotrace.model import Array
from ethotrace.shape.landmarks import as_pairs
from ethotrace.vision.appearance import LEAST_GREY_LEVELS, Appearance, contrast, disc
from ethotrace.vision.bars import Bars
from ethotrace.vision.silhouette import Silhouette
from ethotrace.vision.soundness import BRIGHTER, DEEPEST_SHADOW, EDGE_STEP, outside
from ethotrace.vision.threads import each

MOST_GLIMPSES = 40  # that are looked at closely; more would take time and change no median
ROUND = 1.25  # length over width; a walking rodent has 1.5 to 3
PERFECTLY_ROUND = 1.1  # not even a curled sleeper is rounder
STUBBY = 1.45  # a head and shoulders are no longer for their width
BOXY = 0.92  # of its upright bounding box; an ellipse fills at most 0.79
RAGGED = 0.83  # of its convex hull; a body fills about 0.97, and over 0.85 with marks drawn on it
NOTCHED = 0.91  # as the dark part of a patched coat is
LEAST_EDGE = 0.62  # of the outline; a body has over 0.8, even on a narrow arm or along a dark wall
LEAST_STIR = 0.03  # body lengths, by which some part of an animal that was found by its stirring must move
FAINT = 0.07  # the least contrast that is a change and not noise
PLAIN = 0.25  # the presence from which a change could be coat
# What may move with a whole animal, in units of its own area.
MOST_UNSHADOWLIKE = 0.5  # of a shade that no shadow has: an implant, a mark, a bare tail
MOST_ATTACHED = 2.5  # in all: a long shadow and a reflection together
MOST_BESIDE_ODD_SHAPE = 0.7  # if the thing is also too stubby or notched for a body


@dataclass(frozen=True, eq=False)
class Glimpse:
    """The thing in one sample. The picture and the background are the whole view, evenly lit."""

    time_s: float
    body: Silhouette
    picture: Array
    background: Array


class _Features(NamedTuple):
    elongation: float  # length over width
    solidity: float  # the share of its convex hull that it fills
    boxiness: float  # likewise, of its bounding box
    edge: float  # the share of its outline along which the picture has an edge
    attached: float  # the area that plainly changed and touches it, over its own
    faintly_attached: float  # the same, however faint the change
    unshadowlike: float  # the part of `attached` that cannot be its shadow or its reflection


def implausibility(glimpses: Sequence[Glimpse], look: Appearance, *, may_lie_still: bool) -> str | None:
    """A sentence on why the thing is not a whole animal, or None if it may be one.

    It `may_lie_still` if it was found against a picture of the empty scene.
    """
    moved = _stir(glimpses) / look.length
    if moved < LEAST_STIR and not may_lie_still:
        return "It never moves, like a part of the scene."
    chosen = _in_different_places(glimpses, look.length)
    bars = Bars.hiding(chosen[0].background.astype(np.float32), look)
    distinct = list(dict.fromkeys(chosen))
    known = dict(zip(distinct, each(lambda glimpse: _features(glimpse, look, bars), distinct), strict=True))
    features = np.array([known[glimpse] for glimpse in chosen])
    usual, longest = _Features(*np.median(features, axis=0)), np.quantile(features[:, 0], 0.9)
    if longest < (ROUND if moved > 1 else PERFECTLY_ROUND):
        return "It is always round, like a drawn dot, a lamp or a head."
    if usual.boxiness > BOXY:
        return "It is always an upright rectangle, like a label or a clock."
    if usual.edge < LEAST_EDGE:
        return (
            "Much of its outline follows no edge in the picture, like a piece of a wall or of a larger body."
        )
    if (
        usual.unshadowlike > MOST_UNSHADOWLIKE
        or usual.attached > MOST_ATTACHED
        or (usual.elongation < STUBBY and usual.attached > MOST_BESIDE_ODD_SHAPE)
        or (usual.solidity < NOTCHED and usual.faintly_attached > MOST_BESIDE_ODD_SHAPE)
    ):
        return "It is only a part of what moves there, like one patch of a coat or one digit of a counter."
    if usual.solidity < RAGGED:
        return "Its outline is too ragged for a body, like lettering or the markings of a coat."
    return None


def _stir(glimpses: Sequence[Glimpse]) -> float:
    """How far the outline gets from where it is in the middle glimpse, leaving out the farthest as a possible slip."""
    usual = glimpses[len(glimpses) // 2].body.edge
    apart = (np.abs(glimpse.body.edge[:, None] - usual) for glimpse in glimpses)
    return float(sorted(max(x.min(axis=0).max(), x.min(axis=1).max()) for x in apart)[-2:][0])


def _in_different_places(glimpses: Sequence[Glimpse], length: float) -> list[Glimpse]:
    """A choice in which each place has an equal say, so that a long rest in a dark corner does not decide."""
    places = np.array([glimpse.body.centre for glimpse in glimpses])
    weight = np.cumsum(1 / (np.abs(places[:, None] - places) < length / 4).sum(axis=1))
    wanted = (np.arange(MOST_GLIMPSES) + 0.5) / MOST_GLIMPSES * weight[-1]
    return [glimpses[number] for number in np.searchsorted(weight, wanted)]


def _features(glimpse: Glimpse, look: Appearance, bars: Bars) -> _Features:
    body = glimpse.body
    corners = as_pairs(body.edge).astype(np.float32)
    moments = cv2.moments(corners)
    spread = moments["mu20"] + moments["mu02"]
    stretch = np.hypot(moments["mu20"] - moments["mu02"], 2 * moments["mu11"])
    mask = cv2.fillPoly(np.zeros(glimpse.picture.shape, np.uint8), [corners.round().astype(np.int32)], 1) > 0
    return _Features(
        np.sqrt((spread + stretch) / max(spread - stretch, 1e-9)),
        body.area / cv2.contourArea(cv2.convexHull(corners)),
        body.area / np.ptp(corners, axis=0).prod(),
        _edge_share(glimpse, bars.without(mask), bars),
        *_attached(glimpse, mask, look),
    )


def _edge_share(glimpse: Glimpse, mask: Array, bars: Bars) -> float:
    height, width = mask.shape
    around = outside(glimpse.body.edge, glimpse.body.area)
    rows = np.clip(around.imag.round().astype(int), 0, height - 1)
    columns = np.clip(around.real.round().astype(int), 0, width - 1)
    coat, floor = np.median(glimpse.picture[mask]), np.median(glimpse.background[mask])
    edged = np.abs(glimpse.picture[rows, columns] - coat) > EDGE_STEP * abs(floor - coat)
    return float(np.mean(edged | bars.mask[rows, columns]))


def _attached(glimpse: Glimpse, mask: Array, look: Appearance) -> tuple[float, float, float]:
    """The last three features. What is as thin as a tail or a tether is left out."""
    left, top, right, bottom = glimpse.body.box
    reach = round(2 * look.length)
    near = np.s_[max(top - reach, 0) : bottom + reach, max(left - reach, 0) : right + reach]
    picture, background = (x[near].astype(np.float32) for x in (glimpse.picture, glimpse.background))
    mask = mask[near]
    picture *= np.median((background + 1) / (picture + 1))  # the light here, now
    darker, presence = contrast(picture, background), (background - picture) * look.weights(background)
    changed = (np.abs(darker) > FAINT) & (np.abs(picture - background) > LEAST_GREY_LEVELS) & ~mask
    unshadowlike = (presence < 0) & ((darker < -BRIGHTER) | (darker > DEEPEST_SHADOW))
    thin = disc(max(1, round(glimpse.body.area**0.5 / 8)))

    def touching(region: Array) -> float:
        solid = cv2.morphologyEx((region & changed).view(np.uint8), cv2.MORPH_OPEN, thin) > 0
        parts = cv2.connectedComponents(cv2.dilate((solid | mask).view(np.uint8), thin))[1]
        return float(np.sum(solid & (parts == parts[mask].max())) / glimpse.body.area)

    return touching(unshadowlike | (presence > PLAIN)), touching(changed), touching(unshadowlike)
