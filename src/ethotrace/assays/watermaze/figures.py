"""The figures of a water-maze report."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain, cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch
from matplotlib.ticker import PercentFormatter

from ethotrace.assays.watermaze.swims import Swim
from ethotrace.model import Array, Recording
from ethotrace.plots import FAINT, INK, Plot, group_colours, panels

# Paul Tol's muted palette, which colour-blind readers can tell apart.
PALETTE = ("#332288", "#88CCEE", "#44AA99", "#999933", "#DDCC77", "#CC6677", "#AA4499", "#882255", "#117733")
ADDED = ("#000000", "#EE7733", "#0077BB", "#777777", "#CC3311", "#BBCC33")  # for a lab's own classes
CURVES = {"latency_s": "Latency (s)", "path_length_cm": "Path length (cm)", "speed_cm_s": "Speed (cm/s)"}
POOLS_IN_ROW = 6
MOST_ROWS = 8


def colours_of(names: Sequence[str]) -> dict[str, str]:
    """Each strategy has one colour, in every figure of every study."""
    return dict(zip(names, chain(PALETTE, cycle(ADDED)), strict=False))


def paths(
    recordings: Sequence[Recording], swims: Mapping[str, Swim], strategies: pd.DataFrame, names: Sequence[str]
) -> Plot:
    return Plot(
        "paths",
        "Classified paths",
        "For each group, trials from first to last; each pool shows the path of median length in its trial. "
        "A dot marks the start and a small circle the platform, and y runs upward. Long gaps are dotted.",
        partial(_draw_paths, _design(recordings), swims, strategies, colours_of(names)),
    )


def learning_curves(recordings: Sequence[Recording], measures: pd.DataFrame) -> Plot:
    return Plot(
        "learning",
        "Learning curves",
        "Mean and standard error over the animals of each group. A trial in which the platform was not found "
        "counts with the time searched.",
        partial(_draw_learning, _design(recordings).merge(measures, on="recording")),
    )


def strategy_use(recordings: Sequence[Recording], measures: pd.DataFrame, names: Sequence[str]) -> Plot:
    return Plot(
        "strategy-use",
        "Strategy use",
        "Each strategy's share of a trial's classified time, averaged over the animals of each group.",
        partial(_draw_use, _design(recordings).merge(measures, on="recording"), colours_of(names)),
    )


def _design(recordings: Sequence[Recording]) -> pd.DataFrame:
    """Each recording's group and animal, and the place (`step`) and name (`tick`) of its trial."""
    times = [(r.design.get("day", ""), r.design.get("trial", "")) for r in recordings]
    order = sorted(
        set(times), key=lambda time: [(0, int(t), t) if t.isdecimal() else (1, 0, t) for t in time]
    )
    days, trials = {day for day, _ in order}, {trial for _, trial in order}
    if trials == {""}:
        axis, ticks = "Day" if days != {""} else "", [day or "all" for day, _ in times]
    elif len(trials) == len(order):
        axis, ticks = "Trial", [trial for _, trial in times]
    else:
        axis, ticks = "Day.trial", [".".join(time) for time in times]
    grouped = any(r.group for r in recordings)
    return pd.DataFrame(
        {
            "recording": [r.id for r in recordings],
            "group": [r.group or ("no group" if grouped else "all animals") for r in recordings],
            "animal": [r.animal or r.id for r in recordings],
            "step": [order.index(time) for time in times],
            "tick": ticks,
            "axis": axis,
        }
    )


def _name_trials(axes: Axes, table: pd.DataFrame, most: int) -> None:
    steps = table.drop_duplicates("step").sort_values("step")
    shown = steps.iloc[:: -(-len(steps) // most)]
    axes.set_xticks(shown["step"], shown["tick"])
    axes.set(xlabel=steps["axis"].iloc[0], xlim=(-0.6, len(steps) - 0.4))


def _legend(figure: Figure, colours: Mapping[str, str]) -> None:
    handles = [Patch(color=colour) for colour in colours.values()]
    figure.legend(handles, list(colours), loc="outside lower center", ncols=5)


def _strategy_names(colours: Mapping[str, str]) -> dict[str, str]:
    return {label.replace("_", " "): colour for label, colour in colours.items()}


def _spread(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _examples(group: pd.DataFrame, swims: Mapping[str, Swim], most: int) -> pd.DataFrame:
    """The median path of trials from first to last; with a single trial, paths from shortest to longest."""
    table = group.assign(length=[swims[name].length_cm for name in group["recording"]]).sort_values("length")
    if table["step"].nunique() > 1:
        table = pd.DataFrame([trial.iloc[(len(trial) - 1) // 2] for _, trial in table.groupby("step")])
    return table.iloc[_spread(len(table), most)]


def _draw_paths(
    design: pd.DataFrame, swims: Mapping[str, Swim], strategies: pd.DataFrame, colours: Mapping[str, str]
) -> Figure:
    groups = list(design.groupby("group"))[:MOST_ROWS]
    figure, grid = panels(len(groups), POOLS_IN_ROW, 1.5 * len(groups) + 0.5)
    for axes in grid.flat:
        axes.set(aspect="equal", xticks=[], yticks=[], frame_on=False)
    for row, (name, group) in zip(grid, groups, strict=True):
        row[0].set_ylabel(name)
        for axes, trial in zip(row, _examples(group, swims, POOLS_IN_ROW).itertuples(), strict=False):
            bouts = strategies[strategies["recording"] == trial.recording]
            _draw_pool(axes, swims[trial.recording], bouts, colours)
            when = f"{trial.axis} {trial.tick}\n" if trial.axis else ""
            axes.set_title(f"{when}{trial.recording}", fontsize=7)
    _legend(figure, _strategy_names(colours) | {"no answer": FAINT})
    return figure


def _draw_pool(axes: Axes, swim: Swim, bouts: pd.DataFrame, colours: Mapping[str, str]) -> None:
    time_s, xy = swim.track.time_s, swim.track.xy

    def stretch(start_s: float, end_s: float, colour: str) -> None:
        times = np.r_[start_s, time_s[(time_s > start_s) & (time_s < end_s)], end_s]
        axes.plot(*(np.interp(times, time_s, values) for values in xy.T), color=colour, linewidth=1)

    axes.add_patch(Circle((0, 0), swim.pool_radius_cm, fill=False, color=INK, linewidth=0.6))
    if swim.goal:
        axes.add_patch(Circle(swim.goal.centre, swim.goal.radius, fill=False, color=INK, zorder=3))
    for gap in np.flatnonzero(swim.in_gap):
        axes.plot(*xy[gap : gap + 2].T, ":", color=FAINT, linewidth=1)
    for start_s, end_s in swim.seen.spans():
        stretch(start_s, end_s, FAINT)
    for bout in bouts.itertuples():
        stretch(bout.start_s, bout.end_s, colours[bout.label])
    axes.plot(*xy[:1].T, "o", color=INK, markersize=2.5)
    reach = 1.05 * swim.pool_radius_cm
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))


def _draw_learning(table: pd.DataFrame) -> Figure:
    figure, grid = panels(1, len(CURVES), 2.5)
    colours = group_colours(table["group"])
    for axes, (measure, title) in zip(grid[0], CURVES.items(), strict=True):
        for place, (name, group) in enumerate(table.groupby("group")):
            animals = group.groupby(["step", "animal"])[measure].mean().groupby("step")
            mean, shift = animals.mean(), 0.3 * ((place + 0.5) / len(colours) - 0.5)
            axes.errorbar(
                mean.index + shift, mean, animals.sem(), fmt="o-", color=colours[name], ms=3, elinewidth=0.7
            )
        axes.set(ylabel=title, ylim=(0, None))
        _name_trials(axes, table, 6)
    _legend(figure, colours)
    return figure


def _draw_use(table: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    seconds = table[[f"{label}_s" for label in colours]].astype(float).set_axis(list(colours), axis=1)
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
        axes.set(title=name, ylim=(0, 1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        _name_trials(axes, table, 24 // columns)
    for axes in grid.flat[len(groups) :]:
        axes.set_visible(False)
    for axes in grid[:, 0]:
        axes.set_ylabel("Share of classified time")
    _legend(figure, _strategy_names(colours))
    return figure
