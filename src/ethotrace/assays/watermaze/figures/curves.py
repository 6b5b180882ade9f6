"""Figures of measures by trial, with each animal shown."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ethotrace.assays.layout import legend, name_trials
from ethotrace.assays.watermaze.measures import QUADRANTS
from ethotrace.plot.style import INK, Plot, group_colours, panels

CURVES = {"latency_s": "Latency (s)", "path_length_cm": "Path length (cm)", "speed_cm_s": "Speed (cm/s)"}


def learning_curves(table: pd.DataFrame) -> Plot:
    return Plot(
        "learning",
        "Learning curves",
        "Thin lines are animals; thick ones are each group's mean ± SEM, with its number of animals in the legend. "
        "A trial in which the platform was not found counts with the time searched. Probe trials are left out.",
        partial(_draw_learning, table),
    )


def quadrants(table: pd.DataFrame) -> Plot:
    return Plot(
        "probe-quadrants",
        "Probe trials",
        "Share of time in each quadrant. Dots are animals, each averaged over its probe trials; bars are means ± "
        "SEM. The dashed line is chance.",
        partial(_draw_quadrants, table),
    )


def _with_counts(table: pd.DataFrame, colours: Mapping[str, str]) -> dict[str, str]:
    animals = table.groupby("group")["animal"].nunique()
    return {
        f"{group} (n = {animals[group]})": colour for group, colour in colours.items() if group in animals
    }


def _draw_learning(table: pd.DataFrame) -> Figure:
    figure, (row,) = panels(1, len(CURVES), 2.7)
    colours, table = group_colours(table["group"]), table[~table["probe"]]
    for axes, (measure, title) in zip(row, CURVES.items(), strict=True):
        for name, group in table.groupby("group"):
            animals = group.groupby(["animal", "step"])[measure].mean().unstack()
            steps = animals.columns.to_numpy() + 0.3 * (
                (list(colours).index(name) + 0.5) / len(colours) - 0.5
            )
            faint: dict[str, Any] = {
                "color": colours[name],
                "alpha": float(np.clip(3 / len(animals), 0.03, 0.35)),
                "zorder": 1,
            }
            axes.add_collection(
                LineCollection([np.c_[steps, own] for own in animals.to_numpy()], linewidths=0.5, **faint)
            )
            axes.scatter(np.tile(steps, len(animals)), animals.to_numpy().ravel(), 3, linewidths=0, **faint)
            axes.errorbar(
                steps, animals.mean(), animals.sem(), fmt="o-", color=colours[name], ms=3, elinewidth=1
            )
        axes.set(ylabel=title, ylim=(0, None))
        name_trials(axes, table, 6)
    legend(figure, _with_counts(table, colours))
    return figure


def _draw_quadrants(table: pd.DataFrame) -> Figure:
    figure, ((axes,),) = panels(1, 1, 2.6)
    colours, probes = group_colours(table["group"]), table[table["probe"]]
    width = 0.8 / len(colours)
    for name, group in probes.groupby("group"):
        animals = group.groupby("animal")[[f"{quadrant}_quadrant_share" for quadrant in QUADRANTS]].mean()
        x = np.arange(4) - 0.4 + width * (list(colours).index(name) + 0.5)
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
    legend(figure, _with_counts(probes, colours))
    return figure
