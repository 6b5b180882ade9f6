"""Figures for any arena: measures by group and trial, and where the animals were."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from scipy.ndimage import gaussian_filter

from ethotrace.assays.layout import legend, name_trials, spread
from ethotrace.assays.roaming import Roam
from ethotrace.model import Arena
from ethotrace.plot.style import INK, ORIENTATION, Plot, from_above, group_colours, panels, wrapped

CELLS = 50


def by_group(name: str, title: str, table: pd.DataFrame, measures: Mapping[str, str]) -> Plot:
    """`table` has the design and the `measures`, whose values are their axis titles."""
    caption = "Dots are animals, and lines join an animal's own. Thick marks are each group's mean ± SEM."
    return Plot(name, title, caption, partial(_draw_measures, table, measures))


def _draw_measures(table: pd.DataFrame, measures: Mapping[str, str]) -> Figure:
    columns = min(len(measures), 3 if len(measures) in (3, 5, 6, 9) else 4)
    figure, grid = panels(-(-len(measures) // columns), columns, 0.4 + 1.9 * -(-len(measures) // columns))
    colours = group_colours(table["group"])
    for axes in grid.flat[len(measures) :]:
        axes.set_visible(False)
    for axes, (measure, title) in zip(grid.flat, measures.items(), strict=False):
        for place, (name, group) in enumerate(table.groupby("group")):
            animals = group.astype({measure: float}).groupby(["animal", "step"])[measure].mean().unstack()
            steps = animals.columns.to_numpy() + 0.6 * ((place + 0.5) / len(colours) - 0.5)
            axes.plot(
                steps,
                animals.T,
                "o-",
                color=colours[name],
                alpha=0.3,
                markersize=2.5,
                linewidth=0.5,
                markeredgewidth=0,
            )
            axes.errorbar(
                steps,
                animals.mean(),
                animals.sem(),
                fmt="_-",
                color=colours[name],
                markersize=10,
                linewidth=1.6,
            )
        axes.set(ylabel=title, ylim=(0, 1.04 * axes.get_ylim()[1]))
        name_trials(axes, table, 6)
    legend(
        figure,
        {
            f"{name} (n = {table.loc[table['group'] == name, 'animal'].nunique()})": x
            for name, x in colours.items()
        },
    )
    return figure


def draw_arena(axes: Axes, arena: Arena, colour: str = INK) -> None:
    """The wall, and any zones and sector, in centimetres."""
    edges = [arena.boundary(), *(zone.boundary() for zone in arena.zones)]
    edges += [arena.sector.boundary(arena)] if arena.sector else []
    for number, edge in enumerate(edges):
        axes.fill(
            *arena.to_cm(edge).T,
            fill=False,
            color=colour if number else INK,
            linewidth=0.7,
            linestyle="--" if number else "-",
        )
    from_above(axes)


def occupancy(table: pd.DataFrame, roams: Mapping[str, Roam]) -> Plot:
    caption = (
        "Share of time in each place, with every recording weighing the same. The arena and its dashed zones are "
        f"those of each panel's first recording. {ORIENTATION}"
    )
    return Plot("occupancy", "Where the animals were", caption, partial(_draw_occupancy, table, roams))


def _draw_occupancy(table: pd.DataFrame, roams: Mapping[str, Roam]) -> Figure:
    steps, groups = np.unique(table["step"]), sorted(set(table["group"]))[:8]
    steps = steps[spread(len(steps), 5)]
    reach = max(np.abs(roam.arena.to_cm(roam.arena.boundary())).max() for roam in roams.values())
    figure, grid = panels(len(groups), len(steps), min(2.4, 6.2 / len(steps)) * len(groups) + 0.3)
    for (row, column), axes in np.ndenumerate(grid):
        own = table[(table["group"] == groups[row]) & (table["step"] == steps[column])]
        axes.set(xticks=[], yticks=[], frame_on=False, ylabel="" if column else wrapped(groups[row]))
        if len(own):
            shares = gaussian_filter(
                np.mean([_dwelling(roams[name], reach) for name in own["recording"]], axis=0), 0.8
            )
            image = axes.imshow(
                100 * shares, "magma_r", extent=(-reach, reach) * 2, origin="lower", vmin=0, vmax=0.4
            )
            arena = roams[own["recording"].iloc[0]].arena
            image.set_clip_path(Polygon(arena.to_cm(arena.boundary()), transform=axes.transData))
            draw_arena(axes, arena, "#0072B2")
            axes.set(xlim=(-1.02 * reach, 1.02 * reach), ylim=(-1.02 * reach, 1.02 * reach))
            axes.set_title(
                f"{own['axis'].iloc[0]} {own['tick'].iloc[0]}" if len(steps) > 1 and not row else ""
            )
    figure.colorbar(
        image,
        ax=grid,
        panchor=False,
        shrink=0.7,
        extend="max",
        label=f"Time in a square of {2 * reach / CELLS:.2g} cm (%)",
    )
    return figure


def _dwelling(roam: Roam, reach: float) -> np.ndarray:
    seconds = np.diff(roam.track.time_s) * ~roam.in_gap
    x, y = roam.track.xy[:-1].T
    return np.histogram2d(y, x, CELLS, [(-reach, reach)] * 2, weights=seconds / max(seconds.sum(), 1e-9))[0]
