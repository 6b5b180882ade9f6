"""The figure of the primary results, with every animal a dot."""

import textwrap
from collections.abc import Sequence
from functools import partial
from itertools import count
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ethotrace.model import Array, Design
from ethotrace.model.names import words
from ethotrace.plot.style import COLUMN_IN, FAINT, INK, WIDTH_IN, Plot, group_colours, wrapped
from ethotrace.report import text
from ethotrace.report.primary import Result
from ethotrace.report.terms import Topic, question

MOST_TESTS = 5  # that are printed over a panel
_SMALL_PT, _LINE_PT = 6.5, 8.2  # the size and the spacing of that print
_LETTERS_PER_IN = 20
_MARGIN_IN = 0.5  # of a panel, for its axis
_HALF_WIDTH = 0.28  # of a group's dots, where groups are 1 apart
_DOT_WIDTH, _DOTS_IN_HEIGHT = 0.13, 24  # the room that a dot needs
_GAP = 0.5  # between the levels of an outer factor


def primary_figure(results: Sequence[Result], design: Design) -> Plot:
    title = "The primary result" if design.primary else "The main result"
    return Plot("primary", title, _caption(results, design), partial(_draw, results, design))


def _caption(results: Sequence[Result], design: Design) -> str:
    animals = pd.concat(result.animals for result in results)
    repeated, unit = (animals["trials"] > 1).any(), f"{design.cluster} means" if design.cluster else "animals"
    sentences = {
        f"Each dot is an animal{', as the mean of its trials' if repeated else ''}.": True,
        "Grey lines join an animal's own dots.": design.paired,
        f"Each diamond is the mean of one {design.cluster}, whose animals are in line with it.": design.cluster,
        f"Black marks are the mean ± SEM of the {unit}.": True,
        "Open dots never had the event, and lie at the time observed; such a panel has no means.": any(
            animals["censored"]
        ),
        "Over each panel are the effect, its 95% confidence interval and p.": True,
        "Effects allow for missed trials, and so may not be the plain difference of these means.": any(
            result.animals["trials"].nunique() > 1 for result in results
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _draw(results: Sequence[Result], design: Design) -> Figure:
    groups = len(design.levels)
    most = 4 if groups <= 2 else 2 if groups <= 6 else 1
    rows = -(-len(results) // most)
    columns = -(-len(results) // rows)
    width_in = COLUMN_IN if columns == 1 and most > 1 else WIDTH_IN
    room_in = width_in / columns - _MARGIN_IN
    tests = [_tests(result, design, int(room_in * _LETTERS_PER_IN)) for result in results]
    text_pt = max(map(len, tests)) * _LINE_PT
    figure = Figure(figsize=(width_in, rows * (2.5 + text_pt / 72)), layout="constrained")
    firsts: dict[str, Axes] = {}
    for place, (result, lines) in enumerate(zip(results, tests, strict=True)):
        axes = figure.add_subplot(rows, columns, place + 1, sharey=firsts.get(result.axis))
        firsts.setdefault(result.axis, axes)
        _draw_panel(axes, result, design, room_in)
        letter = f"{ascii_lowercase[place % 26]}   " if len(results) > 1 else ""
        heading = wrapped(letter + text.capital(words(result.phase)), int(room_in * _LETTERS_PER_IN * 0.8))
        axes.set_title(heading, loc="left", weight="bold", pad=text_pt + 9)
        top: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "top"}
        axes.annotate("\n".join(lines), (0, 1), (0, text_pt + 4), size=_SMALL_PT, **top)
    for axis, axes in firsts.items():
        _scale(axes, pd.concat(x.animals["value"] for x in results if x.axis == axis))
    return figure


def _tests(result: Result, design: Design, letters: int) -> list[str]:
    """Lines of print. A test has one if it fits, and otherwise breaks between its parts."""
    lines = []
    for row in result.about(design, Topic.GROUPS)[:MOST_TESTS]:
        (size, interval), ratio = text.effect(row), row.effect_type if "ratio" in row.effect_type else ""
        p_values = text.p_values(row) if pd.notna(row.p) else ["not tested"]
        *parts, last = filter(None, [f"{ratio} {size}".strip(), interval and f"95% CI {interval}", *p_values])
        lines.append(f"{question(row, design)}:")
        for part in (*(f"{x}," for x in parts), last):
            lines += [f"{lines.pop()} {part}"] if len(lines[-1]) + len(part) < letters else [part]
    return [piece for line in lines for piece in textwrap.wrap(line, letters, max_lines=3, placeholder="…")]


def _draw_panel(axes: Axes, result: Result, design: Design, room_in: float) -> None:
    *outer, inner = design.factors.values()
    numbers = np.arange(len(design.levels))
    places = dict(zip(design.levels, numbers + _GAP * (numbers // len(inner)), strict=True))
    animals, colours = result.animals[result.animals["group"].isin(places)], group_colours(design)
    animals = animals.assign(x=animals["group"].map(places) + _offsets(animals, design))
    if design.paired:
        for _, own in animals.sort_values("x").groupby("animal"):
            axes.plot(own["x"], own["value"], color=FAINT, linewidth=0.6, zorder=1)
    for group, own in animals.groupby("group"):
        faces = np.where(own["censored"], "white", colours[group])
        look: dict[str, Any] = {"alpha": 0.45 if design.cluster else 0.8, "clip_on": False, "zorder": 2}
        size = 14 if len(animals) <= 60 and not design.cluster else 8
        axes.scatter(own["x"], own["value"], size, faces, edgecolors=colours[group], linewidths=0.6, **look)
        units = own.groupby("cluster")[["x", "value"]].mean() if design.cluster else own
        if design.cluster:
            axes.plot(units["x"], units["value"], "D", ms=4, mfc=colours[group], mec=INK, mew=0.5, zorder=3)
        if not animals["censored"].any():
            mean, sem, x = units["value"].mean(), units["value"].sem(), places[group]
            axes.hlines(mean, x - _HALF_WIDTH, x + _HALF_WIDTH, INK, linewidth=1.2, zorder=4)
            axes.errorbar(x, mean, sem, color=INK, elinewidth=0.8, capsize=2.5, capthick=0.8, zorder=4)
    letters, sizes = max(6, int(15 * room_in / len(places))), animals["group"].value_counts()
    ticks = [
        f"{wrapped(cell[-1], letters)}\nn = {sizes.get(group, 0)}"
        for cell, group in zip(design.cells, places, strict=True)
    ]
    axes.set_xticks(list(places.values()), ticks, size=7)
    axes.set(ylabel=wrapped(result.axis, 32), xlim=(-0.6, max(places.values()) + 0.6))
    if outer:
        middles = np.reshape(list(places.values()), (-1, len(inner))).mean(axis=1)
        names = [wrapped(", ".join(x[:-1]), letters * len(inner)) for x in design.cells[:: len(inner)]]
        beneath = axes.secondary_xaxis("bottom")
        beneath.set_xticks(middles, names, weight="bold")
        beneath.tick_params(length=0, pad=10 + 8.5 * max(len(tick.splitlines()) for tick in ticks))


def _offsets(animals: pd.DataFrame, design: Design) -> pd.Series:
    """How far aside each dot lies: in line with its cluster or its own other dots, or else clear of its neighbours."""
    if design.cluster:
        return animals.groupby("group")["cluster"].transform(lambda names: _in_line(names, _HALF_WIDTH))
    if design.paired:
        return pd.Series(_in_line(animals["animal"], _HALF_WIDTH / 2), animals.index)
    dot = (np.ptp(np.r_[0, animals["value"]]) or 1) / _DOTS_IN_HEIGHT
    return animals.groupby("group")["value"].transform(lambda values: _swarm(values.to_numpy(), dot))


def _swarm(values: Array, dot: float) -> Array:
    """From the lowest up, each dot takes the free place that is nearest the middle."""
    places = np.full(len(values), np.nan)
    for n in np.argsort(values, kind="stable"):
        taken = set(places[np.abs(values - values[n]) < dot])
        places[n] = next(x for step in count() for x in (step, -step) if x not in taken)
    places -= (places.min() + places.max()) / 2
    return places * min(_DOT_WIDTH, 2.4 * _HALF_WIDTH / (np.ptp(places) + 1))


def _in_line(names: pd.Series, half_width: float) -> Array:
    codes, distinct = pd.factorize(names)
    return np.asarray(half_width * ((2 * codes + 1) / len(distinct) - 1))


def _scale(axes: Axes, values: pd.Series) -> None:
    """From zero, and in whole numbers if the values are."""
    if values.min() >= 0:
        axes.set_ylim(bottom=-0.03 * (values.max() or 1))
    if (values % 1 == 0).all():
        axes.yaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
