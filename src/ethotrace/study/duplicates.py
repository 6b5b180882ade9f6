"""Recordings whose files differ, in their headers or their format, but hold the same samples."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations

import numpy as np

from ethotrace.model import Track

_ROUNDING = 0.002  # of a path's extent: what an export with fewer digits may change
_ROUNDING_S = 0.006  # times may be given in hundredths
_FEWEST = 10  # samples; shorter paths can agree by chance


def same_samples(tracks: Mapping[str, Track]) -> list[tuple[str, str]]:
    """Pairs of names, in which the second repeats the first. An animal that never moves repeats nothing."""
    by_length = defaultdict(list)
    for name, track in tracks.items():
        if len(seen := track.observed()) >= _FEWEST and (extent := float(np.ptp(seen.xy, axis=0).max())):
            by_length[len(seen)].append((name, seen, _ROUNDING * extent))
    first_of: dict[str, str] = {}
    for alike in by_length.values():
        for (name, a, slack), (other, b, _) in combinations(alike, 2):
            if (
                abs(a.xy[-1, 0] - b.xy[-1, 0]) <= slack  # which settles nearly every pair at once
                and np.abs(a.xy - b.xy).max() <= slack
                and np.ptp(a.time_s - b.time_s) <= 2 * _ROUNDING_S
            ):
                first_of.setdefault(other, name)
    return [(name, other) for other, name in first_of.items()]
