"""A draft from a RODA project: its trajectories, groups and labels."""

import re
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.io.tables import read_table
from ethotrace.model import Arena, Circle, Span, Track
from ethotrace.model.names import simplify
from ethotrace.paths.segments import overlapping_segments
from ethotrace.study.starting.draft import Draft, Entry

TRAJECTORIES = "my_trajectories.mat"
_TAGS = {
    "TT": "thigmotaxis",
    "IC": "incursion",
    "SC": "scanning",
    "FS": "focused_search",
    "CR": "chaining",
    "SO": "self_orienting",
    "SS": "scanning_surroundings",
    "ST": "target_scanning",
    "DF": "direct_finding",
}


def from_roda(trajectories: Path, project: Path) -> Draft:
    """RODA keeps its .mat files in the project's folder, or in a `settings` folder inside it."""
    draft = Draft()
    try:
        cells = _load(trajectories.with_name("new_properties.mat")).ravel()
        known = {
            str(name.item()): float(value.flat[0])
            for name, value in zip(cells[::2], cells[1::2], strict=True)
        }
        goal = Circle(centre=(known["PLATFORM_X"], known["PLATFORM_Y"]), radius=known["PLATFORM_R"])
        centre, radius = (known["CENTRE_X"], known["CENTRE_Y"]), known["ARENA_R"]
        draft.arenas["pool"] = Arena(
            shape="circle", centre=centre, radius=radius, width_cm=2 * radius, goal=goal
        )
        draft.trial_limit_s = known["TRIAL_TIMEOUT"]
        draft.entries = [
            _entry(trajectories, item.properties) for item in _load(trajectories).properties["items"].flat
        ]
    except (KeyError, ValueError, AttributeError, IndexError, TypeError) as error:
        raise InputError(
            f"{trajectories.parent} is not a whole RODA project ({error}). Save it again in RODA."
        ) from None
    tags = _tags(trajectories.with_name("tags.txt"))
    for path in sorted((project / "labels").glob("labels_*.csv")):
        if not (match := re.match(r"labels_\d+_(\d+)_(\d+)", path.name)):
            raise InputError(
                f"{path}: the name does not give the segments' length and overlap, as labels_9_250_07.csv does."
            )
        length_cm, overlap = float(match[1]), float(f"0.{match[2][1:] or 0}")
        (draft.labels if length_cm else draft.spare_labels)[path.name] = _labels(
            path, draft.entries, length_cm, overlap, tags
        )
    draft.notes.append("RODA numbers its groups. Give them names in recordings.csv.")
    return draft


def _load(path: Path) -> Any:
    try:
        # Importing it makes pandas 2 treat text as pandas 3 does, for the whole program. This puts that back.
        option, older = "future.infer_string", pd.__version__.startswith("2.")
        with pd.option_context(option, pd.get_option(option)) if older else nullcontext():
            from matio import load_from_mat
    except ImportError:
        raise InputError(
            f"{path} is a RODA project, and reading one needs the library mat-io. Install it with "
            '`pip install ".[roda]"` in the folder of ethotrace, which on this computer needs a C compiler; or '
            "make the study with Python 3.13, after which any Python opens it."
        ) from None
    try:
        (value,) = load_from_mat(str(path)).values()
    except Exception as error:  # the library raises many kinds
        raise InputError(
            f"{path} is missing or is not a MATLAB file that can be read ({error}). Save it again in RODA."
        ) from None
    return value


def _entry(source: Path, stored: dict[str, Any]) -> Entry:
    cohort, number, group, day, trial = (
        int(stored[key].item()) for key in ("session", "id", "group", "day", "trial")
    )
    animal, points = f"c{cohort}-{number:03}", np.array(stored["points"], float)
    cells = {
        "animal": animal,
        "group": str(group),
        "day": str(day),
        "trial": str(trial),
        "cohort": str(cohort),
    }
    return Entry(
        f"{animal}-t{trial:02}", source, cells, Track(points[:, 0], points[:, 1:3]), "cm", rewritten=True
    )


def _tags(path: Path) -> dict[str, str]:
    if not path.exists():
        return _TAGS
    table = read_table(path, ("abbreviation", "description"))
    return (
        dict(zip(table.text("abbreviation"), map(simplify, table.text("description")), strict=True)) | _TAGS
    )


def _labels(
    path: Path, entries: list[Entry], length_cm: float, overlap: float, tags: dict[str, str]
) -> list[Span]:
    """Segments are numbered through all trajectories in order. A length of zero means whole trajectories."""
    spans = [
        (entry.name, float(entry.track.time_s[ends[0]]), float(entry.track.time_s[ends[1]]))
        for entry in entries
        if entry.track
        for ends in (
            overlapping_segments(entry.track.distance, length_cm, overlap) if length_cm else [[0, -1]]
        )
    ]
    table = read_table(path, ("number", "label1"), {"number": ("segment", "trajectory")})
    columns = zip(*(table.text(name) for name in table.names if name.startswith("label")), strict=True)
    labels = []
    for row, (number, given) in enumerate(zip(table.numbers("number"), columns, strict=True)):
        if not 1 <= number <= len(spans):
            raise InputError(
                f"{table.place(row)}: there is no segment {number:g} among "
                f"{len(spans)}. Are the labels of this project?"
            )
        if answers := [tags.get(tag, simplify(tag)) for tag in given if tag and tag != "UD"]:
            name, start_s, end_s = spans[int(number) - 1]
            labels.append(Span(name, start_s, end_s, "+".join(answers)))
    return labels
