"""The share of each probe trial that was spent in each quadrant."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ethotrace.assays.figures import group_legend
from ethotrace.assays.watermaze.measures import QUADRANT_CHANCE, QUADRANTS
from ethotrace.model import Design
from ethotrace.plot.groups import spread_out
from ethotrace.plot.style import (
    COLUMN_IN,
    INK,
    WIDTH_IN,
    Plot,
    group_colours,
    group_markers,
    panels,
    words,
    wrapped,
)

OLD_GOAL = "old_goal_quadrant_share"
MOST_NARROW = 4  # groups in a chart that is one column wide


def chart(probes: pd.DataFrame, design: Design) -> Plot:
    caption = (
        "Each dot is an animal in one probe trial. Bars are means ± SEM. The dashed line is chance, 25%."
    )
    if _has_old_goal(probes):
        caption += (
            " The old goal's quadrant is centred on the platform's earlier place, so it overlaps the others."
        )
    return Plot(
        "probe-quadrants",
        "Time in each quadrant in the probe trials",
        caption,
        partial(_draw, probes, design),
    )


def _has_old_goal(probes: pd.DataFrame) -> bool:
    return OLD_GOAL in probes and bool(probes[OLD_GOAL].notna().any())


def _draw(probes: pd.DataFrame, design: Design) -> Figure:
    parts, narrow = dict(design.parts(probes)), probes["group"].nunique() <= MOST_NARROW
    columns = min(len(parts), 2 if narrow else 1)
    rows = -(-len(parts) // columns)
    width_in = COLUMN_IN if narrow and columns == 1 else WIDTH_IN
    figure, grid = panels(rows, columns, 0.6 + 2.1 * rows, width_in=width_in, used=len(parts), sharey=True)
    for axes, (part, probe) in zip(grid.flat, parts.items(), strict=False):
        _draw_probe(axes, probe, design)
        days = probe["day"].unique()
        day = f"day {days[0]}" if len(days) == 1 and days[0] and ", day " not in part else ""
        axes.set_title(", ".join(filter(None, [words(part), day])))
    for axes in grid[:, 0]:
        axes.set_ylabel("Time in the quadrant")
    group_legend(figure, probes, design)
    return figure


def _draw_probe(axes: Axes, probe: pd.DataFrame, design: Design) -> None:
    names = [*QUADRANTS, *["old_goal"] * _has_old_goal(probe)]
    places = np.array([0, 1, 2, 3, 4.3])[: len(names)]
    colours, markers, groups = group_colours(design), group_markers(design), dict(design.groups(probe))
    width = 0.8 / len(groups)
    for number, (name, group) in enumerate(groups.items()):
        animals = group.groupby("animal")[[f"{quadrant}_quadrant_share" for quadrant in names]].mean()
        x, colour = places - 0.4 + width * (number + 0.5), colours[name]
        axes.bar(x, animals.mean(), 0.9 * width, color=colour, alpha=0.3)
        axes.errorbar(x, animals.mean(), animals.sem(), fmt="none", color=INK, elinewidth=0.8, zorder=3)
        dots = x + spread_out(len(animals), 0.8 * width)[:, None]
        axes.scatter(dots, animals.to_numpy(), 7, colour, marker=markers[name], linewidths=0, clip_on=False)
    axes.axhline(QUADRANT_CHANCE, color=INK, linestyle="--", linewidth=0.7)
    axes.set_xticks(places, [wrapped(words(name), 8) for name in names])
    axes.set_xlabel("Quadrant")
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
