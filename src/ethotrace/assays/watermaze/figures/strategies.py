"""Figures of which strategies were used, and when."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ethotrace.model import Design, Spans
from ethotrace.plot.groups import name_occasions
from ethotrace.plot.style import FAINT, INK, Plot, class_colours, class_legend, panels, wrapped
from ethotrace.plot.timelines import draw_bars
from ethotrace.scoring import time_shares

MOST_NAMED = 70  # animals


def use(table: pd.DataFrame, design: Design, strategies: Spans) -> Plot:
    return Plot(
        "strategy-use",
        "Strategy use",
        "Each strategy's share of a trial's classified time, averaged over the animals of each group.",
        partial(_draw_use, table, design, strategies),
    )


def timeline(table: pd.DataFrame, design: Design, strategies: Spans) -> Plot:
    return Plot(
        "timeline",
        "Every trial",
        f"Each row is an animal and each column a trial, {table['duration_s'].max():.0f} s wide. A bar ends when its "
        "trial does. Grey is time with no strategy: floating, a long gap, or no answer.",
        partial(_draw_timeline, table, design, strategies),
    )


def transitions(table: pd.DataFrame, design: Design, changes: pd.DataFrame, names: Sequence[str]) -> Plot:
    return Plot(
        "transitions",
        "Changes of strategy",
        "Of all a group's changes away from the row's strategy, the percentage that led to the column's. Their "
        "number is in brackets.",
        partial(_draw_transitions, changes.merge(table[["recording", "group"]]), design, names),
    )


def _draw_use(table: pd.DataFrame, design: Design, strategies: Spans) -> Figure:
    shares = time_shares(strategies).reindex(table["recording"]).set_axis(table.index)
    colours, groups = class_colours(strategies.classes), list(design.groups(table))
    columns = min(3, len(groups))
    rows = -(-len(groups) // columns)
    figure, grid = panels(rows, columns, 2.3 * rows + 0.5, sharey=True)
    for axes, (name, group) in zip(grid.flat, groups, strict=False):
        animals = shares.loc[group.index].groupby([group["step"], group["animal"]]).mean()
        mean = animals.groupby("step").mean().fillna(0)
        below = mean.cumsum(axis=1) - mean
        for label in colours:
            axes.bar(mean.index, mean[label], bottom=below[label], color=colours[label])
        axes.set(title=wrapped(name, 80 // columns), ylim=(0, 1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        name_occasions(axes, table, 24 // columns)
    for axes in grid.flat[len(groups) :]:
        axes.set_visible(False)
    for axes in grid[:, 0]:
        axes.set_ylabel("Share of classified time")
    class_legend(figure, colours)
    return figure


def _draw_timeline(table: pd.DataFrame, design: Design, strategies: Spans) -> Figure:
    colours = class_colours(strategies.classes)
    table = table.assign(
        level=table["group"].map(design.shown_levels.index),
        repeat=table.groupby(["group", "animal", "step"]).cumcount(),
    )
    table["row"] = table.groupby(["level", "animal", "repeat"]).ngroup() + table.groupby("level").ngroup()
    figure, ((axes,),) = panels(1, 1, 1.1 + 0.115 * min(table["row"].max() + 3, MOST_NAMED))
    scale = 0.94 / table["duration_s"].max()
    whole = table.assign(
        start_s=table["first_s"], end_s=table["first_s"] + table["duration_s"], label=""
    ).dropna(subset="end_s")
    bars = pd.concat([whole, strategies.to_frame("label").merge(table)])
    left, right = (
        bars["step"] - 0.47 + (bars[edge] - bars["first_s"]) * scale for edge in ("start_s", "end_s")
    )
    draw_bars(axes, left, right, bars["row"], [colours.get(label, FAINT) for label in bars["label"]])
    rows = table.drop_duplicates("row")
    named = rows if len(rows) <= MOST_NAMED else rows[:0]
    axes.set_yticks(named["row"], named["animal"], fontsize=5.5)
    for group, own in design.groups(rows):
        middle = own["row"].mean()
        axes.text(
            1.005, middle, wrapped(group, 20), size=7, va="center", transform=axes.get_yaxis_transform()
        )
    for first in rows.groupby("level")["row"].min().iloc[1:]:
        axes.axhline(first - 1, color=INK, linewidth=0.5)
    axes.set_ylim(table["row"].max() + 0.8, -0.8)
    name_occasions(axes, table, 24)
    class_legend(figure, colours)
    return figure


def _draw_transitions(changes: pd.DataFrame, design: Design, names: Sequence[str]) -> Figure:
    used = [name for name in names if name in {*changes["from"], *changes["to"]}]
    groups, spaced_names = list(design.groups(changes))[:8], [name.replace("_", " ") for name in used]
    figure, grid = panels(-(-len(groups) // 2), 2, 3.1 * -(-len(groups) // 2))
    for axes in grid.flat[len(groups) :]:
        axes.set_visible(False)
    for axes, (group, own) in zip(grid.flat, groups, strict=False):
        counts = own.pivot_table("count", "from", "to", "sum").reindex(index=used, columns=used).fillna(0)
        shares = counts.div(counts.sum(axis=1).clip(lower=1), axis=0).to_numpy()
        axes.imshow(shares, "Blues", vmin=0, vmax=1)
        for (row, column), share in np.ndenumerate(shares):
            shade = "white" if share > 0.55 else INK
            axes.text(
                column,
                row,
                f"{100 * share:.0f}" if share else "",
                ha="center",
                va="center",
                color=shade,
                size=6,
            )
        totals = [
            f"{name} ({total:.0f})" for name, total in zip(spaced_names, counts.sum(axis=1), strict=True)
        ]
        axes.set_yticks(range(len(used)), totals, size=6.5)
        axes.set_xticks(range(len(used)), spaced_names, rotation=40, ha="right", size=6.5)
        axes.set(title=wrapped(group, 36), xlabel="To", ylabel="From")
    return figure
