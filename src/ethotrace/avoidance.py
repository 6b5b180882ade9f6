"""Place avoidance, for one track in memory. This writes nothing."""

import pandas as pd

from ethotrace.api.tracks import as_series, cleaned
from ethotrace.assays import zones
from ethotrace.assays.avoidance.analysis import measure, on_turning_disc
from ethotrace.assays.roaming import walked_path
from ethotrace.errors import InputError
from ethotrace.model import Arena, Track

__all__ = ["measures"]


def measures(track: Track, arena: Arena, *, rpm: float | None = None) -> pd.Series:
    """Measure how well an animal on a turning disc kept out of the sector.

    Entrances are counted from the path, and shocks are unknown. A study uses the tracker's own log for both, so its
    counts can differ.

    Parameters
    ----------
    track : Track
        In the room's frame, in the units of the arena.
    arena : Arena
        A circle with `width_cm` and a `sector`.
    rpm : float, optional
        Turns of the disc in a minute, from +x towards +y. By default it is estimated from when the animal rests.

    Returns
    -------
    Series
        The columns of a study's `measures.csv` but for the motifs, with units in their names.
        `.attrs["notes"]` lists what was doubtful about the track.

    Examples
    --------
    >>> disc = et.Arena(shape="circle", centre=(0, 0), radius=40, width_cm=80, sector={"angle_deg": 0, "width_deg": 60})
    >>> walk = et.Track([0, 1, 2, 3, 4], [(20, -30), (20, -15), (20, 0), (20, 15), (20, 30)])
    >>> float(et.avoidance.measures(walk, disc, rpm=1)["entrances"])
    1.0
    """
    if arena.shape != "circle" or arena.sector is None:
        raise InputError("Place avoidance needs an arena that is a circle with a `sector`.")
    checked, disc = cleaned(track, arena)
    path = on_turning_disc({"": walked_path(checked.track, disc)}, rpm)[""]
    return as_series(
        measure(path, arena.sector, {}) | zones.measure(path, zones.drawn_zones(path)), checked.doubts
    )
