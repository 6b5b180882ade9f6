"""The features of spans of a swim. They are in pool radii, so units and the pool's size do not matter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ethotrace.model import ArenaPath, Array, Track
from ethotrace.paths.descriptors import CONTEXT, CONTEXT_POINTS, POINTS, describe
from ethotrace.paths.features import NEAR_GOAL_RADII, features_of_rows
from ethotrace.paths.resampling import places_along, thinned

COUNTS = {1: 175, 2: 188}  # by version. Each adds columns, so a stored model reads just the first ones
SHORTEST = 0.8  # pool radii: less path shows no strategy
_SOURCE_POOL_CM, _SOURCE_GOAL_CM = 100.0, 6.0  # RODA's features are measured as if in its own pool
_NEAR = NEAR_GOAL_RADII * _SOURCE_GOAL_CM / _SOURCE_POOL_CM
# Whatever a span's length, the path about its middle is described too: at these distances, and over these parts.
_AROUND, _USUAL, _CORE = np.linspace(-1.6, 1.6, 65), slice(8, -8), slice(16, -16)


@dataclass(frozen=True, eq=False)
class Windows:
    """Spans of path as complex places. Each row is one span."""

    by_distance: Array  # (n, POINTS)
    by_time: Array  # (n, POINTS), which gives more weight to where the animal lingered
    before: Array  # (n, CONTEXT_POINTS)
    after: Array
    around: Array  # (n, len(_AROUND))
    goal: Array  # (n, 1)

    @classmethod
    def of(cls, course: Track, goal: complex, spans: Array) -> "Windows":
        """`spans` (n, 2) are distances along the course."""
        start_s, end_s = course.time_at(spans).T
        times_s = np.linspace(start_s, end_s, POINTS, axis=1)
        return cls(
            places_along(course, spans, POINTS),
            np.interp(times_s, course.time_s, course.place),
            places_along(course, spans[:, :1] + np.array([-CONTEXT, 0]), CONTEXT_POINTS),
            places_along(course, spans[:, 1:] + np.array([0, CONTEXT]), CONTEXT_POINTS),
            places_along(course, spans.mean(axis=1)[:, None] + _AROUND[[0, -1]], len(_AROUND)),
            np.full((len(spans), 1), goal),
        )

    @classmethod
    def join(cls, parts: Sequence["Windows"]) -> "Windows":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def backwards(self) -> "Windows":
        """The same spans swum the other way, which changes no strategy."""
        parts = self.by_distance, self.by_time, self.after, self.before, self.around, self.goal
        return Windows(*(places[:, ::-1] for places in parts))

    def in_other_pools(self, rng: np.random.Generator) -> "Windows":
        """The same strategies with the goal nearer or farther out."""
        power, scale = np.exp(rng.normal(0, 0.08, self.goal.shape)), rng.normal(1, 0.01, self.goal.shape)
        return Windows(*(scale * x * (np.abs(x) + 1e-9) ** (power - 1) for x in vars(self).values()))

    def features(self) -> Array:
        radius, from_goal = np.abs(self.by_distance), np.abs(self.by_distance - self.goal)
        near, near_around = (_lengths_near(x - self.goal) for x in (self.by_distance, self.around))
        columns = [
            describe(self.by_distance, self.before, self.after, self.goal[:, 0]),
            _published(self.by_time, self.goal),
            *(np.subtract(*np.quantile(values, [0.75, 0.25], axis=1)) for values in (radius, from_goal)),
            np.ptp(radius, axis=1),
            *np.quantile(np.abs(self.by_time), [0.1, 0.25, 0.75], axis=1),
            near.sum(axis=1),
            near.sum(axis=1) / (np.abs(np.diff(self.by_distance)).sum(axis=1) + 1e-9),
            *(near_around[:, part].sum(axis=1) for part in (slice(None), _USUAL, _CORE)),
            _published(self.around[:, _USUAL], self.goal),
        ]
        return np.nan_to_num(np.column_stack(columns)).astype(np.float32)


def _published(places: Array, goal: Array) -> Array:
    """RODA's eight features of each row."""
    rows, goals = (_SOURCE_POOL_CM * np.stack([z.real, z.imag], -1) for z in (places, goal[:, 0]))
    return features_of_rows(rows, _SOURCE_POOL_CM, goals, _SOURCE_GOAL_CM, quick=True)


def _lengths_near(offsets: Array) -> Array:
    """How much of each step between the places lies within `_NEAR` of zero."""
    length = np.abs(np.diff(offsets))
    start = offsets[:, :-1] * np.exp(
        -1j * np.angle(np.diff(offsets))
    )  # turned, so that the step runs along +x
    half_chord = np.sqrt(np.maximum(_NEAR**2 - start.imag**2, 0))
    return (start.real + length).clip(-half_chord, half_chord) - start.real.clip(-half_chord, half_chord)


def course_of(swim: ArenaPath) -> tuple[Track, complex] | None:
    """The swim's thinned track and its goal, in pool radii, if it has both."""
    if swim.goal is None or len(swim.track) < 2:
        return None
    place = swim.track.place / swim.radius_cm
    return thinned(swim.track.time_s, place), complex(*swim.goal.centre) / swim.radius_cm
