"""The axis of a study's days or trials, with its phases set apart and named."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ethotrace.model.names import words
from ethotrace.plot.style import GREY, INK, SMALL_PT, letters_across, wrapped

GAP = 0.5  # between phases, in places
LEAST_GAP = 0.06  # as a share of the places, so that a word fits in it among many trials
_OPTIONAL = {"phase": "", "part": "", "probe": False, "day": "", "trial": "", "change": ""}


def along_time(located: pd.DataFrame, *, by_trial: bool = False) -> pd.DataFrame:
    """A table from `Design.locate`, with each row's place `x` on the axis, and that place's `tick` and `axis`.

    The trials of one day share a place, unless they are probes or their phase has only that day. Places with the same
    `line` may be joined. A column `change` may say what happened just before a phase's first trial.
    """
    located = located.assign(**{name: blank for name, blank in _OPTIONAL.items() if name not in located})
    steps = located.drop_duplicates("step").set_index("step").sort_index()
    days = steps.groupby("phase")["day"].transform("nunique")
    daily = (days > 1) & (steps["day"] != "") & ~steps["probe"] & (not by_trial)
    first = steps.index.to_series()
    first = first.mask(daily, first.groupby([steps["phase"], steps["day"]]).transform("min"))
    if daily.any():
        whole_day = daily | (steps.groupby(["phase", "day"])["day"].transform("size") == 1)
        named = steps["day"].where(whole_day, (steps["day"] + "." + steps["trial"]).str.strip("."))
        steps = steps.assign(tick=named, axis="Day" if whole_day.all() else "Day, or day.trial")
    places = steps.loc[first.unique()]
    stretch, line = ((places[name] != places[name].shift()).cumsum() - 1 for name in ("phase", "part"))
    x = np.arange(len(places)) + stretch * max(GAP, LEAST_GAP * len(places))
    places = places[["tick", "axis"]].assign(x=x, stretch=stretch, line=line)
    place = located["step"].map(first)
    return located.assign(**{name: place.map(column) for name, column in places.items()})


def occasion_name(row: pd.Series) -> str:
    """Such as `Day 3, trial 6`, for a row that a design has located."""
    if "day.trial" not in row["axis"].casefold():
        return f"{row['axis']} {row['tick']}" if row["axis"] else ""
    return f"Day {row['tick']}" if row["tick"] == row["day"] else f"Day {row['day']}, trial {row['trial']}"


def name_occasions(ax: Axes, placed: pd.DataFrame) -> None:
    """Name as many places of a table from `along_time` as fit, and above them the phases."""
    places = placed.sort_values("step").drop_duplicates("x")
    left, right = places["x"].min() - 0.6, places["x"].max() + 0.6
    letters = letters_across(ax) / (right - left)  # at each place
    every = int(np.ceil((places["tick"].str.len().max() + 1) / letters))
    shown, stretches = [], [own for _, own in places.groupby("stretch")]
    for own, following in zip(stretches, [*stretches[1:], None], strict=True):
        last = np.inf if following is None else following["x"].min() - every
        shown.append(own[own["x"] <= last].iloc[::every])
    ticks = pd.concat(shown)
    ax.set_xticks(ticks["x"], ticks["tick"])
    ax.set(xlabel=places["axis"].iloc[0], xlim=(left, right))
    if len(stretches) > 1:
        _name_phases(ax, stretches, letters)


def _name_phases(ax: Axes, stretches: list[pd.DataFrame], letters: float) -> None:
    starts, ends = (np.array([own["x"].iloc[end] for own in stretches]) for end in (0, -1))
    borders = (ends[:-1] + starts[1:]) / 2
    for x, own in zip(borders, stretches[1:], strict=True):
        change = own["change"].iloc[0]
        ax.axvline(x, color=INK if change else GREY, linestyle="--" if change else ":", linewidth=0.6)
        if change:
            ax.text(
                x,
                0.99,
                change,
                transform=ax.get_xaxis_transform(),
                size=6,
                rotation=90,
                ha="center",
                va="top",
                bbox={"facecolor": "white", "linewidth": 0, "pad": 0.5},
            )
    names = [words(own["phase"].iloc[0]) for own in stretches]
    room = (letters * (ends - starts + (starts[1:] - ends[:-1]).min())).astype(int)
    fit = [all(len(word) <= most for word in name.split()) for name, most in zip(names, room, strict=True)]
    names = [
        wrapped(name, max(1, most) if fits else 12) for name, most, fits in zip(names, room, fit, strict=True)
    ]
    ax.xaxis.remove_overlapping_locs = False
    ax.tick_params("x", which="minor", bottom=False, labelbottom=False, labeltop=True, pad=0)
    ax.set_xticks((starts + ends) / 2, names, minor=True, size=SMALL_PT)
    for label, fits in zip(ax.get_xticklabels(minor=True), fit, strict=True):
        label.set_rotation(0 if fits else 90)
