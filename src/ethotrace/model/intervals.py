"""Sets of time."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ethotrace.model.track import Array


@dataclass(frozen=True, eq=False)
class Intervals:
    """Spans of one recording, in order and apart from each other. Build them with `union`."""

    start_s: Array
    end_s: Array

    @classmethod
    def union(cls, spans: Iterable[tuple[float, float]] | Array) -> Self:
        """The time covered by any of the spans, which may overlap and come in any order."""
        table = np.array(spans if isinstance(spans, np.ndarray) else list(spans), dtype=float).reshape(-1, 2)
        if not len(table):
            return cls(table[:, 0], table[:, 1])
        start, end = table[np.argsort(table[:, 0])].T
        reach = np.maximum.accumulate(end)
        apart = start[1:] > reach[:-1] + 1e-9
        return cls(start[np.r_[True, apart]], reach[np.r_[apart, True]])

    @property
    def total_s(self) -> float:
        return float(np.sum(self.end_s - self.start_s))

    def spans(self) -> list[tuple[float, float]]:
        return list(zip(self.start_s.tolist(), self.end_s.tolist(), strict=True))

    def without(self, other: "Intervals") -> Self:
        edges = np.unique(np.r_[self.start_s, self.end_s, other.start_s, other.end_s])
        middles = (edges[1:] + edges[:-1]) / 2
        return self.union(np.c_[edges[:-1], edges[1:]][self.contains(middles) & ~other.contains(middles)])

    def contains(self, time_s: Array) -> Array:
        return np.searchsorted(self.start_s, time_s, "right") > np.searchsorted(self.end_s, time_s, "left")

    def covered_s(self, start_s: Array | float, end_s: Array | float) -> Array:
        """How much of each span from `start_s` to `end_s` lies in this set."""
        if not len(self.start_s):
            return np.zeros(np.shape(start_s))
        elapsed = np.cumsum(self.end_s - self.start_s)
        knots = np.c_[self.start_s, self.end_s].ravel()
        so_far = np.c_[np.r_[0, elapsed[:-1]], elapsed].ravel()
        return np.asarray(np.interp(end_s, knots, so_far) - np.interp(start_s, knots, so_far))
