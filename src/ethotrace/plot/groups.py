"""A measure by group and occasion, with every animal shown."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ethotrace.model import Array, Design
from ethotrace.plot.occasions import along_time, name_occasions
from ethotrace.plot.style import FAINT, axes_or_new, group_colours, group_markers, letters_across

MOST_WITH_LINES = 3  # groups in a panel, beyond which each animal's own line would hide the means
MARGIN = 0.06  # of the range, so that no dot is cut by an edge
LONGEST_NAME = 30  # letters of a slanted name


def by_group(
    table: pd.DataFrame,
    measure: str,
    by: str | Design = "group",
    *,
    by_trial: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw each animal's mean of each day as a dot, and each group's mean ± SEM over its animals.

    Phases are named and never joined, and each probe trial stands alone. A phase of one day, or a table with no
    days, is drawn by trial. With a single occasion the groups stand side by side.

    Parameters
    ----------
    table : DataFrame
        A row for each recording, with `animal` and perhaps `phase`, `day`, `trial` and `probe`, like a study's
        `measures`.
    measure : str
        The column to draw. A latency at which the event was not seen is drawn like any other, so its mean is too low.
    by : str or Design
        The column that names the groups, or a study's design.
    by_trial : bool
        Give every trial a place of its own.
    ax : matplotlib.axes.Axes, optional
        By default a new figure is made. Call `ax.legend()` to name the groups.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> ax = et.plot.by_group(et.Study("MAZE").results.tables["measures"], "latency_s")
    >>> ax.get_legend_handles_labels()[1]
    ['control (n = 2)', 'lesion (n = 2)']
    """
    design = by if isinstance(by, Design) else Design.of(table, by)
    ax = axes_or_new(ax)
    draw_groups(ax, design.locate(table), measure, design, by_trial=by_trial)
    ax.set_ylabel(measure)
    return ax


def draw_groups(
    ax: Axes, located: pd.DataFrame, measure: str, design: Design, *, by_trial: bool = False
) -> None:
    """The same, for a table that the design has located. Probe trials that lack the measure take no room."""
    located = located.astype({measure: float})
    if "probe" in located and (measured := located[measure].notna()).any():
        located = located[~located["probe"] | measured.groupby(located["step"]).transform("any")]
    if located["step"].nunique() == 1:
        _side_by_side(ax, located, measure, design)
    else:
        _curves(ax, along_time(located, by_trial=by_trial), measure, design)
    if not (located[measure] < 0).any():
        top = (1 + MARGIN) * ax.dataLim.ymax if located[measure].any() else 1
        ax.set_ylim(-MARGIN / 2 * top, top)


def spread_out(count: int, width: float) -> Array:
    """Offsets that keep so many dots apart within a width."""
    return np.linspace(-width / 2, width / 2, count + 2)[1:-1]


def _side_by_side(ax: Axes, located: pd.DataFrame, measure: str, design: Design) -> None:
    colours, markers, groups = group_colours(design), group_markers(design), dict(design.groups(located))
    dots = []
    for place, (name, rows) in enumerate(groups.items()):
        animals, colour = rows.groupby("animal")[measure].mean().dropna(), colours[name]
        x, label = place + spread_out(len(animals), 0.6), f"{name} (n = {len(animals)})"
        ax.scatter(x, animals, 11, colour, marker=markers[name], alpha=0.6, linewidths=0)
        ax.errorbar(place, animals.mean(), animals.sem(), color=colour, elinewidth=1, capsize=2, label=label)
        ax.plot([place - 0.3, place + 0.3], [animals.mean()] * 2, color=colour, linewidth=1.6)
        dots.append(pd.DataFrame({"x": x, "y": animals}))
    if design.paired:
        pairs = [own.to_numpy() for _, own in pd.concat(dots).groupby("animal")]
        ax.add_collection(LineCollection(pairs, colors=FAINT, linewidths=0.5, zorder=0))
    _name_groups(ax, list(groups))


def _name_groups(ax: Axes, names: list[str]) -> None:
    """Level if they fit, with a line for each factor; and otherwise slanted or upright."""
    room = max(1, int(letters_across(ax) / len(names)) - 1)
    lines = [
        [line for level in name.split(", ") for line in textwrap.wrap(level, room, break_long_words=False)]
        for name in names
    ]
    if all(len(own) <= 3 and all(len(line) <= room for line in own) for own in lines):
        ax.set_xticks(range(len(names)), ["\n".join(own) for own in lines])
    else:
        half = LONGEST_NAME // 2
        short = [x if len(x) <= LONGEST_NAME else f"{x[:half]}…{x[-half:]}" for x in names]
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(range(len(names)), short, **(slant if room > 1 else {"rotation": 90}))
    ax.set_xlim(-0.6, len(names) - 0.4)


def _curves(ax: Axes, placed: pd.DataFrame, measure: str, design: Design) -> None:
    colours, markers, groups = group_colours(design), group_markers(design), dict(design.groups(placed))
    places = placed.groupby("x")["line"].first()
    breaks = np.flatnonzero(np.diff(places)) + 1
    # An unknown place between two phases lifts the pen.
    with_breaks = np.insert(places.index.to_numpy(float), breaks, -1.0)
    for aside, (name, rows) in zip(spread_out(len(groups), 0.6), groups.items(), strict=True):
        animals = rows.groupby(["animal", "x"])[measure].mean().unstack().reindex(columns=with_breaks)
        x, values = np.where(with_breaks < 0, np.nan, with_breaks + aside), animals.to_numpy()
        alpha = float(np.clip(2.5 / len(animals), 0.04, 0.25))
        if len(groups) <= MOST_WITH_LINES:
            lines = [np.c_[x, own] for own in values]
            ax.add_collection(
                LineCollection(lines, colors=colours[name], linewidths=0.5, alpha=alpha, zorder=1)
            )
        ax.scatter(
            np.tile(x, len(values)), values.ravel(), 4, colours[name], alpha=alpha + 0.15, linewidths=0
        )
        label = f"{name} (n = {animals.notna().any(axis=1).sum()})"
        mean: dict[str, Any] = {"marker": markers[name], "ms": 3, "elinewidth": 1, "zorder": 3}
        ax.errorbar(x, animals.mean(), animals.sem(), color=colours[name], label=label, **mean)
    name_occasions(ax, placed)
