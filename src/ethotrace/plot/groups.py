"""A measure by group and occasion, with every animal shown."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ethotrace.model import Design
from ethotrace.plot.style import axes_or_new, group_colours, wrapped

MOST_TICKS = 6


def by_group(
    table: pd.DataFrame, measure: str, by: str | Design = "group", *, ax: Axes | None = None
) -> Axes:
    """Draw each animal as dots, joined over days and trials, and each group's mean ± SEM over its animals.

    Parameters
    ----------
    table : DataFrame
        A row for each recording, with `animal` and perhaps `day` and `trial`, like a study's `measures`.
    measure : str
        The column to draw. A latency at which the event was not seen is drawn like any other, so its mean is too low.
    by : str or Design
        The column that names the groups, or a study's design.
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
    draw_groups(ax, design.locate(table), measure, design)
    ax.set_ylabel(measure)
    return ax


def draw_groups(ax: Axes, located: pd.DataFrame, measure: str, design: Design) -> None:
    """The same, for a table that the design has located. With one occasion, the groups stand side by side."""
    groups, colours, once = (
        dict(design.groups(located)),
        group_colours(design),
        located["step"].nunique() == 1,
    )
    for place, (name, rows) in enumerate(groups.items()):
        animals = rows.astype({measure: float}).groupby(["animal", "step"])[measure].mean().unstack()
        x = (
            np.array([place])
            if once
            else animals.columns.to_numpy() + 0.4 * ((place + 0.5) / len(groups) - 0.5)
        )
        aside = np.linspace(-0.25, 0.25, len(animals) + 2)[1:-1, None] * once
        alpha = 0.5 if once else float(np.clip(3 / len(animals), 0.03, 0.35))
        faint: dict[str, Any] = {"color": colours[name], "alpha": alpha, "zorder": 1}
        ax.add_collection(
            LineCollection([np.c_[x, own] for own in animals.to_numpy()], linewidths=0.5, **faint)
        )
        ax.scatter((x + aside).ravel(), animals.to_numpy().ravel(), 9 if once else 4, linewidths=0, **faint)
        mean: dict[str, Any] = {"fmt": "_", "ms": 16, "mew": 1.6} if once else {"fmt": "o-", "ms": 3}
        label = f"{name} (n = {animals.notna().any(axis=1).sum()})"
        ax.errorbar(x, animals.mean(), animals.sem(), color=colours[name], elinewidth=1, label=label, **mean)
    ax.set_ylim(bottom=None if (located[measure].astype(float) < 0).any() else 0)
    if once:
        crowded: dict[str, Any] = {"rotation": 40, "ha": "right"} if len(groups) > 2 else {}
        ax.set_xticks(range(len(groups)), [wrapped(name, 14) for name in groups], **crowded)
        ax.set_xlim(-0.6, len(groups) - 0.4)
    else:
        name_occasions(ax, located, MOST_TICKS)


def name_occasions(ax: Axes, located: pd.DataFrame, most: int) -> None:
    steps = located.drop_duplicates("step").sort_values("step")
    shown = steps.iloc[:: -(-len(steps) // most)]
    ax.set_xticks(shown["step"], shown["tick"])
    ax.set(xlabel=steps["axis"].iloc[0], xlim=(steps["step"].min() - 0.6, steps["step"].max() + 0.6))
