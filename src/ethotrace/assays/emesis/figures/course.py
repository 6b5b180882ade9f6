"""Figures of when the episodes came, on the clock of the injection."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace.assays.emesis.tally import Animals
from ethotrace.assays.figures import facets, group_legend
from ethotrace.model import Design
from ethotrace.plot.groups import spread_out
from ethotrace.plot.style import COLUMN_IN, INK, WIDTH_IN, Plot, group_colours, group_markers, panels, wrapped
from ethotrace.plot.survival import draw_survival

BIN_WIDTHS_S = (10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 14400, 21600, 43200, 86400)
MOST_BINS = 36


def latency(totals: pd.DataFrame, design: Design) -> Plot:
    """`totals` has a row for each animal."""
    known = totals.dropna(subset=["latency_s", "had_emesis"])
    caption = (
        "Kaplan–Meier curves of the time to the first episode. An upright mark is an animal whose observation ended "
        "with none."
    )
    if unknown := len(totals) - len(known):
        caption += f" Animals with no single known latency are left out: {unknown} of {len(totals)}."
    return Plot("latency", "Latency to the first episode", caption, partial(_latency, known, design))


def raster(animals: Animals, acute_s: float, design: Design) -> Plot:
    return Plot(
        "raster",
        "Every episode of every animal",
        "Each tick is an episode. Grey shows when the animal was observed."
        + " A dashed line ends the acute phase." * any(acute_s < x.end_s for x in animals.values()),
        partial(_raster, animals, acute_s, design),
    )


def time_course(animals: Animals, design: Design) -> Plot:
    end_s = max(1, *(tally.end_s for tally in animals.values()))
    width_s = next((x for x in BIN_WIDTHS_S if end_s <= MOST_BINS * x), BIN_WIDTHS_S[-1])
    unit, seconds = _unit(end_s)
    return Plot(
        "time-course",
        "Time course",
        f"Episodes per unit of time observed, in bins of {width_s / seconds:g} {unit}. Mean ± SEM over the animals "
        "that were observed for a quarter of the bin or more.",
        partial(_time_course, animals, end_s, width_s, design),
    )


def _unit(span_s: float) -> tuple[str, int]:
    return ("h", 3600) if span_s > 4 * 3600 else ("min", 60) if span_s > 600 else ("s", 1)


def _names(animals: Animals) -> pd.DataFrame:
    return pd.DataFrame(list(animals), columns=["group", "animal"])


def _latency(known: pd.DataFrame, design: Design) -> Figure:
    shown, colours = facets(known, design), group_colours(design)
    width_in = COLUMN_IN if len(shown) == 1 else WIDTH_IN
    figure, (row,) = panels(1, len(shown), 2.8, width_in=width_in, sharex=True, sharey=True)
    unit, seconds = _unit(end_s := known["latency_s"].max())
    for axes, (title, rows) in zip(row, shown.items(), strict=True):
        groups = dict(design.groups(rows))
        # Each curve is thinner than the one beneath it, so that none is hidden where they coincide.
        for width_pt, (name, own) in zip(np.linspace(2.2, 0.9, len(groups)), groups.items(), strict=True):
            times, seen = own["latency_s"].to_numpy(float) / seconds, own["had_emesis"].to_numpy(bool)
            draw_survival(axes, times, seen, colours[name], width_pt)
        axes.set(title=wrapped(title), xlabel=f"Time since injection ({unit})")
        axes.set_xlim(0, 1.03 * max(end_s, 1) / seconds)
    row[0].set_ylabel("Animals with no episode yet")
    group_legend(figure, known, design, markers=False)
    return figure


def _raster(animals: Animals, acute_s: float, design: Design) -> Figure:
    figure, ((axes,),) = panels(1, 1, 1 + np.clip(7 / len(animals), 0.11, 0.2) * len(animals))
    colours = group_colours(design)
    end_s = max(tally.end_s for tally in animals.values())
    unit, seconds = _unit(end_s)
    for row, ((group, _), tally) in enumerate(animals.items()):
        seen = np.c_[tally.observed.start_s, tally.observed.end_s - tally.observed.start_s] / seconds
        axes.broken_barh(seen, (row - 0.4, 0.8), color="#ececec", linewidth=0, rasterized=len(seen) > 500)
        axes.vlines(tally.episodes["since_injection_s"] / seconds, row - 0.4, row + 0.4, colours[group])
    if acute_s < end_s:
        axes.axvline(acute_s / seconds, color=INK, linestyle="--", linewidth=0.8)
    axes.set_yticks(range(len(animals)), [animal for _, animal in animals])
    axes.set(xlabel=f"Time since injection ({unit})", ylabel="Animal", ylim=(len(animals) - 0.4, -0.6))
    axes.margins(x=0.005)
    for tick, (group, _) in zip(axes.get_yticklabels(), animals, strict=True):
        tick.set_color(colours[group])
    group_legend(figure, _names(animals), design, markers=False)
    return figure


def _time_course(animals: Animals, end_s: float, width_s: float, design: Design) -> Figure:
    shown, colours, markers = facets(_names(animals), design), group_colours(design), group_markers(design)
    figure, grid = panels(len(shown), 1, 0.9 + 1.5 * len(shown), sharex=True, sharey=True)
    unit, seconds = _unit(end_s)
    per, per_s = ("minute", 60) if unit == "s" else ("hour", 3600)
    edges_s = np.arange(0, end_s + width_s - 1e-3, width_s)
    for axes, (title, rows) in zip(grid.flat, shown.items(), strict=True):
        groups = dict(design.groups(rows))
        for aside, (name, own) in zip(spread_out(len(groups), 0.3), groups.items(), strict=True):
            bins = [animals[name, animal].between(edges_s) for animal in own["animal"]]
            rates = pd.DataFrame([x["episodes_per_hour"].where(x["observed_s"] >= width_s / 4) for x in bins])
            rates *= per_s / 3600
            middle = (edges_s[:-1] + width_s * (0.5 + aside)) / seconds
            axes.errorbar(
                middle,
                rates.mean(),
                rates.sem(),
                marker=markers[name],
                color=colours[name],
                ms=3,
                elinewidth=0.6,
            )
        axes.set(title=wrapped(title, 80), ylabel=f"Episodes per {per}")
    top = axes.get_ylim()[1]
    axes.set(
        xlabel=f"Time since injection ({unit})", xlim=(0, edges_s[-1] / seconds), ylim=(-0.03 * top, top)
    )
    group_legend(figure, _names(animals), design)
    return figure
