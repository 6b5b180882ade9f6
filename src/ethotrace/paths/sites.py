"""Where a pool and its platform must be, to judge by the paths. Places are complex."""

import numpy as np
import scipy

from ethotrace.model import Array
from ethotrace.model.arena import Region

SECTORS = 36
_NEAR_WALL = 0.035  # of an arena's width: a body's clearance, and a little more
_LEAST_CROWD = 0.1  # of the paths' ends, and at least three, make a further goal
_EXPLAINED = 0.75  # of the paths' ends must lie at one of several goals


def wall_circle(places: Array) -> tuple[complex, float] | None:
    """The circle that the outermost places follow, if they go round enough of one."""
    low, high = np.quantile(np.c_[places.real, places.imag], [0.005, 0.995], axis=0)
    centre, radius = complex(*(low + high) / 2), float(np.max(high - low) / 2)
    if radius == 0:
        return None
    for _ in range(3):
        offsets = places[np.abs(places - centre) < 1.2 * radius] - centre
        sector = (np.angle(offsets) % (2 * np.pi) / (2 * np.pi) * SECTORS).astype(int) % SECTORS
        ranked = [
            own[np.argsort(np.abs(own))] for number in range(SECTORS) if len(own := offsets[sector == number])
        ]
        rim = centre + np.array([own[int(0.995 * (len(own) - 1))] for own in ranked])
        if len(rim) < SECTORS / 3:
            return None

        def misfit(circle: Array, rim: Array = rim) -> Array:
            beyond = np.abs(rim - complex(*circle[:2])) - circle[2]
            return np.where(
                beyond > 0, 3 * beyond, beyond
            )  # an animal may stay clear of the wall, but not pass it

        fitted = scipy.optimize.least_squares(
            misfit, [centre.real, centre.imag, radius], loss="cauchy", f_scale=0.03 * radius
        )
        centre, radius = complex(*fitted.x[:2]), float(fitted.x[2])
    on_wall = np.sum(np.abs(np.abs(rim - centre) - radius) < 0.05 * radius)
    return (centre, radius) if on_wall >= SECTORS / 3 else None


def meeting_place(ends: Array, reach: float) -> complex | None:
    """The middle of the paths' ends, if two or more, and most, lie within `reach` of one of them."""
    if len(ends) < 2:
        return None
    near = np.abs(ends[:500, None] - ends) <= reach
    crowd = near[near.sum(axis=1).argmax()]
    return complex(ends[crowd].mean()) if crowd.sum() >= 2 and crowd.mean() >= 0.6 else None


def meeting_places(ends: Array, reach: float) -> list[complex]:
    """Each place at which a crowd of the paths' ends lies, if together they hold most ends."""
    places, left = list[complex](), ends
    while len(left):
        near = np.abs(left[:: len(left) // 500 + 1, None] - left) <= reach
        crowd = near[near.sum(axis=1).argmax()]
        if crowd.sum() < max(3, _LEAST_CROWD * len(ends)):
            break
        place = complex(left[crowd].mean())
        if all(abs(place - other) > 1.5 * reach for other in places):  # or else it is another's fringe
            places.append(place)
        left = left[~crowd]
    if len(places) > 1:
        return places if len(left) <= (1 - _EXPLAINED) * len(ends) else []
    only = meeting_place(ends, reach)
    return [] if only is None else [only]


def share_followed(xy: Array, wall: Region) -> float:
    """The share of the directions from an arena's middle in which some point (n, 2) lies near its wall."""
    near = xy[np.abs(wall.beyond(xy)) < _NEAR_WALL * wall.width] - wall.middle
    turns = np.arctan2(near[:, 1], near[:, 0]) / (2 * np.pi)
    return len(np.unique(np.floor(turns * SECTORS) % SECTORS)) / SECTORS
