"""Figures that show the pool from above."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace import plot
from ethotrace.assays import maps
from ethotrace.assays.maps import MOST_COLUMNS, MOST_GROUPS
from ethotrace.assays.watermaze.swims import Swims
from ethotrace.model import Design, Spans
from ethotrace.plot.occasions import occasion_name
from ethotrace.plot.style import (
    FAINT,
    ORIENTATION,
    Plot,
    class_colours,
    class_legend,
    from_above,
    panels,
    words,
    wrapped,
)

DENSEST = 4  # multiple of an even spread that a map tells apart


def paths(table: pd.DataFrame, design: Design, swims: Swims, timeline: Spans) -> Plot:
    return Plot(
        "paths",
        "Classified paths",
        "For each group, trials from first to last; each pool shows the path of median length in its trial. "
        "A dot marks the start and a small circle the platform. A dashed circle is where it used to be. Long gaps "
        f"are dotted. {ORIENTATION}",
        partial(_draw_paths, table, design, swims, timeline),
    )


def training_maps(training: pd.DataFrame, design: Design, swims: Swims) -> Plot:
    drawn = maps.occupancy(training, design, swims, most=DENSEST, to_goal=True)
    return replace(drawn, title="Where the animals were in training")


def probe_maps(probes: pd.DataFrame, design: Design, swims: Swims) -> Plot:
    drawn = maps.occupancy(probes, design, swims, most=DENSEST, to_goal=True)
    return replace(drawn, name="probe-occupancy", title="Where the animals were in each probe trial")


def _examples(group: pd.DataFrame, swims: Swims, most: int) -> pd.DataFrame:
    """The median path of trials from first to last; with a single trial, paths from shortest to longest."""
    table = group.assign(length=[swims[name].length_cm for name in group["recording"]]).sort_values("length")
    if table["step"].nunique() > 1:
        table = pd.DataFrame([trial.iloc[(len(trial) - 1) // 2] for _, trial in table.groupby("step")])
    return table.iloc[np.linspace(0, len(table) - 1, min(len(table), most)).round().astype(int)]


def _draw_paths(table: pd.DataFrame, design: Design, swims: Swims, timeline: Spans) -> Figure:
    groups = list(design.groups(table))[:MOST_GROUPS]
    abreast = 1 if len(groups) <= MOST_GROUPS // 2 else 2
    rows = -(-len(groups) // abreast)
    steps = table["step"].nunique()
    columns = MOST_COLUMNS if steps == 1 else min(MOST_COLUMNS, max(4, steps) * abreast)
    titles_in = 0.3 + 0.12 * (table["phase"].nunique() > 1)
    figure, grid = panels(rows, columns, (6.8 / columns + titles_in) * rows + 0.6)
    for axes in grid.flat:
        from_above(axes)
        axes.set_anchor("NW")  # so that the layout leaves room for the titles
    for row, (name, group) in zip(grid.reshape(rows * abreast, -1), groups, strict=False):
        row[0].set_ylabel(wrapped(name, 18))
        for axes, (_, trial) in zip(row, _examples(group, swims, len(row)).iterrows(), strict=False):
            plot.track(swims[trial.recording], spans=timeline.of(trial.recording), ax=axes)
            lines = [words(trial.phase), occasion_name(trial), trial.recording]
            axes.set_title("\n".join(x if len(x) <= 18 else f"…{x[-17:]}" for x in lines if x), fontsize=6.5)
    class_legend(figure, class_colours(timeline.classes) | {"no answer": FAINT})
    return figure
