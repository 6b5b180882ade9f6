"""An emetic episode and its measures, whichever method or person found it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ethotrace.model import Array, Intervals
from ethotrace.shape.landmarks import NOSE, TAIL

COLUMNS = ("start_s", "end_s", "retches", "rate_hz", "interval_ms", "amplitude", "confidence")


@dataclass(frozen=True, order=True)
class Episode:
    start_s: float
    end_s: float
    retches_s: tuple[float, ...]  # empty if a person saw the episode but its retches could not be measured
    amplitude: float  # the change in the body's length or width, whichever is larger, over its length
    confidence: float
    reviewed: bool = False  # a person scored it

    @property
    def interval_s(self) -> float:
        """The mean time between retches, without the pauses in a span that a person scored as one episode."""
        intervals = np.diff(self.retches_s)
        return float(intervals[intervals < 3 * np.median(intervals)].mean()) if len(intervals) else np.nan

    def within(self, spans: Intervals) -> bool:
        """Whether its middle is."""
        return bool(spans.contains(np.array((self.start_s + self.end_s) / 2)))

    def overlap_s(self, start_s: float, end_s: float) -> float:
        """Negative if they are apart."""
        return min(self.end_s, end_s) - max(self.start_s, start_s)


def episode_table(episodes: Sequence[Episode]) -> pd.DataFrame:
    rows = [
        (
            x.start_s,
            x.end_s,
            len(x.retches_s) or None,
            1 / x.interval_s,
            1000 * x.interval_s,
            x.amplitude,
            x.confidence,
        )
        for x in episodes
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS), dtype=float).astype({"retches": "Int64"})
    return table.round(
        {"start_s": 3, "end_s": 3, "rate_hz": 3, "interval_ms": 1, "amplitude": 4, "confidence": 3}
    )


def extents(points: Array) -> Array:
    """The length of outlines (n, 40), then their width at four places along the trunk."""
    return np.abs(points[:, [NOSE, 8, 10, 12, 14]] - points[:, [TAIL, -8, -10, -12, -14]])


def amplitude(time_s: Array, sizes: Array, retches_s: Array, period_s: float) -> float:
    """The largest swing of any of the `extents` with the retches, as a share of the body's length.

    A wave through the retches is fitted, since the frames seldom catch one at its height.
    """
    beats = np.r_[retches_s[0] - period_s, retches_s, retches_s[-1] + period_s]
    frames = slice(*np.searchsorted(time_s, [retches_s[0] - 0.7 * period_s, retches_s[-1] + 0.7 * period_s]))
    cycle = np.interp(time_s[frames], beats, np.arange(len(beats)))
    if len(cycle) < 3:
        return np.nan
    terms = np.c_[np.cos(2 * np.pi * cycle) / 2, np.ones_like(cycle), cycle]
    return float(np.abs(np.linalg.lstsq(terms, sizes[frames])[0][0]).max() / sizes[frames, 0].mean())


def peak_positions(signal: Array, peaks: Array) -> Array:
    """Local maxima placed between frames, by a parabola through each and its two neighbours."""
    before, at, after = (signal[peaks + offset] for offset in (-1, 0, 1))
    return peaks + (before - after) / np.minimum(2 * (before - 2 * at + after), -1e-12)
