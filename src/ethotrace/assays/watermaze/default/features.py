"""The features of spans of a swim. They are in pool radii, so units and the pool's size do not matter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ethotrace.model import ArenaPath, Array, Track
from ethotrace.paths.descriptors import CONTEXT, CONTEXT_POINTS, POINTS, describe
from ethotrace.paths.features import segment_features
from ethotrace.paths.resampling import places_along, thinned

VERSION = 1  # a model fits only the features that it was trained on
COUNT = 175  # of features
SHORTEST = 0.8  # pool radii: less path shows no strategy
_SOURCE_POOL_CM, _SOURCE_GOAL_CM = 100.0, 6.0  # RODA's features are measured as if in its own pool


@dataclass(frozen=True, eq=False)
class Windows:
    """Spans of path as complex places. Each row is one span."""

    by_distance: Array  # (n, POINTS)
    by_time: Array  # (n, POINTS), which gives more weight to where the animal lingered
    before: Array  # (n, CONTEXT_POINTS)
    after: Array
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
            np.full((len(spans), 1), goal),
        )

    @classmethod
    def join(cls, parts: Sequence["Windows"]) -> "Windows":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def varied(self, rng: np.random.Generator) -> "Windows":
        """The same strategies in other pools: half are swum backwards, and the goal is nearer or farther out."""
        power, scale = np.exp(rng.normal(0, 0.08, self.goal.shape)), rng.normal(1, 0.01, self.goal.shape)
        by_distance, by_time, before, after, goal = (
            scale * places * (np.abs(places) + 1e-9) ** (power - 1) for places in vars(self).values()
        )
        back = rng.random(self.goal.shape) < 0.5
        pairs = (by_distance, by_distance), (by_time, by_time), (before, after), (after, before)
        by_distance, by_time, before, after = (np.where(back, other[:, ::-1], own) for own, other in pairs)
        return Windows(by_distance, by_time, before, after, goal)

    def features(self) -> Array:
        timed, goals = (
            _SOURCE_POOL_CM * np.stack([z.real, z.imag], -1) for z in (self.by_time, self.goal[:, 0])
        )
        published = [
            segment_features(xy, _SOURCE_POOL_CM, goal, _SOURCE_GOAL_CM)
            for xy, goal in zip(timed, goals, strict=True)
        ]
        radius, from_goal = np.abs(self.by_distance), np.abs(self.by_distance - self.goal)
        return np.nan_to_num(
            np.column_stack(
                [
                    describe(self.by_distance, self.before, self.after, self.goal[:, 0]),
                    np.reshape(published, (-1, 8)),
                    *(
                        np.subtract(*np.quantile(values, [0.75, 0.25], axis=1))
                        for values in (radius, from_goal)
                    ),
                    np.ptp(radius, axis=1),
                    *np.quantile(np.abs(self.by_time), [0.1, 0.25, 0.75], axis=1),
                ]
            )
        ).astype(np.float32)


def course_of(swim: ArenaPath) -> tuple[Track, complex] | None:
    """The swim's thinned track and its goal, in pool radii, if it has both."""
    if swim.goal is None or len(swim.track) < 2:
        return None
    place = swim.track.place / swim.radius_cm
    return thinned(swim.track.time_s, place), complex(*swim.goal.centre) / swim.radius_cm
