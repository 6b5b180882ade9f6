"""The figures of an emesis report, after those of Huang et al. 2011."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.detection import Subject
from ethotrace.assays.emesis.episode import amplitude_of, interval_s
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.signal import retch_signal
from ethotrace.assays.emesis.tally import Tally
from ethotrace.model import Array, Design, Span
from ethotrace.plot.style import FAINT, GROUP_COLOURS, INK, Plot, group_colours, legend_columns, panels
from ethotrace.shape.landmarks import NOSE, TAIL, as_complex
from ethotrace.shape.model import ShapeModel

Animals = Mapping[tuple[str, str], Tally]  # by group and animal
_AXES = {
    "duration_s": "Duration (s)",
    "retches": "Retches",
    "interval_ms": "Interval between retches (ms)",
    "rate_hz": "Rate (Hz)",
    "amplitude": "Amplitude (body lengths)",
}


def all_figures(
    subjects: Sequence[Subject],
    counted: Sequence[Sequence[Span]],
    animals: Animals,
    every: pd.DataFrame,
    acute_s: float,
    band: Band,
    huang: Huang | None,
    design: Design,
) -> list[Plot]:
    """`every` has the episodes of each source, with their group and animal."""
    colours = {
        name: x for name, x in group_colours(design).items() if any(name == group for group, _ in animals)
    }
    episodes = every[(every["source"] == "counted") & (every["phase"] != "before")].dropna(subset="retches")
    plots = [
        Plot(
            "raster",
            "Every episode of every animal",
            "Each tick is an episode. Grey shows when the animal was observed."
            + " A dashed line ends the acute phase." * any(acute_s < x.end_s for x in animals.values()),
            partial(_raster, animals, acute_s, colours),
        ),
        Plot(
            "time-course",
            "Time course",
            "Mean ± SEM over the animals that were observed for a quarter of the bin or more, "
            "per unit of time observed.",
            partial(_time_course, animals, colours),
        ),
    ]
    if len(episodes):
        measured = [(x, s) for s, own in zip(subjects, counted, strict=True) for x in own if x.events_s]
        example, subject = max(
            measured,
            key=lambda pair: (
                round(pair[0].confidence, 1),
                min(len(pair[0].events_s), 7),
                np.nan_to_num(amplitude_of(pair[0])),
            ),
        )
        plots += [
            Plot(
                "retches",
                "Retches in each episode",
                f"Against the episode's duration, and their distribution: {len(episodes):,} episodes of "
                f"{episodes['animal'].nunique()} animals.",
                partial(_retches, episodes, colours),
            ),
            Plot(
                "phases",
                "Episodes in the acute and the delayed phase",
                "Each dot is one animal's mean. Bars are the mean of those means ± SEM.",
                partial(_phases, episodes[episodes["phase"] != "unknown"], colours),
            ),
            Plot(
                "episode",
                "A clear episode",
                f"From recording {subject.recording.id}. Left, the retch signal with each retch marked. Right, "
                "the mean outline at the retches and between them, with the nose upwards.",
                partial(_episode, subject, example, band, huang),
            ),
        ]
    if shape := subjects[0].video.shape:
        caption = (
            f"For recording {subjects[0].recording.id}: the mean outline with its 40 landmarks, the 10 anatomical "
            "ones filled, and the main modes from −2 (blue) to +2 (red) standard deviations, with their shares "
            "of the model's variance."
        )
        plots.append(Plot("shape-modes", "The shape model", caption, partial(_shape_modes, shape)))
    return plots


def _unit(span_s: float) -> tuple[str, int]:
    return ("h", 3600) if span_s > 4 * 3600 else ("min", 60) if span_s > 600 else ("s", 1)


def _legend(figure: Figure, axes: Axes, colours: Mapping[str, str]) -> None:
    handles = [axes.plot([], [], "s", color=colour)[0] for colour in colours.values()]
    figure.legend(handles, list(colours), loc="outside upper right", ncols=legend_columns(colours))


def _raster(animals: Animals, acute_s: float, colours: Mapping[str, str]) -> Figure:
    figure, ((axes,),) = panels(1, 1, 1 + 0.2 * len(animals))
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
    _legend(figure, axes, colours)
    return figure


def _time_course(animals: Animals, colours: Mapping[str, str]) -> Figure:
    figure, ((axes,),) = panels(1, 1, 2.4)
    end_s = max(1, *(tally.end_s for tally in animals.values()))
    unit, seconds = _unit(end_s)
    per, per_s = ("hour", 3600) if unit == "h" else ("minute", 60)
    width_s = seconds if seconds > 1 else 10 if end_s < 120 else 60
    edges_s = np.arange(0, end_s + width_s - 1e-3, width_s)
    for place, (group, colour) in enumerate(colours.items()):
        bins = [x.between(edges_s) for (g, _), x in animals.items() if g == group]
        rates = pd.DataFrame([x["episodes_per_hour"].where(x["observed_s"] >= width_s / 4) for x in bins])
        rates *= per_s / 3600
        middle = (edges_s[:-1] + width_s * (0.5 + 0.08 * (place - (len(colours) - 1) / 2))) / seconds
        axes.errorbar(
            middle, rates.mean(), rates.sem(), fmt="o-", color=colour, markersize=2.5, elinewidth=0.6
        )
    axes.set(
        xlabel=f"Time since injection ({unit})", ylabel=f"Episodes per {per}", xlim=(0, edges_s[-1] / seconds)
    )
    axes.set_ylim(0, 1.04 * axes.get_ylim()[1])
    _legend(figure, axes, colours)
    return figure


def _retches(episodes: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    figure, ((scatter, histogram),) = panels(1, 2, 2.5)
    counts = [episodes.loc[episodes["group"] == group, "retches"].astype(int) for group in colours]
    scatter.scatter(
        episodes["duration_s"],
        episodes["retches"],
        12,
        episodes["group"].map(colours).tolist(),
        alpha=0.7,
        linewidths=0,
    )
    scatter.set(xlabel=_AXES["duration_s"], ylabel="Retches", xlim=0, ylim=0)
    bins = np.arange(0.5, episodes["retches"].max() + 1)
    histogram.hist(counts, bins, stacked=True, color=list(colours.values()), rwidth=0.85)
    histogram.set(xlabel="Retches", ylabel="Episodes")
    for axis in (scatter.yaxis, histogram.xaxis, histogram.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    _legend(figure, scatter, colours)
    return figure


def _phases(episodes: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    figure, (row,) = panels(1, len(_AXES), 2.4)
    means = episodes.groupby(["group", "phase", "animal"])[list(_AXES)].mean().astype(float)
    width = 0.8 / len(colours)
    for axes, (measure, title) in zip(row, _AXES.items(), strict=True):
        for (group, phase), values in means[measure].groupby(["group", "phase"]):
            x = (phase == "delayed") - 0.4 + width * (list(colours).index(group) + 0.5)
            axes.bar(x, values.mean(), 0.9 * width, color=colours[group], alpha=0.3)
            axes.errorbar(x, values.mean(), values.sem(), color=INK, linewidth=0.8, capsize=2)
            spread = np.linspace(-0.3, 0.3, len(values) + 2)[1:-1] * width
            axes.plot(x + spread, values, "o", color=colours[group], markersize=2.5)
        axes.set_xticks([0, 1], ["acute", "delayed"])
        axes.set(ylabel=title, xlim=(-0.55, 1.55))
    _legend(figure, row[0], colours)
    return figure


def _episode(subject: Subject, episode: Span, band: Band, huang: Huang | None) -> Figure:
    figure, ((trace, body),) = panels(1, 2, 2.4, width_ratios=[4, 1])
    margin_s = 2 / band[0]
    outlines = subject.video.outlines(episode.start_s - margin_s, episode.end_s + margin_s)
    time_s, points = outlines.time_s, as_complex(outlines.points)
    signal = (
        huang.signal(points)
        if huang
        else retch_signal(outlines, subject.video.footage.frame_s, band, episode)
    )
    trace.axvspan(episode.start_s, episode.end_s, color="#ececec", linewidth=0)
    trace.plot(time_s, signal, ".-", color=INK, markersize=3, linewidth=0.8)
    retches_s = np.array(episode.events_s)
    trace.plot(
        retches_s,
        np.full(len(retches_s), 0.98),
        "v",
        color=GROUP_COLOURS[1],
        markersize=4,
        transform=trace.get_xaxis_transform(),
    )
    trace.set(
        xlabel="Time in the recording (s)",
        ylabel="Maximal-retch component" if huang else "Movement (body lengths)",
    )
    trace.ticklabel_format(axis="x", useOffset=False)
    trace.margins(y=0.15)
    rests_s = retches_s - np.nan_to_num(interval_s(episode), nan=1 / band[0]) / 2
    for name, times_s, colour in (
        ("between", rests_s, GROUP_COLOURS[0]),
        ("at a retch", retches_s, GROUP_COLOURS[1]),
    ):
        _outline(
            body,
            np.nanmean(points[np.abs(time_s[:, None] - times_s).argmin(axis=0)], axis=0),
            color=colour,
            label=name,
        )
    body.legend(loc="upper center", bbox_to_anchor=(0.5, 0))
    return figure


def _outline(axes: Axes, points: Array, **look: object) -> Array:
    upright = (points - points.mean()) * 1j * np.exp(-1j * np.angle(points[NOSE] - points[TAIL]))
    closed = np.append(upright, upright[0])
    axes.plot(closed.real, closed.imag, **look)  # type: ignore[arg-type]
    axes.set_aspect("equal")
    axes.set_axis_off()
    return upright


def _shape_modes(shape: ShapeModel) -> Figure:
    figure, (row,) = panels(1, 5, 2, sharex=True, sharey=True)
    mean = _outline(row[0], shape.mean, color=FAINT)
    row[0].plot(
        mean.real, mean.imag, "o", color=INK, markerfacecolor="white", markersize=2.5, markeredgewidth=0.5
    )
    row[0].plot(mean.real[::4], mean.imag[::4], "o", color=INK, markersize=3)
    row[0].set_title("Mean")
    for number, axes in enumerate(row[1:]):
        axes.set_axis_off()
        for deviations in (-2, -1, 0, 1, 2) if number < len(shape.modes) else ():
            points = shape.mean + deviations * np.sqrt(shape.variances[number]) * shape.modes[number]
            _outline(axes, points, color=colormaps["coolwarm"](0.5 + deviations / 4), linewidth=0.9)
            axes.set_title(f"Mode {number + 1}, {shape.variances[number] / shape.variances.sum():.0%}")
    return figure
