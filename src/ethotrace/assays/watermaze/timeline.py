"""One swim's strategies, as spans of time that do not overlap."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ethotrace.assays.watermaze.swims import Swim
from ethotrace.model import Array

Bout = tuple[float, float, str]
"""Start and end in seconds, and the strategy."""


def bouts(swim: Swim, edges_s: Array, strategies: Array, names: Sequence[str]) -> list[Bout]:
    """Join neighbouring intervals of one strategy, and leave out long gaps and floating."""
    changes = np.flatnonzero(np.diff(np.r_[-2, strategies, -2]))
    swimming = (swim.seen - swim.floating).pairs()
    return [
        (max(float(edges_s[first]), start), min(float(edges_s[after]), end), names[strategies[first]])
        for first, after in pairwise(changes)
        for start, end in swimming
        if strategies[first] >= 0 and min(edges_s[after], end) - max(edges_s[first], start) > 1e-9
    ]
