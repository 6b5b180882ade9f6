"""An open field's measures, tables and figures."""

import numpy as np
import pandas as pd
import shapely

from ethotrace.assays import activity, zones
from ethotrace.assays.base import Compared, Findings, totals_in
from ethotrace.assays.experiment import Experiment
from ethotrace.assays.motifs.analysis import with_motifs
from ethotrace.assays.motifs.detectors import SegmentDetector
from ethotrace.assays.motifs.settings import RoamingSettings
from ethotrace.model import Arena, ArenaPath, Design
from ethotrace.paths.visits import Presence, presence

CONVEX = 0.9  # of its hull, that a field fills. A maze fills far less
LONGEST = 3.0  # times its breadth. A longer arena is a corridor
_RATES = {"zone_centre_share": "Time in the centre"}
_TOTALS = {"zone_centre_s": "In the centre (s)", "zone_centre_entries": "Entries to the centre"}


def has_centre(arena: Arena) -> bool:
    """Whether it is an open floor, on which being far from the wall means something."""
    floor = shapely.make_valid(shapely.Polygon(arena.boundary()), method="structure")
    sides = np.hypot(*np.diff(shapely.get_coordinates(shapely.oriented_envelope(floor)), axis=0).T)
    return bool(floor.area >= CONVEX * floor.convex_hull.area and sides.max() <= LONGEST * sides.min())


def zone_visits(path: ArenaPath) -> dict[str, Presence]:
    """The arena's own zones; and unless it has one so named, a centre that starts halfway to the deepest point."""
    arena, wall = path.arena, path.arena.boundary()
    if not has_centre(arena):
        return zones.drawn_zones(path)
    grid = np.stack(np.meshgrid(*np.linspace(wall.min(axis=0), wall.max(axis=0), 101).T), axis=-1)
    deepest = -arena.beyond(grid.reshape(-1, 2)).min()
    centre = presence(path, lambda xy: (arena.beyond(arena.from_cm(xy)) + deepest / 2) * arena.cm_per_unit)
    return {"centre": centre} | zones.drawn_zones(path)


def compared(measures: pd.DataFrame, design: Design) -> Compared:
    return Compared(measures, activity.MEASURES, totals_in(measures))


def analyse(experiment: Experiment[RoamingSettings], detector: SegmentDetector) -> Findings:
    visits = {name: zone_visits(path) for name, path in experiment.paths.items()}
    return with_motifs(activity.findings_of(experiment, visits, _RATES, _TOTALS), experiment, detector)
