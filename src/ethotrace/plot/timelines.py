"""Spans along time."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ethotrace.model import Array, Spans
from ethotrace.model.names import words
from ethotrace.plot.style import FAINT, axes_or_new, class_colours

HALF_HEIGHT = 0.42  # of a bar, in rows
MOST_VECTORS = 2000  # more bars are drawn as a picture, to keep the file small


def timeline(spans: Spans, *, ax: Axes | None = None) -> Axes:
    """Draw spans as coloured bars, with a row for each recording. Grey is observed time that has no span.

    Parameters
    ----------
    spans : Spans
        Each is at least a line wide, so a brief one in a long recording looks longer than it was.
    ax : matplotlib.axes.Axes, optional
        By default a new figure is made. Call `ax.legend()` to name the colours.

    Returns
    -------
    matplotlib.axes.Axes
        With seconds on each recording's own clock along x.

    Examples
    --------
    >>> ax = et.plot.timeline(et.Study("MAZE").results.timeline)
    >>> ax.get_xlabel()
    'Time (s)'
    """
    ax = axes_or_new(ax)
    rows = {name: row for row, name in enumerate(dict.fromkeys([*spans.observed, *spans.by_recording]))}
    for name, seen in spans.observed.items():
        draw_bars(ax, seen.start_s, seen.end_s, np.full(len(seen), rows[name]), [FAINT])
    for label, colour in class_colours(spans.classes).items():
        if own := spans.with_spans(x for x in spans if x.answers[0] == label):
            bars = draw_bars(ax, own.start_s, own.end_s, np.array([rows[x.recording] for x in own]), [colour])
            bars.set(label=words(label), edgecolor=colour, linewidth=0.5)
    ax.autoscale_view()
    ax.set_yticks(list(rows.values()), list(rows))
    ax.set(xlabel="Time (s)", ylim=(max(len(rows), 1) - 0.4, -0.6))
    return ax


def draw_bars(ax: Axes, left: Array, right: Array, row: Array, colours: Sequence[str]) -> PolyCollection:
    heights = np.asarray(row)[:, None] + HALF_HEIGHT * np.array([-1, 1, 1, -1])
    corners = np.stack([np.c_[left, left, right, right], heights], axis=2)
    bars = PolyCollection(
        list(corners), facecolors=colours, linewidths=0, rasterized=len(corners) > MOST_VECTORS
    )
    ax.add_collection(bars)
    return bars
