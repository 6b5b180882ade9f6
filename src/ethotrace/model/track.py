"""Where an animal was, and what shape it had."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Track:
    """Positions in time. A sample in which the animal was not observed is NaN."""

    time_s: Array  # (n,), rising
    xy: Array  # (n, 2)

    def __post_init__(self) -> None:
        if self.xy.shape != (len(self.time_s), 2):
            raise ValueError(f"{len(self.time_s)} times do not match positions of shape {self.xy.shape}")
        if not np.all(np.diff(self.time_s) > 0):
            raise ValueError("a track's times must rise")

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, samples: slice | Array) -> "Track":
        return Track(self.time_s[samples], self.xy[samples])

    def observed(self) -> "Track":
        """The track without its lost samples."""
        return self[np.isfinite(self.xy.sum(axis=1))]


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
