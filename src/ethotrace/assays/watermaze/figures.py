"""The figures of a water-maze report."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ethotrace.assays.watermaze.swims import Swim
from ethotrace.assays.watermaze.vocabulary import LABELS
from ethotrace.model import Array, Recording
from ethotrace.plots import FAINT, INK, Plot, group_colours, panels

# Paul Tol's muted palette, which colour-blind readers can tell apart.
PALETTE = ("#332288", "#88CCEE", "#44AA99", "#999933", "#DDCC77", "#CC6677", "#AA4499", "#882255", "#117733")
COLOURS = dict(zip(LABELS, PALETTE, strict=True))
CURVES = {"latency_s": "Latency (s)", "path_length_cm": "Path length (cm)", "speed_cm_s": "Speed (cm/s)"}
POOLS_IN_ROW = 6
MOST_ROWS = 8


def paths(
    recordings: Sequence[Recording], swims: Mapping[str, Swim], strategies: pd.DataFrame | None
) -> Plot:
    return Plot(
        "paths",
        "Swim paths" if strategies is None else "Classified paths",
        "For each group, trials from first to last; each pool shows the path of median length in its trial. "
        "A dot marks the start and a small circle the platform, and y runs upward. Long gaps are dotted.",
        partial(_draw_paths, _design(recordings), swims, strategies),
    )


def learning_curves(recordings: Sequence[Recording], measures: pd.DataFrame) -> Plot:
    return Plot(
        "learning",
        "Learning curves",
        "Mean and standard error over the animals of each group. A trial in which the platform was not found "
        "counts with the time searched.",
        partial(_draw_learning, _design(recordings).merge(measures, on="recording")),
    )


def strategy_use(recordings: Sequence[Recording], measures: pd.DataFrame) -> Plot:
    return Plot(
        "strategy-use",
        "Strategy use",
        "Each strategy's share of a trial's classified time, averaged over the animals of each group.",
        partial(_draw_use, _design(recordings).merge(measures, on="recording")),
    )


def classifier_errors(errors: pd.DataFrame, max_error: float) -> Plot:
    return Plot(
        "classifier-errors",
        "Error against the number of clusters",
        "The shares of held-out labels that got a wrong answer (left) and no answer (right). The dashed line "
        "is the largest error allowed, and filled points are the classifiers that vote.",
        partial(_draw_errors, errors, max_error),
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


def _strategy_names() -> dict[str, str]:
    return {label.replace("_", " "): colour for label, colour in COLOURS.items()}


def _spread(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def _examples(group: pd.DataFrame, swims: Mapping[str, Swim], most: int) -> pd.DataFrame:
    """The median path of trials from first to last; with a single trial, paths from shortest to longest."""
    table = group.assign(length=[swims[name].length_cm for name in group["recording"]]).sort_values("length")
    if table["step"].nunique() > 1:
        table = pd.DataFrame([trial.iloc[(len(trial) - 1) // 2] for _, trial in table.groupby("step")])
    return table.iloc[_spread(len(table), most)]


def _draw_paths(design: pd.DataFrame, swims: Mapping[str, Swim], strategies: pd.DataFrame | None) -> Figure:
    groups = list(design.groupby("group"))[:MOST_ROWS]
    figure, grid = panels(len(groups), POOLS_IN_ROW, 1.5 * len(groups) + 0.5)
    for axes in grid.flat:
        axes.set(aspect="equal", xticks=[], yticks=[], frame_on=False)
    for row, (name, group) in zip(grid, groups, strict=True):
        row[0].set_ylabel(name)
        for axes, trial in zip(row, _examples(group, swims, POOLS_IN_ROW).itertuples(), strict=False):
            bouts = None if strategies is None else strategies[strategies["recording"] == trial.recording]
            _draw_pool(axes, swims[trial.recording], bouts)
            when = f"{trial.axis} {trial.tick}\n" if trial.axis else ""
            axes.set_title(f"{when}{trial.recording}", fontsize=7)
    if strategies is not None:
        _legend(figure, _strategy_names() | {"no answer": FAINT})
    return figure


def _draw_pool(axes: Axes, swim: Swim, bouts: pd.DataFrame | None) -> None:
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
        stretch(start_s, end_s, INK if bouts is None else FAINT)
    for bout in () if bouts is None else bouts.itertuples():
        stretch(bout.start_s, bout.end_s, COLOURS[bout.label])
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


def _draw_use(table: pd.DataFrame) -> Figure:
    seconds = table[[f"{label}_s" for label in LABELS]].astype(float).set_axis(LABELS, axis=1)
    shares = seconds.div(seconds.sum(axis=1), axis=0)
    groups = list(table.groupby("group"))
    columns = min(3, len(groups))
    rows = -(-len(groups) // columns)
    figure, grid = panels(rows, columns, 2.3 * rows + 0.5, sharey=True)
    for axes, (name, group) in zip(grid.flat, groups, strict=False):
        animals = shares.loc[group.index].groupby([group["step"], group["animal"]]).mean()
        mean = animals.groupby("step").mean().fillna(0)
        below = mean.cumsum(axis=1) - mean
        for label in LABELS:
            axes.bar(mean.index, mean[label], bottom=below[label], color=COLOURS[label])
        axes.set(title=name, ylim=(0, 1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        _name_trials(axes, table, 24 // columns)
    for axes in grid.flat[len(groups) :]:
        axes.set_visible(False)
    for axes in grid[:, 0]:
        axes.set_ylabel("Share of classified time")
    _legend(figure, _strategy_names())
    return figure


def _draw_errors(errors: pd.DataFrame, max_error: float) -> Figure:
    figure, grid = panels(1, 2, 2.3)
    fills = [INK if kept else "white" for kept in errors["kept"]]
    grid[0, 0].axhline(max_error, color=INK, linestyle="--", linewidth=0.7)
    for axes, column, title in zip(grid[0], ("error", "unanswered"), ("Error", "No answer"), strict=True):
        axes.scatter(errors["clusters"], errors[column], 10, fills, edgecolors=INK, linewidths=0.6)
        axes.set(xlabel="Clusters (K)", ylabel=title, ylim=(0, 1.05 * max(axes.get_ylim()[1], 0.01)))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
