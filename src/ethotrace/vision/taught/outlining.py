"""Getting the teacher's outline of a whole animal: from a click, or from the student's guess.

One answer of the teacher's cannot be trusted, since its best may be a hood, a drawn dot or the whole pool. It is
asked in several ways, and the answers vote.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np
import shapely

from ethotrace.model import Array
from ethotrace.vision.appearance import disc
from ethotrace.vision.lighting import gain_field
from ethotrace.vision.taught.proposals import Proposal, coverage, propose, shared_areas
from ethotrace.vision.taught.teacher import BOTTOM_RIGHT, INSIDE, OUTSIDE, TOP_LEFT, Prompt, Teacher

ZOOM = 2.2  # between the crops in which an animal of unknown size is sought
SMALLEST_CROP = 60  # pixels, for an animal of 15
CANDIDATES = 36
LEAST_MERIT = 0.3
LEAST_LIKENESS = 0.4
WHOLENESS = 0.25  # the power of its area that counts for an outline, so that a whole beats its parts


@dataclass(frozen=True, eq=False)
class Still:
    """A frame as the teacher gets it."""

    picture: Array  # BGR
    moved: Array  # bool, where it differs from the usual scene
    stirs: Array  # bool, where it differs from the scene at some other time

    @classmethod
    def of(cls, picture: Array, others: Array) -> "Still":
        """`others` are (n, height, width) grey pictures of the scene at other times, of any size."""
        grey = cv2.resize(
            cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), others.shape[:0:-1], interpolation=cv2.INTER_AREA
        )
        grey = cv2.divide(grey, gain_field(grey, others[0]), dtype=cv2.CV_8U)
        differences = np.sort([cv2.medianBlur(cv2.absdiff(grey, other), 3) for other in others], axis=0)
        usual, utmost = (
            cv2.resize(differences[round(share * (len(others) - 1))], picture.shape[1::-1])
            for share in (0.4, 0.9)
        )
        least = 6 + 4 * np.median(usual)
        return cls(picture, usual > least, utmost > least)


@dataclass(frozen=True, eq=False)
class Ballot:
    """The outlines on offer for one frame, each with its score."""

    offers: list[Proposal]
    scores: Array

    def winner(self, area: float | None = None, guess: shapely.Polygon | None = None) -> Proposal:
        """It is chosen again as more becomes known: the animal's usual `area`, and the student's `guess`."""
        scores = self.scores.copy()
        for number, offer in enumerate(self.offers):
            if area:
                size = np.log2(offer.body.area / area)
                scores[number] *= np.interp(
                    size, [-1.5, -0.4, 0.5, 1.5], [0.5 if offer.cut_off else 0.1, 1, 1, 0.1]
                )
            if guess:
                scores[number] *= 0.5 + (offer.body & guess).area / (offer.body | guess).area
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


def from_guess(
    teacher: Teacher,
    still: Still,
    guess: shapely.Polygon,
    known: Sequence[Proposal],
    outside: Sequence[complex],
) -> Ballot | None:
    """Outlines at the student's guess, if the teacher finds something there that is like those `known`."""
    area, length = np.median([[x.body.area, x.length] for x in known], axis=0)
    own, centre = coverage(guess, still.moved.shape), complex(guess.centroid.x, guess.centroid.y)
    first, middle, last = ((place, INSIDE) for place in _along(own))
    prompts = [[middle], [first, last], _box(own), *_with_company(guess, still)]
    prompts = [[*prompt, *((x, OUTSIDE) for x in outside)] for prompt in prompts]
    offers = propose(teacher, teacher.look(still.picture, centre, 4.5 * length), still.picture.shape, prompts)
    ballot = _vote(
        [
            x
            for x in offers
            if _obeys(x, [], outside) and x.body.intersects(guess) and 0.25 < x.body.area / area < 4
        ],
        still,
    )
    if ballot is None:
        print("none", end=" ")
        return None
    best = ballot.winner()
    likeness = max(best.features @ x.features for x in known)
    print(
        f"m{best.merit:.2f} l{likeness:.2f} a{best.body.area / area:.1f} g{guess.area / area:.1f} |", end=" "
    )
    return ballot if best.merit > LEAST_MERIT and likeness > LEAST_LIKENESS else None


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
