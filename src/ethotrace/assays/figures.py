"""The figure that any assay's report can have: measures by group."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ethotrace.assays.experiment import Experiment
from ethotrace.model import Design
from ethotrace.plot.groups import draw_groups
from ethotrace.plot.occasions import along_time
from ethotrace.plot.style import (
    COLUMN_IN,
    WIDTH_IN,
    Plot,
    group_colours,
    group_markers,
    legend_of,
    panels,
    wrapped,
)

MOST_CURVES = 4  # in a panel, if a factor can split them
MOST_FACETS = 4
MOST_NARROW = 14  # places along a panel that shares its row with two others


def by_group(
    name: str,
    title: str,
    table: pd.DataFrame,
    design: Design,
    measures: Mapping[str, str],
    remark: str = "",
    *,
    by_trial: bool = False,
    chance: Mapping[str, float] | None = None,
) -> Plot:
    """`table` has each row's place in the design, and the `measures`, whose values are their axis titles."""
    if table["step"].nunique() == 1:
        places, dots = 1, "Each dot is an animal." + " Lines join an animal's own." * design.paired
    else:
        places = along_time(table, by_trial=by_trial)["x"].nunique()
        daily = places < table["step"].nunique()
        dots = "Each faint dot is an animal's mean of a day." if daily else "Each faint dot is an animal."
    caption = f"{dots} Thick marks are each group's mean ± SEM over its animals, whose number is n. {remark}"
    caption = caption.strip() + " The dotted line is chance." * bool(chance)
    draw = partial(_draw_measures, table, design, measures, places, chance or {}, by_trial=by_trial)
    return Plot(name, title, caption, draw)


def in_threes(
    name: str,
    table: pd.DataFrame,
    experiment: Experiment,
    titles: Mapping[str, str],
    axes: Mapping[str, str],
    remark: str,
) -> list[Plot]:
    """`by_group` for each three things of a kind. `titles` are by their columns' stems, and `axes` by the endings."""
    things, design, by_trial = list(titles.items()), experiment.design, experiment.settings.figures.by_trial
    plots = []
    for first in range(0, len(things), 3):
        own = {
            f"{stem}_{x}": f"{title}\n{axes[x]}" for stem, title in things[first : first + 3] for x in axes
        }
        file = f"{name}-{first // 3 + 1}" if first else name
        plots.append(by_group(file, name.capitalize(), table, design, own, remark, by_trial=by_trial))
    return plots


def over_time(
    name: str, title: str, bins: pd.DataFrame, design: Design, measures: Mapping[str, str], bin_s: float
) -> Plot:
    """The same for bins of time, which start `from_s`. Give rates and shares, since the last bin may be short."""
    phase = bins["phase"].map(design.phases.index)
    bins = bins.drop(columns=["day", "trial", "probe"]).assign(
        step=bins.groupby([phase, "from_s"]).ngroup(),
        part=bins["phase"],
        tick=(bins["from_s"] / 60).map("{:.4g}".format),
        axis="Start of bin (min)",
    )
    remark = f"Bins are {bin_s:g} s long. An animal's sessions of one phase are averaged."
    return by_group(name, title, bins, design, measures, remark)


def facets(table: pd.DataFrame, design: Design) -> dict[str, pd.DataFrame]:
    """The rows for each panel of curves, by its title. Many crossed groups are split by their first short factor."""
    short = [n for n, levels in enumerate(design.factors.values()) if 1 < len(levels) <= MOST_FACETS]
    if table["group"].nunique() <= MOST_CURVES or len(design.factors) == 1 or not short:
        return {"": table}
    level_of = {name: cell[short[0]] for name, cell in zip(design.levels, design.cells, strict=True)}
    levels = table["group"].map(lambda name: level_of.get(name, name))
    in_order = dict.fromkeys(level_of.get(name, name) for name, _ in design.groups(table))
    return {level: table[levels == level] for level in in_order}


def group_legend(figure: Figure, table: pd.DataFrame, design: Design, *, markers: bool = True) -> None:
    colours, shapes = group_colours(design), group_markers(design)
    handles = {
        f"{name} (n = {own['animal'].nunique()})": Line2D(
            [], [], color=colours[name], marker=shapes[name] if markers else "", markersize=4
        )
        for name, own in design.groups(table)
    }
    legend_of(figure, handles)


def _columns(measures: int, places: int, groups: int) -> int:
    if places > MOST_NARROW or (places == 1 and groups > 6):
        return min(measures, 1 if places > MOST_NARROW and measures <= 3 else 2)
    if measures == 5 and places * groups <= 4:
        return measures
    return 2 if measures == 4 and max(places, groups) > 4 else measures if measures <= 4 else 3


def _draw_measures(
    table: pd.DataFrame,
    design: Design,
    measures: Mapping[str, str],
    places: int,
    chance: Mapping[str, float],
    *,
    by_trial: bool,
) -> Figure:
    groups, shown = table["group"].nunique(), facets(table, design) if places > 1 else {"": table}
    if len(shown) == 1:
        columns = _columns(len(measures), places, groups)
    else:
        columns = len(shown) * (
            2 if len(shown) == 2 and len(measures) > 4 and places <= MOST_NARROW / 2 else 1
        )
    drawn = [(measure, title) for measure in measures for title in shown]
    rows = -(-len(drawn) // columns)
    is_small = (len(drawn) == 1 and places <= MOST_NARROW and groups <= 6) or (
        len(drawn) == 2 and places == 1 and groups <= 2
    )
    names_in = 0.6 * (places == 1 and groups > 3)
    figure, grid = panels(
        rows,
        columns,
        0.5 + 0.04 * groups + (names_in + (2 if rows <= 3 else 1.65)) * rows,
        width_in=COLUMN_IN if is_small else WIDTH_IN,
        used=len(drawn),
    )
    for axes, (measure, title) in zip(grid.flat, drawn, strict=False):
        draw_groups(axes, shown[title], measure, design, by_trial=by_trial)
        axes.set(ylabel=measures[measure], title=wrapped(title))
        if measure in chance:
            axes.axhline(chance[measure], color="0.5", linestyle=":", linewidth=0.8, zorder=0)
        values = table[measure].dropna().astype(float)
        whole = bool((values % 1 == 0).all()) and not measure.endswith("_share")
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole))
        if measure.endswith("_share"):
            axes.yaxis.set_major_formatter(PercentFormatter(1, None if values.max() < 0.1 else 0))
    for row in grid.reshape(-1, len(shown)) if len(shown) > 1 else ():
        limits = [limit for axes in row for limit in axes.get_ylim()]
        for axes in row:
            axes.set(ylim=(min(limits), max(limits)), ylabel=axes.get_ylabel() * (axes is row[0]))
    measured = table[list(measures)].notna().any(axis=1)
    group_legend(figure, table.assign(animal=table["animal"].where(measured)), design)
    return figure
