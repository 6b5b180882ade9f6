"""What the figures share: colours, legends, and the order of trials."""

from collections.abc import Mapping, Sequence
from itertools import chain, cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ethotrace.model import Array, Recording
from ethotrace.plot.style import legend_columns

# Paul Tol's muted palette, which colour-blind readers can tell apart.
PALETTE = ("#332288", "#88CCEE", "#44AA99", "#999933", "#DDCC77", "#CC6677", "#AA4499", "#882255", "#117733")
ADDED = ("#000000", "#EE7733", "#0077BB", "#777777", "#CC3311", "#BBCC33")  # for a lab's own classes


def colours_of(names: Sequence[str]) -> dict[str, str]:
    """Each strategy has one colour, in every figure of every study."""
    return dict(zip(names, chain(PALETTE, cycle(ADDED)), strict=False))


def design_table(recordings: Sequence[Recording]) -> pd.DataFrame:
    """Each recording's group and animal, and the place (`step`) and name (`tick`) of its trial."""
    times = [(r.design.get("day", ""), r.design.get("trial", "")) for r in recordings]
    order = sorted(
        set(times), key=lambda time: [(0, int(t), t) if t.isdecimal() else (1, 0, t) for t in time]
    )
    steps = {time: step for step, time in enumerate(order)}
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
            "step": [steps[time] for time in times],
            "tick": ticks,
            "day": [day for day, _ in times],
            "axis": axis,
        }
    )


def name_trials(axes: Axes, table: pd.DataFrame, most: int) -> None:
    steps = table.drop_duplicates("step").sort_values("step")
    shown = steps.iloc[:: -(-len(steps) // most)]
    axes.set_xticks(shown["step"], shown["tick"])
    axes.set(xlabel=steps["axis"].iloc[0], xlim=(steps["step"].min() - 0.6, steps["step"].max() + 0.6))


def legend(figure: Figure, colours: Mapping[str, str]) -> None:
    handles = [Patch(color=colour) for colour in colours.values()]
    figure.legend(handles, list(colours), loc="outside lower center", ncols=legend_columns(colours))


def spaced(colours: Mapping[str, str]) -> dict[str, str]:
    return {label.replace("_", " "): colour for label, colour in colours.items()}


def spread(count: int, most: int) -> Array:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
