"""Figures of which strategies were used, and when."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ethotrace.assays.layout import legend, name_trials, spaced
from ethotrace.assays.watermaze.vocabulary import column_stem
from ethotrace.plot.style import FAINT, INK, Plot, panels, wrapped

MOST_NAMED = 70  # animals


def use(table: pd.DataFrame, colours: Mapping[str, str]) -> Plot:
    return Plot(
        "strategy-use",
        "Strategy use",
        "Each strategy's share of a trial's classified time, averaged over the animals of each group.",
        partial(_draw_use, table, colours),
    )


def timeline(table: pd.DataFrame, strategies: pd.DataFrame, colours: Mapping[str, str]) -> Plot:
    return Plot(
        "timeline",
        "Every trial",
        f"Each row is an animal and each column a trial, {table['duration_s'].max():.0f} s wide. A bar ends when its "
        "trial does. Grey is time with no strategy: floating, a long gap, or no answer.",
        partial(_draw_timeline, table, strategies, colours),
    )


def transitions(table: pd.DataFrame, changes: pd.DataFrame, names: Sequence[str]) -> Plot:
    return Plot(
        "transitions",
        "Changes of strategy",
        "Of all a group's changes away from the row's strategy, the percentage that led to the column's. Their "
        "number is in brackets.",
        partial(_draw_transitions, changes.merge(table[["recording", "group"]]), names),
    )


def _draw_use(table: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    seconds = (
        table[[f"{column_stem(label)}_s" for label in colours]].astype(float).set_axis(list(colours), axis=1)
    )
    shares = seconds.div(seconds.sum(axis=1), axis=0)
    groups = list(table.groupby("group"))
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
        name_trials(axes, table, 24 // columns)
    for axes in grid.flat[len(groups) :]:
        axes.set_visible(False)
    for axes in grid[:, 0]:
        axes.set_ylabel("Share of classified time")
    legend(figure, spaced(colours))
    return figure


def _draw_timeline(table: pd.DataFrame, strategies: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    table = table.assign(repeat=table.groupby(["group", "animal", "step"]).cumcount())
    table["row"] = table.groupby(["group", "animal", "repeat"]).ngroup() + table.groupby("group").ngroup()
    figure, ((axes,),) = panels(1, 1, 1.1 + 0.115 * min(table["row"].max() + 3, MOST_NAMED))
    scale = 0.94 / table["duration_s"].max()
    whole = table.assign(
        start_s=table["first_s"], end_s=table["first_s"] + table["duration_s"], label=""
    ).dropna(subset="end_s")
    bars = pd.concat([whole, strategies.merge(table)])
    left, right = (
        bars["step"] - 0.47 + (bars[edge] - bars["first_s"]) * scale for edge in ("start_s", "end_s")
    )
    corners = np.stack(
        [np.c_[left, left, right, right], bars[["row"]].to_numpy() + np.array([-0.42, 0.42, 0.42, -0.42])],
        axis=2,
    )
    shades = [colours.get(label, FAINT) for label in bars["label"]]
    axes.add_collection(
        PolyCollection(list(corners), facecolors=shades, linewidths=0, rasterized=len(bars) > 2000)
    )
    rows = table.drop_duplicates("row")
    named = rows if len(rows) <= MOST_NAMED else rows[:0]
    axes.set_yticks(named["row"], named["animal"], fontsize=5.5)
    for group, middle in rows.groupby("group")["row"].mean().items():
        axes.text(
            1.005, middle, wrapped(group, 20), size=7, va="center", transform=axes.get_yaxis_transform()
        )
    for first in rows.groupby("group")["row"].min().iloc[1:]:
        axes.axhline(first - 1, color=INK, linewidth=0.5)
    axes.set_ylim(table["row"].max() + 0.8, -0.8)
    name_trials(axes, table, 24)
    legend(figure, spaced(colours))
    return figure


def _draw_transitions(changes: pd.DataFrame, names: Sequence[str]) -> Figure:
    used = [name for name in names if name in {*changes["from"], *changes["to"]}]
    groups, spaced_names = list(changes.groupby("group"))[:8], [name.replace("_", " ") for name in used]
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
