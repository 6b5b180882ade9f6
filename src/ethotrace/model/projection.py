"""A map from one view of a flat floor to another."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ethotrace.model.track import Array


@dataclass(frozen=True, eq=False)
class Projection:
    """A homography. By default it moves nothing."""

    matrix: Array = field(default_factory=lambda: np.eye(3))

    def __call__(self, xy: Array) -> Array:
        """Where points (..., 2) go."""
        moved = np.asarray(xy) @ self.matrix[:, :2].T + self.matrix[:, 2]
        return moved[..., :2] / moved[..., 2:]

    def then(self, other: "Projection") -> Self:
        return type(self)(other.matrix @ self.matrix)

    @property
    def inverse(self) -> Self:
        return type(self)(np.linalg.inv(self.matrix))

    @classmethod
    def rigid(cls, source: Array, target: Array) -> Self:
        """The shift, turn and change of scale that best take two or more points (n, 2) to their targets."""
        terms = np.c_[source @ [1, 1j], np.ones(len(source))]
        turn, shift = np.linalg.lstsq(terms, target @ [1, 1j])[0]
        return cls(
            np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])
        )

    @classmethod
    def tilted(cls, source: Array, target: Array) -> Self:
        """The same with a change of perspective, which takes four or more points."""
        import cv2  # slow to import

        matrix = cv2.findHomography(np.asarray(source, float), np.asarray(target, float))[0]
        return cls.rigid(source, target) if matrix is None else cls(matrix)
