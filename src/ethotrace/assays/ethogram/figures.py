"""The ethogram, and behaviours by group and over time."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace.assays import figures
from ethotrace.assays.experiment import Experiment
from ethotrace.model import Spans
from ethotrace.model.names import words
from ethotrace.plot.style import FAINT, Plot, class_colours, class_legend, panels, wrapped
from ethotrace.plot.timelines import draw_bars

MOST_ROWS = 40  # recordings in one ethogram
_AXES = {"share": "Share of time", "bouts": "Bouts", "latency_s": "Latency (s)"}
_REMARK = "Where a behaviour never occurred, its latency is the length of the recording."


def all_figures(
    experiment: Experiment, ethogram: Spans, measures: pd.DataFrame, bins: pd.DataFrame
) -> list[Plot]:
    layout, design, names = experiment.layout, experiment.design, ethogram.vocabulary
    titles = {f"behaviour_{name}": wrapped(words(name).capitalize()) for name in names}
    trials = layout.merge(measures, on="recording")
    plots = figures.in_threes("behaviours", trials, experiment, titles, _AXES, _REMARK)
    if bins["from_s"].any():
        axes = {f"{stem}_share": f"{title}\nShare of time" for stem, title in titles.items()}
        located, bin_s = layout.merge(bins, on="recording"), experiment.settings.behaviours.bin_s
        plots.append(
            figures.over_time("behaviours-over-time", "Behaviours over time", located, design, axes, bin_s)
        )
    order = [name for _, own in design.groups(trials) for name in own["recording"]]
    caption = "Each recording has a lane for each behaviour, and the groups follow each other. Grey is observed time."
    for number, first in enumerate(range(0, len(order), MOST_ROWS), 1):
        draw = partial(draw_ethogram, {x: ethogram.of(x) for x in order[first : first + MOST_ROWS]})
        plots.append(Plot(f"ethogram-{number}" if first else "ethogram", "Ethogram", caption, draw))
    return plots


def draw_ethogram(rows: dict[str, Spans]) -> Figure:
    """`rows` are the spans of one recording each, by their titles."""
    colours = class_colours(next(iter(rows.values())).vocabulary)
    lanes = len(colours) + 1
    figure, ((axes,),) = panels(1, 1, min(9.0, 0.9 + len(rows) * max(0.16, 0.08 * lanes)))
    longest_s = max(seen.end_s.max(initial=0) for own in rows.values() for seen in own.observed.values())
    unit, unit_s = ("h", 3600) if longest_s > 10_000 else ("min", 60) if longest_s > 400 else ("s", 1)
    for lane, (name, colour) in enumerate(colours.items()):
        seen = [(row, x) for row, own in enumerate(rows.values()) for x in own.observed.values()]
        bouts = [(row, own.labelled(name).intervals()) for row, own in enumerate(rows.values())]
        for found, shade in ((seen, FAINT + "70"), (bouts, colour)):
            left, right, row = np.concatenate(
                [[x.start_s, x.end_s, np.full(len(x), n)] for n, x in found], axis=1
            )
            bars = draw_bars(axes, left / unit_s, right / unit_s, row * lanes + lane, [shade])
        bars.set(edgecolor=colour, linewidth=0.2)
    axes.autoscale_view()
    axes.set_yticks(np.arange(len(rows)) * lanes + lanes / 2 - 1, [wrapped(x, 30) for x in rows])
    axes.set(xlabel=f"Time ({unit})", ylim=(len(rows) * lanes - 1, -1))
    axes.margins(x=0.005)
    class_legend(figure, colours)
    return figure
