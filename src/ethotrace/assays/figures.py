"""The figures that any assay's report can have: measures by group, and where the animals were."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace import plot
from ethotrace.model import ArenaPath, Array, Design
from ethotrace.plot.groups import draw_groups
from ethotrace.plot.style import ORIENTATION, Plot, group_colours, legend, panels, wrapped

MOST_ROWS, MOST_COLUMNS = 8, 6  # of a figure with a panel for each group and occasion
BY_GROUP = (
    "Faint dots are animals, and lines join an animal's own. Thick marks are each group's mean ± SEM, with its "
    "number of animals in the legend."
)


def by_group(
    name: str, title: str, table: pd.DataFrame, design: Design, measures: Mapping[str, str], remark: str = ""
) -> Plot:
    """`table` has each row's place in the design, and the `measures`, whose values are their axis titles."""
    return Plot(name, title, f"{BY_GROUP} {remark}".strip(), partial(_draw_measures, table, design, measures))


def _draw_measures(table: pd.DataFrame, design: Design, measures: Mapping[str, str]) -> Figure:
    columns = min(len(measures), 3 if len(measures) in (3, 5, 6, 9) else 4)
    rows = -(-len(measures) // columns)
    figure, grid = panels(rows, columns, 0.7 + 2 * rows)
    for axes in grid.flat[len(measures) :]:
        axes.set_visible(False)
    for axes, (measure, title) in zip(grid.flat, measures.items(), strict=False):
        draw_groups(axes, table, measure, design)
        axes.set_ylabel(title)
    group_legend(figure, table, design)
    return figure


def group_legend(figure: Figure, table: pd.DataFrame, design: Design) -> None:
    colours = group_colours(design)
    legend(
        figure,
        {f"{name} (n = {own['animal'].nunique()})": colours[name] for name, own in design.groups(table)},
    )


def occupancy(
    table: pd.DataFrame, design: Design, paths: Mapping[str, ArenaPath], *, most: float, to_goal: bool = False
) -> Plot:
    """A map for each group and `stage` of the table, which by default is each occasion."""
    if "stage" not in table:
        table = table.assign(
            stage=(table["axis"] + " " + table["tick"]) if table["step"].nunique() > 1 else ""
        )
    how = (
        "Each is turned so that its goal, the circle, lies to the right of the centre."
        if to_goal
        else f"The arena and its dashed zones are those of each panel's first recording. {ORIENTATION}"
    )
    caption = f"Time in each place, as a multiple of an even spread. Every recording weighs the same. {how}"
    draw = partial(_draw_occupancy, table.sort_values("step"), design, paths, most, to_goal)
    return Plot("occupancy", "Where the animals were", caption, draw)


def _draw_occupancy(
    table: pd.DataFrame, design: Design, paths: Mapping[str, ArenaPath], most: float, to_goal: bool
) -> Figure:
    stages, groups = table["stage"].unique(), list(design.groups(table))[:MOST_ROWS]
    stages = stages[spread(len(stages), MOST_COLUMNS)]
    figure, grid = panels(len(groups), len(stages), min(2.2, 6.2 / len(stages)) * len(groups) + 0.3)
    for (row, column), axes in np.ndenumerate(grid):
        name, rows = groups[row]
        if own := [paths[x] for x in rows.loc[rows["stage"] == stages[column], "recording"]]:
            image = plot.occupancy(own, ax=axes, most=most, to_goal=to_goal).images[-1]
        axes.set(xticks=[], yticks=[], frame_on=False)
        axes.set(title="" if row else stages[column], ylabel="" if column else wrapped(name, 16))
    figure.colorbar(
        image, ax=grid, panchor=False, shrink=0.7, extend="max", label="Time, over an even spread"
    )
    return figure


def spread(count: int, most: int) -> Array:
    """The numbers of up to `most` of so many things, evenly from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
