"""The look that all figures share. Those of reports are made without pyplot, so they need no screen."""

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain, cycle
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ethotrace.model import Design
from ethotrace.model.names import words

WIDTH_IN = 7.2  # two journal columns
COLUMN_IN = 3.5
SMALL_PT = 7  # of ticks and legends
LETTERS_PER_IN = 17  # at that size
ORIENTATION = "Video and tracks in pixels are shown as they were filmed; in other tracks, y runs upward."
INK = "#222222"
FAINT = "#c8c8c8"
GREY = "#888888"
# Okabe and Ito's palette, and then four of Paul Tol's.
GROUP_COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"),
    *("#882255", "#999933", "#332288", "#44AA99"),
)
MARKERS = "os^Dv"
# Paul Tol's muted palette, which colour-blind readers can tell apart; and then more, for a lab's own classes.
CLASS_COLOURS = (
    "#332288",
    "#88CCEE",
    "#44AA99",
    "#999933",
    "#DDCC77",
    "#CC6677",
    "#AA4499",
    "#882255",
    "#117733",
)
FURTHER_COLOURS = ("#000000", "#EE7733", "#0077BB", "#777777", "#CC3311", "#BBCC33")


@dataclass(frozen=True)
class Plot:
    """A figure for the report, drawn only when it is needed."""

    name: str  # its file name, without the ending
    title: str
    caption: str
    draw: Callable[[], Figure]


def style() -> AbstractContextManager[None]:
    """The settings under which figures are drawn and saved."""
    return mpl.rc_context(
        {
            "font.size": 8,
            "axes.titlesize": 8,
            "xtick.labelsize": SMALL_PT,
            "ytick.labelsize": SMALL_PT,
            "legend.fontsize": SMALL_PT,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "lines.linewidth": 1.2,
            "text.parse_math": False,  # a name with dollar signs stays as it was typed
            "svg.fonttype": "none",
            "svg.hashsalt": "ethotrace",
        }
    )


def panels(
    rows: int,
    columns: int,
    height_in: float,
    *,
    width_in: float = WIDTH_IN,
    used: int | None = None,
    **options: Any,
) -> tuple[Figure, Any]:
    """A figure of a journal's width, and its axes as a (rows, columns) array. Any after the `used` are hidden."""
    figure = Figure(figsize=(width_in, height_in), layout="constrained")
    grid = figure.subplots(rows, columns, squeeze=False, **options)
    for axes in grid.flat[used or grid.size :]:
        axes.set_visible(False)
    return figure, grid


def letters_across(axes: Axes) -> float:
    """About how many small letters fit along these axes, once the figure is laid out."""
    return LETTERS_PER_IN * 1.1 * axes.bbox.width / axes.figure.dpi


def wrapped(name: str, letters: int = 22) -> str:
    """A name in lines that fit beside a small panel. That of a crossed group breaks between its factors."""
    levels = name.split(", ")
    if len(name) > letters and len(levels) <= 3 and max(map(len, levels)) <= letters:
        return ",\n".join(levels)
    return textwrap.fill(name, letters, max_lines=4, placeholder="…")


def legend_columns(names: Iterable[str], width_in: float = WIDTH_IN) -> int:
    """As many as fit across a figure, and no more than fill its rows evenly."""
    lengths = [max(map(len, name.split("\n"))) for name in names] or [0]
    most = max(1, int(LETTERS_PER_IN * width_in / (max(lengths) + 6)))
    return -(-len(lengths) // -(-len(lengths) // most))


def from_above(axes: Axes) -> None:
    """Make these the axes of an arena's floor."""
    axes.set(
        aspect="equal", xticks=[], yticks=[], frame_on=False, gid=f"floor-{axes.figure.axes.index(axes)}"
    )


def as_filmed(figure: Figure) -> None:
    """In video, y runs downward."""
    for axes in figure.axes:
        if (axes.get_gid() or "").startswith("floor-"):
            axes.yaxis.set_inverted(True)


def axes_or_new(axes: Axes | None) -> Axes:
    """The caller's axes, or those of a new figure that a notebook will show."""
    if axes is not None:
        return axes
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def group_colours(design: Design) -> dict[str, str]:
    """A colour-blind-safe colour for each group, the same in every figure."""
    return dict(zip(design.shown_levels, cycle(GROUP_COLOURS)))


def group_markers(design: Design) -> dict[str, str]:
    """A shape for each group, for print without colour. With several factors it shows the last one's level."""
    *_, levels = design.factors.values()
    return dict(zip(design.shown_levels, cycle(MARKERS[: len(levels) or 1])))


def class_colours(classes: Sequence[str]) -> dict[str, str]:
    """Colours go by place in the vocabulary, so a strategy has one colour in every figure of every study."""
    return dict(zip(classes, chain(CLASS_COLOURS, cycle(FURTHER_COLOURS)), strict=False))


def class_legend(figure: Figure, colours: Mapping[str, str]) -> None:
    legend(figure, {words(name): colour for name, colour in colours.items()})


def legend(figure: Figure, colours: Mapping[str, str]) -> None:
    legend_of(figure, {name: Patch(color=colour) for name, colour in colours.items()})


def legend_of(figure: Figure, handles: Mapping[str, Artist]) -> None:
    width_in = figure.get_figwidth()
    names = [wrapped(name, int(LETTERS_PER_IN * width_in) - 10) for name in handles]
    figure.legend(
        list(handles.values()),
        names,
        loc="outside lower center",
        ncols=legend_columns(names, width_in),
        handlelength=1.5,
        columnspacing=1.2,
    )
