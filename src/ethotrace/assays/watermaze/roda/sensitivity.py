"""How the results depend on the form of smoothing, the length of the intervals and σ."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd

from ethotrace.assays.watermaze.roda.comparison import MEASURES, Layout, counts_of
from ethotrace.assays.watermaze.roda.intervals import timelines_of
from ethotrace.assays.watermaze.segments import Segments
from ethotrace.assays.watermaze.settings import RodaSettings
from ethotrace.assays.watermaze.swims import Swims
from ethotrace.assays.watermaze.timeline import Timelines
from ethotrace.model import Array

FACTORS = (0.5, 1, 2)  # times the study's own interval and σ


def sensitivity_table(
    swims: Swims,
    segments: Segments,
    classes: Array,
    weights: Mapping[str, Array],
    settings: RodaSettings,
    layout: Layout | None,
) -> pd.DataFrame:
    """A row for each smoothing, with Friedman's p for each measure if the design has a `layout`."""
    chosen = timelines_of(swims, segments, classes, weights[settings.smoothing], settings)
    rows = []
    for form, interval, sigma in product(weights, FACTORS, FACTORS):
        changes = {
            "smoothing": form,
            "interval_radii": interval * settings.interval_radii,
            "sigma_radii": sigma * settings.sigma_radii,
        }
        timelines = timelines_of(swims, segments, classes, weights[form], settings.model_copy(update=changes))
        row = changes | {"time_unchanged": time_unchanged(chosen, timelines)}
        if layout:
            p = layout.test(counts_of(timelines)).p
            row |= {f"p_{measure}": value for measure, value in zip(MEASURES, p, strict=True)}
        rows.append(row)
    return pd.DataFrame(rows)


def time_unchanged(before: Timelines, after: Timelines) -> float:
    """Of the time in intervals that have a strategy `before`, the share that has the same one `after`."""
    same_s = known_s = 0.0
    for name in before:
        edges_s = np.union1d(before[name][0], after[name][0])
        old, new = (
            strategies[np.searchsorted(own_s, edges_s[:-1], "right") - 1]
            for own_s, strategies in (before[name], after[name])
        )
        known_s += np.diff(edges_s) @ (old >= 0)
        same_s += np.diff(edges_s) @ ((old >= 0) & (old == new))
    return same_s / known_s if known_s else np.nan
