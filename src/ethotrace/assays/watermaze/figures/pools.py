"""Figures that show the pool from above."""

from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from ethotrace import plot
from ethotrace.assays import figures
from ethotrace.assays.figures import MOST_COLUMNS, MOST_ROWS, spread
from ethotrace.assays.watermaze.swims import Swims
from ethotrace.model import Design, Spans
from ethotrace.plot.style import (
    FAINT,
    ORIENTATION,
    Plot,
    class_colours,
    class_legend,
    from_above,
    panels,
    wrapped,
)

DENSEST = 4  # multiple of an even spread that a map tells apart


def paths(table: pd.DataFrame, design: Design, swims: Swims, timeline: Spans) -> Plot:
    return Plot(
        "paths",
        "Classified paths",
        "For each group, trials from first to last; each pool shows the path of median length in its trial. "
        f"A dot marks the start and a small circle the platform. Long gaps are dotted. {ORIENTATION}",
        partial(_draw_paths, table, design, swims, timeline),
    )


def occupancy(table: pd.DataFrame, design: Design, swims: Swims) -> Plot:
    """By day or, within one day, by trial. Probe trials have maps of their own."""
    stage = "Day " + table["day"] if table["day"].nunique() > 1 else "Trial " + table["tick"]
    stage = stage.mask(table["probe"], stage + " probe") if table["step"].nunique() > 1 else ""
    return figures.occupancy(table.assign(stage=stage), design, swims, most=DENSEST, to_goal=True)


def _examples(group: pd.DataFrame, swims: Swims, most: int) -> pd.DataFrame:
    """The median path of trials from first to last; with a single trial, paths from shortest to longest."""
    table = group.assign(length=[swims[name].length_cm for name in group["recording"]]).sort_values("length")
    if table["step"].nunique() > 1:
        table = pd.DataFrame([trial.iloc[(len(trial) - 1) // 2] for _, trial in table.groupby("step")])
    return table.iloc[spread(len(table), most)]


def _draw_paths(table: pd.DataFrame, design: Design, swims: Swims, timeline: Spans) -> Figure:
    groups = list(design.groups(table))[:MOST_ROWS]
    figure, grid = panels(len(groups), MOST_COLUMNS, 1.5 * len(groups) + 0.5)
    for axes in grid.flat:
        from_above(axes)
    for row, (name, group) in zip(grid, groups, strict=True):
        row[0].set_ylabel(wrapped(name))
        for axes, trial in zip(row, _examples(group, swims, MOST_COLUMNS).itertuples(), strict=False):
            plot.track(swims[trial.recording], spans=timeline.of(trial.recording), ax=axes)
            when = f"{trial.axis} {trial.tick}\n" if trial.axis else ""
            axes.set_title(
                when + (trial.recording if len(trial.recording) <= 18 else f"…{trial.recording[-17:]}"),
                fontsize=7,
            )
    class_legend(figure, class_colours(timeline.classes) | {"no answer": FAINT})
    return figure
