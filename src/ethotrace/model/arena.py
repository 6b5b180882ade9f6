"""The geometry of the place where an animal was recorded."""

from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveFloat, model_validator

from ethotrace.model.track import Array, Track

Point = tuple[float, float]


class Strict(BaseModel):
    """Settings that cannot change, and in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Circle(Strict):
    centre: Point
    radius: PositiveFloat


class Arena(Strict):
    """An arena in the units of the files. `width_cm`, its real extent along x, sets the scale."""

    shape: Literal["circle", "rectangle", "polygon"]
    centre: Point | None = None
    radius: PositiveFloat | None = None
    corners: tuple[Point, ...] = ()  # two opposite corners of a rectangle, or every corner of a polygon
    width_cm: PositiveFloat | None = None
    goal: Circle | None = None
    old_goal: Circle | None = None  # where it was before a reversal

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.shape == "circle" and (self.centre is None or self.radius is None):
            raise ValueError("a circle needs `centre` and `radius`")
        if self.shape == "rectangle" and len(self.corners) != 2:
            raise ValueError("a rectangle needs two opposite `corners`, such as [[0, 0], [640, 480]]")
        if self.shape == "polygon" and len(self.corners) < 3:
            raise ValueError("a polygon needs at least three `corners`")
        if not np.ptp(self.boundary(), axis=0).all():
            raise ValueError("the `corners` enclose no area")
        return self

    def boundary(self) -> Array:
        """The wall as a polygon, (n, 2)."""
        if self.shape == "circle":
            angle = np.linspace(0, 2 * np.pi, 120, endpoint=False)
            return np.array(self.centre) + np.array(self.radius) * np.c_[np.cos(angle), np.sin(angle)]
        if self.shape == "rectangle":
            (left, top), (right, bottom) = self.corners
            return np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        return np.array(self.corners)

    @property
    def cm_per_unit(self) -> float:
        if self.width_cm is None:
            raise ValueError("the arena has no `width_cm`")
        return self.width_cm / float(np.ptp(self.boundary()[:, 0]))

    def to_cm(self, xy: Array) -> Array:
        """Points in centimetres from the middle of the arena."""
        wall = self.boundary()
        return (xy - (wall.min(axis=0) + wall.max(axis=0)) / 2) * self.cm_per_unit

    def beyond_wall(self, xy: Array) -> Array:
        """How far points (n, 2) lie outside the arena, negative if inside. A polygon counts as the box round it."""
        if self.shape == "circle":
            return np.hypot(*(xy - np.array(self.centre)).T) - np.array(self.radius)
        wall = self.boundary()
        return np.maximum(wall.min(axis=0) - xy, xy - wall.max(axis=0)).max(axis=1)

    def calibrate(self, track: Track) -> Track:
        return Track(track.time_s, self.to_cm(track.xy))
