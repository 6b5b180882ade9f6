"""The figure of where the animals were: a map for each group and stage of a study."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace import plot
from ethotrace.model import ArenaPath, Design
from ethotrace.model.names import words
from ethotrace.plot.occasions import along_time, occasion_name
from ethotrace.plot.style import COLUMN_IN, ORIENTATION, WIDTH_IN, Plot, panels, wrapped

MOST_GROUPS, MOST_COLUMNS = 12, 6  # of a figure with a panel for each group and occasion
LARGEST_IN, TALLEST_IN = 1.9, 8.5  # of a map, and of all the rows


def occupancy(
    table: pd.DataFrame, design: Design, paths: Mapping[str, ArenaPath], *, most: float, to_goal: bool = False
) -> Plot:
    """`table` has each recording's place in the design."""
    if to_goal:
        how = "Each is turned so that its goal, the circle, lies to the right of the centre."
        how += " The dotted circle is the old goal." * any(paths[x].old_goal for x in table["recording"])
    else:
        how = f"The arena and its dashed zones are those of each panel's first recording. {ORIENTATION}"
    if table["group"].nunique() > MOST_GROUPS:
        how += f" Only the first {MOST_GROUPS} groups are shown."
    caption = f"Time in each place, as a multiple of an even spread. Every recording weighs the same. {how}"
    return Plot(
        "occupancy", "Where the animals were", caption, partial(_draw, table, design, paths, most, to_goal)
    )


def stages(table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """The title and rows of each map of a group, in order of time.

    A stage is a day, or a trial in a phase of one day. Where those are too many, neighbours within a phase are pooled.
    A probe trial is always a stage of its own.
    """
    placed = along_time(table)
    parts = [own for _, own in placed.groupby("part")]
    most = max(1, MOST_COLUMNS // len(parts)) if placed["x"].nunique() > MOST_COLUMNS else MOST_COLUMNS
    blocks = [
        own[own["x"].isin(block)].sort_values("x")
        for own in parts
        for block in np.array_split(np.unique(own["x"]), min(most, own["x"].nunique()))
    ]
    return [(_title(own), own) for own in sorted(blocks, key=lambda own: own["x"].iloc[0])]


def _title(stage: pd.DataFrame) -> str:
    first, last = stage.iloc[0], stage.iloc[-1]
    when = occasion_name(first)
    if last["x"] != first["x"]:
        when += "–" + last["day" if first["day"] != last["day"] else "trial"]
    return "\n".join(filter(None, [wrapped(words(first["phase"]), 16), when]))


def _draw(
    table: pd.DataFrame, design: Design, paths: Mapping[str, ArenaPath], most: float, to_goal: bool
) -> Figure:
    """A row for each group. Several groups share a row if they are many and their stages few."""
    shown, groups = stages(table), [name for name, _ in design.groups(table)][:MOST_GROUPS]
    abreast = max(1, MOST_COLUMNS // len(shown)) if len(groups) > 4 or len(shown) == 1 else 1
    rows = -(-len(groups) // abreast)
    abreast = -(-len(groups) // rows)
    columns = abreast * len(shown)
    width_in = COLUMN_IN if columns <= 2 else WIDTH_IN
    side_in = min(LARGEST_IN, (width_in - 0.3 * abreast) / columns, TALLEST_IN / rows)
    figure, grid = panels(rows, columns, side_in * rows + 0.85, width_in=width_in)
    for axes in grid.flat:
        axes.set(xticks=[], yticks=[], frame_on=False, anchor="NW")
    for number, (row, name) in enumerate(zip(grid.reshape(-1, len(shown)), groups, strict=False)):
        row[0].set_ylabel(wrapped(name, int(14 * side_in)), size=7)
        for axes, (title, stage) in zip(row, shown, strict=True):
            if own := [paths[x] for x in stage.loc[stage["group"] == name, "recording"]]:
                image = plot.occupancy(own, ax=axes, most=most, to_goal=to_goal).images[-1]
            axes.set_title(title * (number < abreast), size=7)
    figure.colorbar(
        image,
        ax=grid,
        location="bottom",
        panchor=False,
        shrink=2.2 / width_in,
        aspect=25,
        pad=0.1 / figure.get_figheight(),
        extend="max",
        label="Time (multiple of an even spread)",
    )
    return figure
