"""Getting the teacher's outline of a whole animal: from a click, or from its memory of earlier outlines.

One answer of the teacher's cannot be trusted, since its best may be a hood, a drawn dot or the whole pool. It is
asked in several ways, and the answers vote.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import chain

import cv2
import numpy as np
import shapely

from ethotrace.model import Array
from ethotrace.vision.appearance import disc
from ethotrace.vision.taught.frames import Still
from ethotrace.vision.taught.polygons import coverage, is_arm
from ethotrace.vision.taught.proposals import Proposal, proposal, propose, shared_areas
from ethotrace.vision.taught.teacher import BOTTOM_RIGHT, INSIDE, OUTSIDE, TOP_LEFT, Prompt, Teacher

ZOOM = 2.2  # between the crops in which an animal of unknown size is sought
SMALLEST_CROP = 60  # pixels, for an animal of 15
CANDIDATES = 36
LEAST_MERIT = 0.3
LEAST_PRESENCE = 2.0  # log odds that the animal is in a crop
LONGEST = 2.2  # usual lengths; what is longer and leaves the picture is an arm
ROOM = 3  # body lengths across a crop
WHOLENESS = 0.25  # the power of its area that counts for an outline, so that a whole beats its parts


@dataclass(frozen=True, eq=False)
class Ballot:
    """The outlines on offer for one frame, each with its score."""

    offers: list[Proposal]
    scores: Array
    presence: float = np.inf  # the teacher's log odds that this is the animal

    def winner(self, area: float | None = None) -> Proposal:
        """It is chosen again once the animal's usual `area` is known."""
        scores = self.scores.copy()
        for number, offer in enumerate(self.offers if area else ()):
            size, when_small = np.log2(offer.body.area / area), 0.5 if offer.cut_off else 0.1
            scores[number] *= np.interp(size, [-1.5, -0.4, 0.5, 1.5], [when_small, 1, 1, 0.1])
        return self.offers[int(np.argmax(scores))]


def from_click(
    teacher: Teacher, still: Still, inside: Sequence[complex], outside: Sequence[complex]
) -> Ballot | None:
    """Outlines that have all the places `inside` and none of those `outside`."""
    click, picture = inside[0], still.picture
    others = [*((x, INSIDE) for x in inside[1:]), *((x, OUTSIDE) for x in outside)]

    def vote() -> Ballot | None:
        return _vote([x for x in offers if _obeys(x, inside, outside)], still)

    def at(side: float) -> list[Proposal]:
        near = [[(click + 0.025 * side * way, INSIDE), *others] for way in (0, 1, 1j, -1, -1j)]
        return propose(teacher, teacher.look(picture, click, side), picture.shape, near)

    sides = [side for n in range(5) if (side := max(picture.shape) / ZOOM**n) > SMALLEST_CROP or not n]
    with ThreadPoolExecutor(2) as pool:
        offers = list(chain.from_iterable(pool.map(at, sides)))
    if first := vote():
        seed = first.winner()
        wider = [
            [(click, INSIDE), *more, *others]
            for more in (*_around(seed.body), *_with_company(seed.body, still))
        ]
        offers += propose(teacher, teacher.look(picture, seed.centre, 4 * seed.length), picture.shape, wider)
    return vote()


def as_example(teacher: Teacher, still: Still, outline: Proposal) -> Proposal:
    """An outline in a crop like those in which the animal will be sought."""
    return replace(outline, crop=teacher.look(still.picture, outline.centre, ROOM * outline.length))


def from_memory(
    teacher: Teacher,
    still: Still,
    guess: complex,
    length: float,
    shown: Sequence[Proposal],
    inside: Sequence[complex],
    outside: Sequence[complex],
) -> Ballot | None:
    """Outlines near a guess, if the teacher recognises there the animal that it was `shown`.

    What it recognises may be a part, if it was shown a part, so it is also asked for more.
    """
    size, examples = still.picture.shape, [(x.crop, x.mask) for x in shown]
    for _ in range(2):  # the first look may have only some of the animal in it
        crop = teacher.look(still.picture, guess, ROOM * length)
        odds, presence = teacher.recall(crop, examples)
        if presence < LEAST_PRESENCE or odds.max() <= 0:
            return None
        if seen := proposal(odds, 1.0, crop, size):
            break
        rows, columns = np.nonzero(odds > 0)
        guess = crop.corner + complex(columns.mean(), rows.mean()) * crop.side / len(odds)
    if seen is None or not _obeys(seen, inside, outside):
        return None
    arm = is_arm(shapely.get_coordinates(seen.body), size[1], size[0], length)
    if arm or (seen.cut_off and seen.length > LONGEST * length):
        return None
    own = coverage(seen.body, size)
    prompts = [[(place, INSIDE) for place in _along(own)], *_with_company(seen.body, still)]
    offers = propose(teacher, crop, size, [[*prompt, *((x, OUTSIDE) for x in outside)] for prompt in prompts])
    ballot = _vote([seen, *(x for x in offers if _obeys(x, inside, outside))], still)
    if ballot is None:
        return None
    held = np.array([(x.body & seen.body).area / seen.body.area for x in ballot.offers])
    ballot = Ballot(
        ballot.offers, ballot.scores * held**3 * [1 + (x is seen) for x in ballot.offers], presence
    )
    return ballot if ballot.winner().merit > LEAST_MERIT else None


def _obeys(offer: Proposal, inside: Sequence[complex], outside: Sequence[complex]) -> bool:
    """A click may just miss the body."""
    near, far = (
        np.array([offer.body.distance(shapely.Point(x.real, x.imag)) for x in own])
        for own in (inside, outside)
    )
    return bool((near < 0.1 * offer.length).all() and (far > 0).all())


def _around(part: shapely.Polygon) -> list[Prompt]:
    """Places just outside a part of the animal, some of which lie on the rest."""
    ring = part.buffer(0.3 * part.area**0.5).exterior
    places = shapely.get_coordinates(
        shapely.line_interpolate_point(ring, np.arange(10) / 10, normalized=True)
    )
    return [[(complex(*place), INSIDE)] for place in places]


def _with_company(part: shapely.Polygon, still: Still) -> list[Prompt]:
    """Prompts for a part of the animal together with what has moved beside it."""
    own = coverage(part, still.moved.shape)
    company = _company(own, still.moved)
    return [_box(company), [(x, INSIDE) for x in _along(company)]] if company.sum() > 1.1 * own.sum() else []


def _box(mask: Array) -> Prompt:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return [(complex(x, y), TOP_LEFT), (complex(x + width - 1, y + height - 1), BOTTOM_RIGHT)]


def _company(body: Array, moved: Array) -> Array:
    """A mask with all that has moved and joins it, but for what is thin."""
    size = np.sqrt(body.sum())
    joined = cv2.morphologyEx((body | moved).view(np.uint8), cv2.MORPH_CLOSE, disc(min(round(size / 20), 4)))
    solid = cv2.distanceTransform(joined, cv2.DIST_L2, 3) > size / 10
    parts = cv2.connectedComponents((solid | body).view(np.uint8))[1]
    own = parts == parts[body].max(initial=0)
    return body | (joined > 0) & (cv2.distanceTransform((~own).view(np.uint8), cv2.DIST_L2, 3) <= size / 10)


def _along(mask: Array) -> list[complex]:
    """The deepest place in each third of a mask's length."""
    rows, columns = np.nonzero(mask)
    places = columns + 1j * rows
    depth = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)[rows + 1, columns + 1]
    centred = places - places.mean()
    order = np.argsort((centred * np.exp(-0.5j * np.angle(np.sum(centred**2)))).real)
    thirds = [third for third in np.array_split(order, 3) if len(third)]
    return [complex(np.average(places[third], weights=depth[third] ** 2)) for third in thirds]


def _vote(offers: list[Proposal], still: Still) -> Ballot | None:
    """Each outline has the votes of those that agree with it, and half the votes of those that could be its parts."""
    offers = sorted(offers, key=lambda x: -x.merit * (0.2 + x.distinctness))[:CANDIDATES]
    if not offers or offers[0].merit < 0.05:
        return None
    area = np.array([x.body.area for x in offers])
    alive, whole = np.array([_movement(x, still) for x in offers]).T
    merit, shared = alive * [x.merit for x in offers], shared_areas(offers)
    agrees = np.interp(shared / (area[:, None] + area - shared), [0.6, 0.85], [0, 1])
    is_part = (shared > 0.85 * area) & (area > 0.15 * area[:, None])
    votes = np.maximum(agrees, 0.5 * is_part) @ merit
    return Ballot(offers, merit * np.sqrt(votes) * area**WHOLENESS * (1 + 3 * whole))


def _movement(offer: Proposal, still: Still) -> tuple[float, float]:
    """How surely an outline holds neither floor nor furniture; and how much it holds of all that moved with it."""
    left, top, right, bottom = np.maximum(offer.body.buffer(offer.length).bounds, 0).astype(int)
    moved, stirs = still.moved[top:bottom, left:right], still.stirs[top:bottom, left:right]
    own = coverage(shapely.transform(offer.body, lambda xy: xy - [left, top]), moved.shape)
    alive = max(offer.distinctness, moved[own].mean()) * (0.5 + stirs[own].mean())
    return alive, (moved & own).sum() / _company(own, moved).sum()
