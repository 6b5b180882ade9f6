"""Figures of measures by trial, with each animal shown."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ethotrace.assays.figures import by_group, group_legend
from ethotrace.assays.watermaze.measures import QUADRANTS
from ethotrace.model import Design
from ethotrace.plot.style import INK, Plot, group_colours, panels

CURVES = {"latency_s": "Latency (s)", "path_length_cm": "Path length (cm)", "speed_cm_s": "Speed (cm/s)"}


def learning_curves(table: pd.DataFrame, design: Design) -> Plot:
    remark = "A trial in which the platform was not found counts with the time searched. Probe trials are left out."
    return by_group("learning", "Learning curves", table[~table["probe"]], design, CURVES, remark)


def quadrants(table: pd.DataFrame, design: Design) -> Plot:
    return Plot(
        "probe-quadrants",
        "Probe trials",
        "Share of time in each quadrant. Dots are animals, each averaged over its probe trials; bars are means ± "
        "SEM. The dashed line is chance.",
        partial(_draw_quadrants, table[table["probe"]], design),
    )


def _draw_quadrants(probes: pd.DataFrame, design: Design) -> Figure:
    figure, ((axes,),) = panels(1, 1, 2.6)
    colours, groups = group_colours(design), dict(design.groups(probes))
    width = 0.8 / len(groups)
    for place, (name, group) in enumerate(groups.items()):
        animals = group.groupby("animal")[[f"{quadrant}_quadrant_share" for quadrant in QUADRANTS]].mean()
        x = np.arange(4) - 0.4 + width * (place + 0.5)
        axes.bar(
            x, animals.mean(), 0.9 * width, yerr=animals.sem(), color=colours[name], alpha=0.35, capsize=2
        )
        axes.plot(
            x + np.linspace(-0.3, 0.3, len(animals) + 2)[1:-1, None] * width,
            animals,
            "o",
            color=colours[name],
            ms=2.5,
        )
    axes.axhline(0.25, color=INK, linestyle="--", linewidth=0.8)
    axes.set_xticks(range(4), [quadrant.replace("_", " ") for quadrant in QUADRANTS])
    axes.set(xlabel="Quadrant", ylabel="Share of time")
    axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    group_legend(figure, probes, design)
    return figure
