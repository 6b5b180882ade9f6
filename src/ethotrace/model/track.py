"""Where an animal was."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False, repr=False)
class Track:
    """An animal's positions in time, in the units of its file. A position that was not observed is NaN.

    Parameters
    ----------
    time_s : array of shape (n,)
        Seconds on the recording's own clock. They must rise.
    xy : array of shape (n, 2)
        The point that is followed, which is the body's centre unless another was chosen.
    points : mapping of str to array of shape (n, 2), optional
        Named points at the same times, such as `nose`, `tail_base` or the parts of a pose file.
    unit : str, optional
        `cm`, `mm`, `m` or `px`, if the file says.

    Examples
    --------
    >>> track = et.Track.from_frame(pd.DataFrame({"time_s": [0, 1], "x": 0, "y": [0, 3], "nose_x": 1, "nose_y": 2}))
    >>> track
    Track(2 samples from 0 to 1 s, 0 lost; points: nose)
    >>> track.following("nose").xy[0].tolist()
    [1.0, 2.0]
    """

    time_s: Array
    xy: Array
    points: Mapping[str, Array] = field(default_factory=dict)
    unit: str | None = None

    def __post_init__(self) -> None:
        vars(self).update(
            time_s=np.asarray(self.time_s, float),
            xy=np.asarray(self.xy, float),
            points={name: np.asarray(xy, float) for name, xy in self.points.items()},
        )
        for xy in (self.xy, *self.points.values()):
            if xy.shape != (len(self.time_s), 2):
                raise ValueError(f"{len(self.time_s)} times do not match positions of shape {xy.shape}")
        if not (self.time_s[1:] > self.time_s[:-1]).all():
            raise ValueError("a track's times must rise")

    def __getstate__(self) -> dict[str, Any]:
        """Without what is only remembered, which a worker can work out sooner than receive."""
        return {x.name: getattr(self, x.name) for x in fields(self)}

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, samples: slice | Array) -> "Track":
        points = {name: xy[samples] for name, xy in self.points.items()}
        return Track(self.time_s[samples], self.xy[samples], points, self.unit)

    def __repr__(self) -> str:
        span = f" from {self.time_s[0]:g} to {self.time_s[-1]:g} s" if len(self) else ""
        unit = f", in {self.unit}" if self.unit else ""
        points = f"; points: {', '.join(self.points)}" if self.points else ""
        return f"Track({len(self):,} samples{span}, {np.sum(~self.seen):,} lost{unit}{points})"

    @property
    def seen(self) -> Array:
        """Which samples have a position."""
        return np.isfinite(self.xy.sum(axis=1))

    def observed(self) -> "Track":
        """The track without its lost samples."""
        return self[self.seen]

    def following(self, point: str) -> "Track":
        """The same track, with one of its named points as `xy`."""
        if point not in self.points:
            raise KeyError(f"the track has no point {point!r}; it has: {', '.join(self.points) or 'none'}")
        return replace(self, xy=self.points[point])

    def transformed(self, move: Callable[[Array], Array], unit: str | None) -> "Track":
        """The track in another frame. `move` takes positions (n, 2) there, and is applied to every point."""
        return Track(self.time_s, move(self.xy), {name: move(xy) for name, xy in self.points.items()}, unit)

    @cached_property
    def place(self) -> Array:
        """The positions as complex numbers, x + iy."""
        return self.xy @ np.array([1, 1j])

    @cached_property
    def distance(self) -> Array:
        """The raw sum of the steps up to each sample. It is NaN from the first lost one on: see `observed`."""
        return np.r_[0.0, np.cumsum(np.hypot(*np.diff(self.xy, axis=0).T))][: len(self)]

    def distance_at(self, time_s: Array) -> Array:
        """The `distance` at other times."""
        return np.interp(time_s, self.time_s, self.distance)

    def time_at(self, distance: Array) -> Array:
        """When each `distance` was reached."""
        return np.interp(distance, self.distance, self.time_s)

    def to_frame(self) -> "pd.DataFrame":
        """A data frame with `time_s`, `x` and `y`, and then `NAME_x` and `NAME_y` for each named point."""
        import pandas as pd

        columns = {"time_s": self.time_s}
        for prefix, xy in {"": self.xy, **{f"{name}_": xy for name, xy in self.points.items()}}.items():
            columns[f"{prefix}x"], columns[f"{prefix}y"] = xy.T
        return pd.DataFrame(columns)

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame", unit: str | None = None) -> "Track":
        """From a data frame like that of `to_frame`."""

        def numbers(*columns: str) -> Array:
            return frame[list(columns)].to_numpy(float, na_value=np.nan)

        names = [x[:-2] for x in map(str, frame) if x.endswith("_x") and f"{x[:-2]}_y" in frame]
        points = {name: numbers(f"{name}_x", f"{name}_y") for name in names}
        return cls(numbers("time_s")[:, 0], numbers("x", "y"), points, unit)
