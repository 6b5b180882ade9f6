"""Figures that show the pool from above."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from scipy.ndimage import gaussian_filter

from ethotrace.assays.layout import legend, spaced, spread
from ethotrace.assays.watermaze.swims import Swim
from ethotrace.model import Array
from ethotrace.plot.style import FAINT, INK, ORIENTATION, Plot, from_above, panels, wrapped

POOLS_IN_ROW = 6
MOST_ROWS = 8
CELLS = 40


def paths(
    table: pd.DataFrame, swims: Mapping[str, Swim], strategies: pd.DataFrame, colours: Mapping[str, str]
) -> Plot:
    return Plot(
        "paths",
        "Classified paths",
        "For each group, trials from first to last; each pool shows the path of median length in its trial. "
        f"A dot marks the start and a small circle the platform. Long gaps are dotted. {ORIENTATION}",
        partial(_draw_paths, table, swims, strategies, colours),
    )


def occupancy(table: pd.DataFrame, swims: Mapping[str, Swim]) -> Plot:
    return Plot(
        "occupancy",
        "Where the animals swam",
        "Time in each place, as a multiple of an even spread over the pool. Every trial weighs the same, and is "
        "turned so that its goal, the circle, lies to the right of the centre.",
        partial(_draw_occupancy, table, swims),
    )


def _examples(group: pd.DataFrame, swims: Mapping[str, Swim], most: int) -> pd.DataFrame:
    """The median path of trials from first to last; with a single trial, paths from shortest to longest."""
    table = group.assign(length=[swims[name].length_cm for name in group["recording"]]).sort_values("length")
    if table["step"].nunique() > 1:
        table = pd.DataFrame([trial.iloc[(len(trial) - 1) // 2] for _, trial in table.groupby("step")])
    return table.iloc[spread(len(table), most)]


def _draw_paths(
    design: pd.DataFrame, swims: Mapping[str, Swim], strategies: pd.DataFrame, colours: Mapping[str, str]
) -> Figure:
    groups = list(design.groupby("group"))[:MOST_ROWS]
    figure, grid = panels(len(groups), POOLS_IN_ROW, 1.5 * len(groups) + 0.5)
    for axes in grid.flat:
        from_above(axes)
    for row, (name, group) in zip(grid, groups, strict=True):
        row[0].set_ylabel(wrapped(name))
        for axes, trial in zip(row, _examples(group, swims, POOLS_IN_ROW).itertuples(), strict=False):
            bouts = strategies[strategies["recording"] == trial.recording]
            _draw_pool(axes, swims[trial.recording], bouts, colours)
            when = f"{trial.axis} {trial.tick}\n" if trial.axis else ""
            axes.set_title(
                when + (trial.recording if len(trial.recording) <= 18 else f"…{trial.recording[-17:]}"),
                fontsize=7,
            )
    legend(figure, spaced(colours) | {"no answer": FAINT})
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
    for start_s, end_s in swim.seen.pairs():
        stretch(start_s, end_s, FAINT)
    for bout in bouts.itertuples():
        stretch(bout.start_s, bout.end_s, colours[bout.label])
    axes.plot(*xy[:1].T, "o", color=INK, markersize=2.5)
    reach = 1.05 * swim.pool_radius_cm
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach))


def _draw_occupancy(table: pd.DataFrame, swims: Mapping[str, Swim]) -> Figure:
    table = table.sort_values("step")
    days = table["day"].nunique()
    stage = (
        table["day"].radd("Day ")
        if days > 1
        else table["tick"].radd("Trial ")
        if table["step"].nunique() > 1
        else ""
    )
    table = table.assign(stage=stage).assign(
        stage=lambda x: x["stage"].mask(x["probe"], x["stage"] + " probe")
    )
    stages = table["stage"].unique()
    stages, groups = stages[spread(len(stages), POOLS_IN_ROW)], sorted(set(table["group"]))[:MOST_ROWS]
    figure, grid = panels(len(groups), len(stages), min(1.9, 6.2 / len(stages)) * len(groups) + 0.3)
    for (row, column), axes in np.ndenumerate(grid):
        own = [
            swims[x]
            for x in table.loc[
                (table["group"] == groups[row]) & (table["stage"] == stages[column]), "recording"
            ]
        ]
        maps = [_dwelling(swim) for swim in own if swim.seen.total_s]
        density = gaussian_filter(np.mean(maps, axis=0), 1) if maps else np.full((CELLS, CELLS), np.nan)
        image = axes.imshow(
            density,
            "viridis",
            extent=(-1, 1, -1, 1),
            origin="lower",
            vmin=0,
            vmax=4,
            interpolation="bilinear",
        )
        image.set_clip_path(Circle((0, 0), 1, transform=axes.transData))
        for ring, radius in {
            (np.hypot(*x.goal.centre) / x.pool_radius_cm, x.goal.radius / x.pool_radius_cm)
            for x in own
            if x.goal
        }:
            axes.add_patch(Circle((ring, 0), radius, fill=False, color="white", linewidth=0.8))
        axes.set(
            xticks=[],
            yticks=[],
            frame_on=False,
            title="" if row else stages[column],
            ylabel="" if column else wrapped(groups[row], 16),
        )
    figure.colorbar(image, ax=grid, shrink=0.7, extend="max", label="Time, over an even spread")
    return figure


def _dwelling(swim: Swim) -> Array:
    time_s = np.linspace(swim.track.time_s[0], swim.track.time_s[-1], 600)
    place = np.interp(
        time_s[swim.seen.contains(time_s)], swim.track.time_s, swim.track.xy @ np.array([1, 1j])
    )
    place *= np.exp(-1j * np.angle(complex(*swim.goal.centre) if swim.goal else 1)) / swim.pool_radius_cm
    counts = np.histogram2d(place.imag, place.real, CELLS, [(-1, 1), (-1, 1)])[0]
    return counts / max(1, len(place)) * np.pi / 4 * CELLS**2
