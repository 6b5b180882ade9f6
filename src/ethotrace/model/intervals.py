"""Sets of time."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Self

import numpy as np

from ethotrace.model.track import Array

if TYPE_CHECKING:
    import pandas as pd

TOUCHING_S = 1e-9  # times this close differ only by rounding
_LARGEST = np.finfo(float).max


@dataclass(frozen=True, eq=False, repr=False)
class Intervals:
    """A set of time in one recording, as intervals that are in order and apart from each other.

    Build one with `Intervals.of`. `a | b` is the time in either, `a & b` the time in both, and `a - b` the time
    that is only in the first. An interval holds both of its ends.

    Parameters
    ----------
    start_s, end_s : array
        Seconds on the recording's own clock.

    Examples
    --------
    >>> seen = et.Intervals.of([(0, 10), (12, 20)])
    >>> seen & et.Intervals.of([(8, 15)])
    Intervals([(8, 10), (12, 15)]; 5 s)
    >>> seen.merge_close(2).drop_short(15).total_s
    20.0
    """

    start_s: Array
    end_s: Array

    @classmethod
    def of(cls, pairs: Iterable[tuple[float, float]] | Array = ()) -> Self:
        """The time covered by any of the (start, end) pairs, which may overlap and come in any order."""
        table = np.array(pairs if isinstance(pairs, np.ndarray) else list(pairs), dtype=float).reshape(-1, 2)
        if not (table[:, 0] <= table[:, 1]).all():
            raise ValueError("an interval cannot end before it starts")
        return cls(*table[table[:, 0].argsort()].T).merge_close(0)

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame") -> Self:
        """From a data frame with the columns `start_s` and `end_s`."""
        return cls.of(frame[["start_s", "end_s"]].to_numpy(float))

    def to_frame(self) -> "pd.DataFrame":
        """A data frame with the columns `start_s` and `end_s`."""
        import pandas as pd

        return pd.DataFrame({"start_s": self.start_s, "end_s": self.end_s})

    def pairs(self) -> list[tuple[float, float]]:
        """The start and the end of each interval."""
        return list(zip(self.start_s.tolist(), self.end_s.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.start_s)

    def __repr__(self) -> str:
        shown = [f"({start:g}, {end:g})" for start, end in zip(self.start_s[:6], self.end_s, strict=False)]
        more = [f"and {len(self) - len(shown):,} more"] * (len(self) > len(shown))
        return f"Intervals([{', '.join(shown + more)}]; {self.total_s:g} s)"

    @property
    def total_s(self) -> float:
        """The seconds in the set."""
        return float((self.end_s - self.start_s).sum())

    def __or__(self, other: "Intervals") -> Self:
        return self.of(np.concatenate([[self.start_s, self.end_s], [other.start_s, other.end_s]], axis=1).T)

    def __and__(self, other: "Intervals") -> Self:
        return self._part(other, inside=True)

    def __sub__(self, other: "Intervals") -> Self:
        return self._part(other, inside=False)

    def _part(self, other: "Intervals", *, inside: bool) -> Self:
        """Cut this set at each edge of the other, and keep the pieces that lie inside that, or else the rest."""
        edges = np.unique(np.concatenate([self.start_s, self.end_s, other.start_s, other.end_s]))
        halves = edges.clip(-_LARGEST, _LARGEST) / 2  # an interval may have no end
        middles = halves[1:] + halves[:-1]
        kept = self.contains(middles) & (other.contains(middles) == inside)
        return type(self)(edges[:-1][kept], edges[1:][kept]).merge_close(0)

    def merge_close(self, gap_s: float) -> Self:
        """Join the intervals that are no more than `gap_s` apart."""
        if len(self) < 2:
            return self
        reach, apart = np.maximum.accumulate(self.end_s), np.ones(len(self) + 1, bool)
        apart[1:-1] = self.start_s[1:] > reach[:-1] + gap_s + TOUCHING_S
        return type(self)(self.start_s[apart[:-1]], reach[apart[1:]])

    def drop_short(self, least_s: float) -> Self:
        """Keep the intervals that last `least_s` or more."""
        kept = self.end_s - self.start_s >= least_s - TOUCHING_S
        return type(self)(self.start_s[kept], self.end_s[kept])

    def shift(self, seconds: float) -> Self:
        """The same intervals, that much later."""
        return type(self)(self.start_s + seconds, self.end_s + seconds)

    def contains(self, time_s: Array | float) -> Array:
        """Whether each time lies in the set."""
        return np.asarray(
            self.start_s.searchsorted(time_s, "right") > self.end_s.searchsorted(time_s, "left")
        )

    def covered_s(self, start_s: Array | float, end_s: Array | float) -> Array:
        """How many seconds between each `start_s` and its `end_s` lie in the set."""
        if not len(self):
            return np.zeros(np.shape(start_s))
        elapsed = np.cumsum(self.end_s - self.start_s)
        knots = np.ravel([self.start_s, self.end_s], "F")
        so_far = np.append(0, elapsed.repeat(2)[:-1])
        return np.asarray(np.interp(end_s, knots, so_far) - np.interp(start_s, knots, so_far))


def runs_of(marked: Array) -> Array:
    """The first sample of each run of marked ones, and the one after its last."""
    return np.flatnonzero(np.diff(np.r_[False, marked, False])).reshape(-1, 2)


def time_bins(duration_s: float, bin_s: float) -> list[tuple[float, float]]:
    """The start and the end of each bin of a session. The last has no end, and so takes in a sliver that is left."""
    starts_s = np.arange(0, duration_s - bin_s / 100, bin_s).tolist() or [0.0]
    return list(pairwise([*starts_s, math.inf]))
