"""The teacher's masks as bodies without tails, each with what can be said for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ethotrace.model import Array
from ethotrace.vision.appearance import Blob, blobs
from ethotrace.vision.taught.polygons import coverage, without_thin_parts
from ethotrace.vision.taught.teacher import SIDE, Crop, Prompt, Teacher

GRID = 336  # the side on which masks are traced
LEAST_RATING = 0.2


@dataclass(frozen=True, eq=False)
class Proposal:
    body: shapely.Polygon  # in the picture's pixels
    merit: float  # 0 to 1: the teacher's confidence, and whether an animal could have this shape
    distinctness: float  # 0 to 1: the share of it whose colours are not those of the floor around
    cut_off: bool  # by the edge of the picture
    crop: Crop

    @property
    def length(self) -> float:
        return 2 * float(shapely.minimum_bounding_radius(self.body))

    @property
    def centre(self) -> complex:
        return complex(self.body.centroid.x, self.body.centroid.y)

    @property
    def mask(self) -> Array:
        """Over its crop."""
        corner = [self.crop.corner.real, self.crop.corner.imag]
        body = shapely.transform(self.body, lambda xy: (xy - corner) * SIDE / self.crop.side - 0.5)
        return coverage(body, (SIDE, SIDE))


def propose(teacher: Teacher, crop: Crop, size: tuple[int, ...], prompts: Sequence[Prompt]) -> list[Proposal]:
    """All that the teacher offers for the prompts, but for what runs out of the crop. `size` is the picture's."""
    offers = (
        proposal(odds, float(rating), crop, size)
        for prompt in prompts
        for odds, rating in zip(*teacher.masks(crop, prompt), strict=True)
        if rating > LEAST_RATING
    )
    return [offer for offer in offers if offer]


def proposal(odds: Array, rating: float, crop: Crop, size: tuple[int, ...]) -> Proposal | None:
    pixel = crop.side / GRID
    rows, columns = (size[0] - 0.5 - crop.corner.imag) / pixel, (size[1] - 0.5 - crop.corner.real) / pixel
    odds = cv2.resize(odds, (GRID, GRID), interpolation=cv2.INTER_CUBIC)[: round(rows), : round(columns)]
    pieces = blobs(odds > 0, 100)
    if not pieces or pieces[0].area > 0.4 * odds.size:
        return None
    if not (body := without_thin_parts(pieces[0], odds.shape)):
        return None
    rim = shapely.Polygon(body.contour).buffer(0.5).simplify(0.6)  # the contour runs inside the edge
    rim = shapely.transform(rim, lambda xy: (xy + 0.5) * pixel + [crop.corner.real, crop.corner.imag])
    low, high = body.contour.min(axis=0), body.contour.max(axis=0)
    cut_low = (low == 0) & (np.array([crop.corner.real, crop.corner.imag]) > 0)
    cut_high = (high == GRID - 1) & (np.array([columns, rows]) > GRID + 0.5)
    if cut_low.any() or cut_high.any() or rim.geom_type != "Polygon":
        return None
    steadiness = (odds > 1).sum() / (odds > -1).sum()
    filled = (odds[body.mask(odds.shape)] > 0).mean()  # a loop of the tail encloses floor
    tidiness = min(1.0, 1.25 * body.area / (odds > 0).sum()) * filled**2
    merit, distinctness = (
        rating * steadiness * tidiness * _shapeliness(rim),
        _distinctness(body, crop.picture, odds.shape),
    )
    cut_off = bool((low <= 2).any() or (high >= np.array(odds.shape[::-1]) - 3).any())
    return Proposal(rim, merit, distinctness, cut_off, crop)


def _distinctness(body: Blob, picture: Array, shape: tuple[int, ...]) -> float:
    """The share of a body whose colours its surroundings cannot account for. An outline with floor in it has less."""
    shades = cv2.cvtColor(cv2.resize(picture, shape[::-1]), cv2.COLOR_RGB2YCrCb)
    own = body.mask(shape)
    around = body.mask(shape, round(0.3 * body.area**0.5)) & ~body.mask(shape, round(0.05 * body.area**0.5))
    inner, outer = (
        cv2.calcHist([shades], [0, 1, 2], mask.view(np.uint8), [20, 7, 7], [0, 256] * 3) / max(mask.sum(), 1)
        for mask in (own, around)
    )
    return float(1 - np.minimum(inner, outer).sum())


def _shapeliness(body: shapely.Polygon) -> float:
    """Near 0 for what is ragged or very thin, and for what is made: a tile, a drawn frame, a pool or a dot."""
    solid = body.area / body.convex_hull.area
    square = body.area / body.minimum_rotated_rectangle.area  # an ellipse has 0.79
    round_ = body.area / (np.pi * shapely.minimum_bounding_radius(body) ** 2)
    return float(
        np.interp(solid, [0.55, 0.85], [0, 1])
        * np.interp(square, [0.82, 0.88], [1, 0.05])
        * np.interp(round_, [0.06, 0.15, 0.72, 0.84], [0, 1, 1, 0.15])
    )


def shared_areas(proposals: list[Proposal]) -> Array:
    """The area that each pair has in common, (n, n)."""
    bodies = np.array([proposal.body for proposal in proposals])
    return shapely.area(shapely.intersection(bodies[:, None], bodies))
