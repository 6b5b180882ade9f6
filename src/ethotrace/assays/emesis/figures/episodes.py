"""Figures of what the episodes were like."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ethotrace.assays.figures import by_group
from ethotrace.model import Design
from ethotrace.model.names import plural
from ethotrace.plot.style import Plot, group_colours, legend, panels

_AXES = {
    "duration_s": "Duration (s)",
    "retches": "Retches per episode",
    "interval_ms": "Retch interval (ms)",
    "rate_hz": "Rate (Hz)",
    "amplitude": "Amplitude (body lengths)",
}


def retches(episodes: pd.DataFrame, design: Design) -> Plot:
    colours = {name: group_colours(design)[name] for name, _ in design.groups(episodes)}
    return Plot(
        "retches",
        "Retches in each episode",
        "Against the episode's duration, and their distribution with the groups stacked: "
        f"{plural(len(episodes), 'episode')} of {plural(episodes['animal'].nunique(), 'animal')}.",
        partial(_retches, episodes, colours),
    )


def means(episodes: pd.DataFrame, design: Design) -> Plot:
    """By phase if both have episodes, and otherwise by group alone."""
    table, title = episodes[["group", "animal", *_AXES]].assign(step=0), "The episodes of each group"
    if {"acute", "delayed"} <= set(phase := episodes["phase"]):
        table = table.assign(step=(phase == "delayed").astype(int), tick=phase, axis="Phase")
        table, title = table[phase != "unknown"], "Episodes in the acute and the delayed phase"
    remark = "A dot is the mean of an animal's episodes, so animals with none are left out."
    return by_group("phases", title, table, design, _AXES, remark)


def _retches(episodes: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    figure, ((scatter, histogram),) = panels(1, 2, 2.5)
    counts = [episodes.loc[episodes["group"] == group, "retches"].astype(int) for group in colours]
    scatter.scatter(
        episodes["duration_s"],
        episodes["retches"],
        12,
        episodes["group"].map(colours).tolist(),
        alpha=0.7,
        linewidths=0,
    )
    scatter.set(xlabel=_AXES["duration_s"], ylabel="Retches", xlim=0, ylim=0)
    bins = np.arange(0.5, episodes["retches"].max() + 1)
    histogram.hist(counts, bins, stacked=True, color=list(colours.values()), rwidth=0.85)
    histogram.set(xlabel="Retches", ylabel="Episodes")
    for axis in (scatter.yaxis, histogram.xaxis, histogram.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    legend(figure, colours)
    return figure
