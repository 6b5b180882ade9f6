"""The zones of any arena, for one track in memory. These write nothing."""

import pandas as pd

from ethotrace.api.tracks import as_series, cleaned
from ethotrace.assays.roaming import walked_path
from ethotrace.assays.zones import as_spans, drawn_zones, measure
from ethotrace.model import Arena, Spans, Track

__all__ = ["measures", "visits"]


def visits(track: Track, arena: Arena) -> Spans:
    """List each visit to each of the arena's zones.

    Wavering at the edge is no visit, and an animal that is not seen is taken to stay where it was. So the visits
    can add up to a little more or less than the time that `measures` gives.

    Parameters
    ----------
    track : Track
        In the units of the arena.
    arena : Arena
        With `width_cm` and `zones`. Each zone says whether it is entered `by` the centre, the nose or the body.

    Returns
    -------
    Spans
        Labelled by zone, in seconds on the track's own clock.

    Examples
    --------
    >>> nest = {"name": "nest", "shape": "circle", "centre": (20, 20), "radius": 5}
    >>> box = et.Arena(shape="rectangle", corners=[(0, 0), (40, 40)], width_cm=40, zones=[nest])
    >>> walk = et.Track([0, 1, 2, 3, 4], [(0, 20), (10, 20), (20, 20), (30, 20), (40, 20)])
    >>> et.zones.visits(walk, box).labelled("nest").intervals()
    Intervals([(1.5, 2.5)]; 1 s)
    """
    checked, arena = cleaned(track, arena)
    path = walked_path(checked.track, arena)
    found = drawn_zones(path)
    return Spans(as_spans("", found), {"": path.seen}, list(found))


def measures(track: Track, arena: Arena) -> pd.Series:
    """Measure the time in each of the arena's zones, its entries and its latency.

    Being in a zone at the start is no entry. If a zone was never reached, its latency is the track's duration,
    which is a lower bound.

    Parameters
    ----------
    track, arena
        As for `visits`.

    Returns
    -------
    Series
        For each zone: `zone_NAME_s`, `_share`, `_entries`, `_reached` and `_latency_s`.

    Examples
    --------
    >>> nest = {"name": "nest", "shape": "circle", "centre": (20, 20), "radius": 5}
    >>> box = et.Arena(shape="rectangle", corners=[(0, 0), (40, 40)], width_cm=40, zones=[nest])
    >>> walk = et.Track([0, 1, 2, 3, 4], [(0, 20), (10, 20), (20, 20), (30, 20), (40, 20)])
    >>> et.zones.measures(walk, box)[["zone_nest_s", "zone_nest_entries"]].round(2).tolist()
    [1.0, 1.0]
    """
    checked, arena = cleaned(track, arena)
    path = walked_path(checked.track, arena)
    return as_series(measure(path, drawn_zones(path)), checked.doubts)
