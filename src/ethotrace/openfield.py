"""The open field, for one track in memory. This gives the numbers that `run` gives, and writes nothing."""

import pandas as pd

from ethotrace.api.tracks import as_series, cleaned
from ethotrace.assays.activity import measure
from ethotrace.assays.openfield.analysis import zone_visits
from ethotrace.assays.roaming import walked_path
from ethotrace.model import Arena, Track

__all__ = ["measures"]


def measures(track: Track, arena: Arena) -> pd.Series:
    """Measure how far an animal went, how long it kept still, and its time in the centre and in each zone.

    An immobile animal covers no distance, and nor does one in a gap of over 2 s. So the length is a little low.

    Parameters
    ----------
    track : Track
        In the units of the arena.
    arena : Arena
        Of any shape, with `width_cm`.

    Returns
    -------
    Series
        The columns of a study's `measures.csv` but for the motifs, with units in their names.
        `.attrs["notes"]` lists what was doubtful about the track.

    Examples
    --------
    >>> box = et.Arena(shape="rectangle", corners=[(0, 0), (40, 40)], width_cm=40)
    >>> walk = et.Track([0, 1, 2, 3], [(5, 20), (15, 20), (25, 20), (35, 20)])
    >>> et.openfield.measures(walk, box)[["path_length_cm", "zone_centre_s"]].round(1).tolist()
    [30.0, 2.0]
    """
    checked, arena = cleaned(track, arena)
    path = walked_path(checked.track, arena)
    return as_series(measure(path, zone_visits(path)), checked.doubts)
