"""Figures of which strategies were used, and when."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ethotrace.assays.maps import MOST_GROUPS
from ethotrace.assays.watermaze.strategy_measures import class_indicators
from ethotrace.assays.watermaze.whole_trial import CLASSES
from ethotrace.model import Design, Spans
from ethotrace.model.levels import in_natural_order
from ethotrace.plot.occasions import along_time, name_occasions
from ethotrace.plot.style import (
    COLUMN_IN,
    FAINT,
    INK,
    WIDTH_IN,
    Plot,
    class_colours,
    class_legend,
    panels,
    words,
    wrapped,
)
from ethotrace.plot.timelines import draw_bars
from ethotrace.scoring import time_shares

# In the order of the classes. The spatial ones darken as they get more precise.
TRIAL_COLOURS = (
    "#BBBBBB",
    "#332288",
    "#88CCEE",
    "#CC6677",
    "#DDCC77",
    "#EE7733",
    "#C7E9C0",
    "#74C476",
    "#238B45",
    "#00441B",
)
MOST_NAMED = 70  # animals
MOST_BARS = 20  # of a panel that shares its row


def use(table: pd.DataFrame, design: Design, strategies: Spans, *, by_trial: bool) -> Plot:
    table, colours = along_time(table, by_trial=by_trial), class_colours(strategies.classes)
    shares = time_shares(strategies).reindex(table["recording"]).set_axis(table.index)
    return Plot(
        "strategy-use",
        "Strategy use",
        "Each strategy's share of a trial's classified time, averaged over each animal's trials in the bar and then "
        f"over the animals.{_probes(table)}",
        partial(_draw_shares, table, design, shares, colours, "Share of\nclassified time"),
    )


def trial_classes(table: pd.DataFrame, design: Design, *, by_trial: bool) -> Plot:
    table = along_time(table, by_trial=by_trial)
    shares = class_indicators(table)
    colours = {name: x for name, x in zip(CLASSES, TRIAL_COLOURS, strict=True) if shares[name].any()}
    return Plot(
        "trial-strategies",
        "The strategy of whole trials",
        "The share of each animal's trials in each class, averaged over the animals. The spatial classes are green."
        + _probes(table),
        partial(_draw_shares, table, design, shares, colours, "Share of trials"),
    )


def _probes(table: pd.DataFrame) -> str:
    return " Each probe trial has a bar of its own." * bool(table["probe"].any())


def timeline(table: pd.DataFrame, design: Design, strategies: Spans) -> Plot:
    return Plot(
        "timeline",
        "Every trial",
        f"Each row is an animal and each column a trial, {table['duration_s'].max():.0f} s wide. A bar ends when its "
        "trial does. Grey is time with no strategy: floating, a long gap, or no answer.",
        partial(_draw_timeline, along_time(table, by_trial=True), design, strategies),
    )


def transitions(table: pd.DataFrame, design: Design, changes: pd.DataFrame, names: Sequence[str]) -> Plot:
    return Plot(
        "transitions",
        "Changes of strategy",
        "Of all a group's changes away from the row's strategy, the percentage that led to the column's. Their "
        "number is on the right. All trials are taken together.",
        partial(_draw_transitions, changes.merge(table[["recording", "group"]]), design, names),
    )


def _draw_shares(
    table: pd.DataFrame, design: Design, shares: pd.DataFrame, colours: Mapping[str, str], axis: str
) -> Figure:
    groups = list(design.groups(table))
    columns = min(len(groups), 2 if len(groups) == 4 or table["phase"].nunique() > 2 else 3)
    if table["x"].nunique() > MOST_BARS and len(groups) <= 4:
        columns = 1
    rows = -(-len(groups) // columns)
    figure, grid = panels(
        rows, columns, min(2.4, 1.4 + 1.6 / rows) * rows + 0.5, used=len(groups), sharey=True
    )
    for axes, (name, group) in zip(grid.flat, groups, strict=False):
        animals = shares.loc[group.index].groupby([group["x"], group["animal"]]).mean()
        mean = animals.groupby("x").mean().fillna(0)
        below = mean.cumsum(axis=1) - mean
        for label, colour in colours.items():
            corners = [
                [(x - 0.4, low), (x + 0.4, low), (x + 0.4, low + share), (x - 0.4, low + share)]
                for x, low, share in zip(mean.index, below[label], mean[label], strict=True)
            ]
            axes.add_collection(PolyCollection(corners, facecolors=colour, linewidths=0))
        axes.set(title=wrapped(f"{name} (n = {group['animal'].nunique()})", 90 // columns), ylim=(0, 1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        name_occasions(axes, table)
    for axes in grid[:, 0]:
        axes.set_ylabel(axis)
    class_legend(figure, colours)
    return figure


def _draw_timeline(table: pd.DataFrame, design: Design, strategies: Spans) -> Figure:
    colours = class_colours(strategies.classes)
    table = table.assign(
        level=table["group"].map(design.shown_levels.index),
        rank=table["animal"].map(in_natural_order(set(table["animal"])).index),
        repeat=table.groupby(["group", "animal", "step"]).cumcount(),
    )
    table["row"] = table.groupby(["level", "rank", "repeat"]).ngroup() + table.groupby("level").ngroup()
    figure, ((axes,),) = panels(1, 1, 1.3 + 0.11 * min(table["row"].max() + 3, MOST_NAMED))
    scale = 0.94 / table["duration_s"].max()
    whole = table.assign(
        start_s=table["first_s"], end_s=table["first_s"] + table["duration_s"], label=""
    ).dropna(subset="end_s")
    bars = pd.concat([whole, strategies.to_frame("label").merge(table)])
    left, right = (bars["x"] - 0.47 + (bars[edge] - bars["first_s"]) * scale for edge in ("start_s", "end_s"))
    draw_bars(axes, left, right, bars["row"], [colours.get(label, FAINT) for label in bars["label"]])
    rows = table.drop_duplicates("row")
    named = rows if len(rows) <= MOST_NAMED else rows[:0]
    axes.set_yticks(named["row"], named["animal"], fontsize=6)
    axes.set_ylabel("Animal")
    for group, own in design.groups(rows):
        middle = own["row"].mean()
        axes.text(
            1.005, middle, wrapped(group, 20), size=7, va="center", transform=axes.get_yaxis_transform()
        )
    for first in rows.groupby("level")["row"].min().iloc[1:]:
        axes.axhline(first - 1, color=INK, linewidth=0.5)
    axes.set_ylim(table["row"].max() + 0.8, -0.8)
    name_occasions(axes, table)
    class_legend(figure, colours)
    return figure


def _draw_transitions(changes: pd.DataFrame, design: Design, names: Sequence[str]) -> Figure:
    used = [name for name in names if name in {*changes["from"], *changes["to"]}]
    groups, spaced_names = list(design.groups(changes))[:MOST_GROUPS], [words(name) for name in used]
    columns = min(len(groups), 2 if len(groups) == 4 else 3)
    rows = -(-len(groups) // columns)
    figure, grid = panels(
        rows,
        columns,
        1.1 + (0.3 + 4 / max(2, columns)) * rows,
        width_in=WIDTH_IN if columns > 1 else COLUMN_IN,
        used=len(groups),
    )
    for number, (axes, (group, own)) in enumerate(zip(grid.flat, groups, strict=False)):
        counts = own.pivot_table("count", "from", "to", "sum").reindex(index=used, columns=used).fillna(0)
        shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy()
        axes.imshow(shares, "Blues", vmin=0, vmax=1, aspect="auto")
        for row, column in np.argwhere(shares):
            share = shares[row, column]
            shade = "white" if share > 0.55 else INK
            text = f"{100 * share:.0f}"
            axes.text(column, row, text, ha="center", va="center", color=shade, size=6, in_layout=False)
        for row, total in enumerate(counts.sum(axis=1)):
            axes.text(len(used) - 0.3, row, f"{total:.0f}", va="center", size=6)
        axes.set(title=wrapped(group, 80 // columns), xticks=[], yticks=[])
        if number % columns == 0:
            axes.set_yticks(range(len(used)), spaced_names)
            axes.set_ylabel("From")
        if number + columns >= len(groups):
            axes.set_xticks(range(len(used)), spaced_names, rotation=45, ha="right", rotation_mode="anchor")
            axes.set_xlabel("To")
    return figure
