"""Figures of the body's outline: in one episode, and in the shape model."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.detection import Subject
from ethotrace.assays.emesis.episode import amplitude_of, interval_s
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.signal import retch_signal
from ethotrace.model import Array, Span
from ethotrace.plot.style import COLUMN_IN, FAINT, GROUP_COLOURS, INK, WIDTH_IN, Plot, panels
from ethotrace.shape.landmarks import NOSE, TAIL, as_complex
from ethotrace.shape.model import ShapeModel

MOST_MODES = 4


def clear_episode(
    subjects: Sequence[Subject], counted: Sequence[Sequence[Span]], band: Band, huang: Huang | None
) -> Plot:
    measured = [(x, s) for s, own in zip(subjects, counted, strict=True) for x in own if x.events_s]
    example, subject = max(
        measured,
        key=lambda pair: (
            round(pair[0].confidence, 1),
            min(len(pair[0].events_s), 7),
            np.nan_to_num(amplitude_of(pair[0])),
        ),
    )
    return Plot(
        "episode",
        "A clear episode",
        f"From recording {subject.recording.id}. Left, the retch signal with each retch marked. Right, "
        "the mean outline at the retches and between them, with the nose upwards.",
        partial(_episode, subject, example, band, huang),
    )


def shape_modes(recording: str, shape: ShapeModel) -> Plot:
    caption = (
        f"For recording {recording}: the mean outline with its 40 landmarks, the 10 anatomical "
        "ones filled, and the main modes from −2 (blue) to +2 (red) standard deviations, with their shares "
        "of the model's variance."
    )
    return Plot("shape-modes", "The shape model", caption, partial(_shape_modes, shape))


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
    modes = min(MOST_MODES, len(shape.modes))
    figure, (row,) = panels(
        1, 1 + modes, 2, width_in=WIDTH_IN if modes > 2 else COLUMN_IN, sharex=True, sharey=True
    )
    mean = _outline(row[0], shape.mean, color=FAINT)
    row[0].plot(
        mean.real, mean.imag, "o", color=INK, markerfacecolor="white", markersize=2.5, markeredgewidth=0.5
    )
    row[0].plot(mean.real[::4], mean.imag[::4], "o", color=INK, markersize=3)
    row[0].set_title("Mean")
    for number, axes in enumerate(row[1:]):
        for deviations in (-2, -1, 0, 1, 2):
            points = shape.mean + deviations * np.sqrt(shape.variances[number]) * shape.modes[number]
            _outline(axes, points, color=colormaps["coolwarm"](0.5 + deviations / 4), linewidth=0.9)
        axes.set_title(f"Mode {number + 1}, {shape.variances[number] / shape.variances.sum():.0%}")
    return figure
