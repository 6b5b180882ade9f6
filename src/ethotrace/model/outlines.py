"""The shape of an animal in each frame of a video."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ethotrace.model.track import Array


@dataclass(frozen=True, eq=False)
class Outlines:
    """The body in consecutive video frames, in square pixels of the picture as displayed.

    All but the time is NaN in a frame where the animal was not observed.
    """

    time_s: Array  # (n,)
    centre: Array  # (n, 2), the silhouette's centroid
    points: Array  # (n, 40, 2), landmark 0 is the nose and 20 the tail base
    shading: Array  # (n, zones), how far zones inside the body differ from the floor, 1 being usual
    quality: Array  # (n,), 0 to 1: how much of the silhouette's edge and the outline agree

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, frames: slice | Array) -> Self:
        return type(self)(*(getattr(self, field.name)[frames] for field in fields(self)))

    @classmethod
    def join(cls, pieces: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(piece, f.name) for piece in pieces]) for f in fields(cls)))

    def between(self, start_s: float, end_s: float) -> Self:
        first, last = np.searchsorted(self.time_s, [start_s, end_s])
        return self[first:last]

    @property
    def seen(self) -> Array:
        return np.isfinite(self.centre[:, 0])
