"""The elevated plus maze: how much of its time on the arms an animal spends on the open ones."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from ethotrace.assays import zones
from ethotrace.assays.base import Template
from ethotrace.assays.procedure import Procedure, Trial, ratio
from ethotrace.model import Arena, Array, Measure, Recording
from ethotrace.paths.mazes import maze_of, share_in

ARMS = ("closed", "open", "closed", "open")
FEWEST_ANIMALS = 4  # whose preference says which arms are closed: one alone may well prefer the open ones


def fault(arena: Arena, _: Recording) -> str | None:
    if {"open", "closed"} <= arena.shapes_of_zones.keys():
        return None
    return "its arena needs the zones `open` and `closed`. Draw it from the template, with `ethotrace open`."


def measure(trial: Trial) -> dict[str, float]:
    row = zones.measure(trial.path, trial.zones)
    seconds, entries = (
        [row[f"zone_{arm}_{what}"] for arm in ("open", "closed")] for what in ("s", "entries")
    )
    return {
        "open_time_share": ratio(seconds[0], sum(seconds)),
        "open_entries_share": ratio(entries[0], sum(entries)),
        "arm_entries": sum(entries),
    }


def notes(measures: pd.DataFrame) -> list[str]:
    unusual = measures["open_time_share"].median() > 0.5
    return [
        "Most of the time on the arms was on the open ones, which is unusual. Check which are `open`."
    ] * int(unusual)


def closed_first(points: Mapping[str, complex], paths: Sequence[Array]) -> tuple[list[str], str]:
    """By the points' names; or else the arms that the animals preferred; or else those at the top and the bottom."""
    middle = np.mean(list(points.values()))
    names = sorted(points, key=lambda x: -abs(points[x] - middle))
    ends = sorted(names[:8], key=lambda x: points[x].imag)

    def starting(first: str) -> list[str]:
        return [first, *(x for x in names if x != first)]

    def in_closed(first: str) -> float:
        drawn = maze_of(np.array([(points[x].real, points[x].imag) for x in starting(first)]), ARMS)["zones"]
        return float(np.mean([share_in([x for x in drawn if x["name"] == "closed"], xy) for xy in paths]))

    if named := [x for x in ends if "clos" in x]:
        return starting(named[0]), ""
    first, why = ends[0], "nothing in the files says which they are"
    if len(paths) >= FEWEST_ANIMALS:
        first, why = max(ends, key=in_closed), "the animals spent the most time there"
    return starting(
        first
    ), f"The arm with the point {first} and its opposite were taken as closed, since {why}."


ASSAY = Procedure(
    title="The open arms",
    template=Template(
        "Click the maze's 12 corners in any order, but begin at the end of a closed arm.",
        12,
        partial(maze_of, names=ARMS),
        closed_first,
    ),
    fault=fault,
    measure=measure,
    compared={
        Measure("open_time_share", family="plus maze"): "Time on open arms,\nof that on all arms",
        Measure("open_entries_share", family="plus maze"): "Entries to open arms,\nof those to all arms",
        Measure("arm_entries", "count", exposure="observed_s", family="activity"): "Entries to all arms",
    },
    methods="Time and entries on the open arms are shares of those on all four arms, without the hub.",
    notes=notes,
).as_assay()
