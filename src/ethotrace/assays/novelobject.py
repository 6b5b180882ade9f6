"""Novel object recognition: how much more an animal explores a new object, or one in a new place, than a known one."""

from typing import Any

import numpy as np
import pandas as pd

from ethotrace.assays.base import Template
from ethotrace.assays.procedure import Procedure, Trial, ratio
from ethotrace.model import Arena, Array, Measure, Recording
from ethotrace.model.names import listed, simplify
from ethotrace.paths.visits import in_region

REACH_CM = 2.0  # of an object, within which the nose explores it (Ennaceur and Delacour 1988)
LEAST_EXPLORATION_S = 3.0  # an index from less is mostly chance


def objects_in(arena: Arena) -> list[str]:
    return [name for name, shapes in arena.shapes_of_zones.items() if shapes[0].by == "nose"]


def novel_in(arena: Arena, recording: Recording) -> str:
    """The name of the novel object's zone, or "" in a session that has none."""
    return simplify(recording.factor("novel")) or "novel" * ("novel" in objects_in(arena))


def fault(arena: Arena, recording: Recording) -> str | None:
    if len(objects := objects_in(arena)) < 2:
        return (
            "its arena needs a zone for each object, entered `by` the nose. Draw them with `ethotrace open`."
        )
    if novel_in(arena, recording) not in ("", *objects):
        return f"its `novel` in recordings.csv must be empty, or one of the objects: {', '.join(objects)}."
    return None


def explored_s(trial: Trial, name: str) -> float:
    """Where a zone reaches beyond its shapes, those are the object itself, and sitting on that is no exploration."""
    times = trial.zones[name].inside
    for shape in trial.path.arena.shapes_of_zones[name]:
        if shape.within_cm:
            times -= in_region(trial.path, [shape.model_copy(update={"within_cm": 0})]).inside
    return times.total_s


def measure(trial: Trial) -> dict[str, float]:
    seconds = {name: explored_s(trial, name) for name in objects_in(trial.path.arena)}
    novel, total_s = novel_in(trial.path.arena, trial.recording), sum(seconds.values())
    novel_s = seconds.get(novel, np.nan)
    familiar_s = (total_s - novel_s) / (len(seconds) - 1)
    both_s = novel_s + familiar_s if total_s >= LEAST_EXPLORATION_S else 0
    return {
        "discrimination_index": ratio(novel_s - familiar_s, both_s),
        "novel_share": ratio(novel_s, both_s),
        "exploration_s": total_s,
        "novel_s": novel_s,
        "familiar_s": familiar_s,
        **{f"explored_{name}_s": own for name, own in seconds.items()},
    }


def notes(measures: pd.DataFrame) -> list[str]:
    tested = measures.dropna(subset="novel_s")
    if tested.empty:
        return [
            "No recording has a novel object. In recordings.csv, give the name of its zone under `novel`."
        ]
    idle = tested.loc[tested["discrimination_index"].isna(), "recording"].tolist()
    return [f"{listed(idle, 10)} explored for under {LEAST_EXPLORATION_S:g} s, and so have no index."] * bool(
        idle
    )


def two_objects(clicks: Array) -> dict[str, Any]:
    circles = [
        {"centre": a.tolist(), "radius": round(float(np.hypot(*(b - a))), 4)}
        for a, b in clicks.reshape(2, 2, 2)
    ]
    common = {"shape": "circle", "by": "nose", "within_cm": REACH_CM}
    return {"zones": [{"name": name, **common, **own} for name, own in zip("AB", circles, strict=True)]}


ASSAY = Procedure(
    title="The objects",
    template=Template(
        "Click the middle of object A and then its edge. Do the same for object B.", 4, two_objects
    ),
    fault=fault,
    measure=measure,
    compared={
        Measure("discrimination_index", family="objects"): "Discrimination index",
        Measure("exploration_s", exposure="observed_s", family="objects"): "Exploring either object (s)",
    },
    methods="An object was explored while the nose was in its zone. Where the zone was a margin round the object, time "
    "with the body's centre on the object did not count. The discrimination index was (novel − familiar) / (novel + "
    f"familiar), for animals that explored for {LEAST_EXPLORATION_S:g} s or more.",
    notes=notes,
    chance=0,
    columns=("novel",),
).as_assay()
