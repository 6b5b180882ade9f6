"""A BORIS project (.boris), which is JSON.

An event is a list of time, subject, behaviour and modifiers. Nothing marks a start or a stop: the events of one
state, subject and modifier take turns. Times run on through the first player's media files, and include the
observation's time offset.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from ethotrace.errors import InputError
from ethotrace.io.access import read_bytes
from ethotrace.io.events import ScoredRow, label_of, require_span
from ethotrace.io.sheets import read_text
from ethotrace.model import Span

SUFFIX = ".boris"
_IS_STATE = {
    "state": True,
    "point": False,
}  # by the first word of a type, such as "State event with coding map"


@dataclass(frozen=True)
class Project:
    events: list[ScoredRow]
    joined: set[str]  # the observations that play several media files end to end


def is_project(path: Path) -> bool:
    return read_bytes(path, 100).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")


def read_project(path: Path, only: str | None = None) -> Project:
    """The events of every observation or, if one is called `only`, of that one."""
    try:
        project = json.loads(read_text(path))
        is_state = {
            x["code"]: _IS_STATE[x["type"].casefold().partition(" ")[0]]
            for x in project["behaviors_conf"].values()
        }
        scored = {name: x for name, x in project["observations"].items() if x["events"]}
        if only in project["observations"]:
            scored = {only: project["observations"][only]}
        return Project(
            [event for name, x in scored.items() for event in _events(path, name, x, is_state)],
            {name for name, x in scored.items() if len(_media(x)) > 1},
        )
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is not a whole BORIS project ({type(error).__name__}: {error}). Save it again in BORIS, or "
            "export its events."
        ) from None


def _events(
    path: Path, name: str, observation: Mapping[str, Any], is_state: Mapping[str, bool]
) -> list[ScoredRow]:
    source = f"{path}, observation {name}"
    if observation.get("type") == "IMAGES":
        raise InputError(f"{source} is of pictures, and not of a recording. Choose another with --recording.")
    events, running = [], set[tuple[str, str, str]]()
    rows = sorted(enumerate(observation["events"], 1), key=lambda row: float(row[1][0]))
    for number, (stamp, subject, code, modifiers, *_) in rows:
        place = f"{source}, event {number}"
        if code not in is_state:
            raise InputError(
                f"{place}: {code!r} is not in the ethogram. Add it in BORIS, or remove the event."
            )
        if not label_of(code):
            raise InputError(f"{place}: the behaviour {code!r} has no letter or digit. Rename it in BORIS.")
        edge = ""
        if is_state[code]:
            edge = "stop" if (subject, code, modifiers) in running else "start"
            running ^= {(subject, code, modifiers)}
        time_s = round(_media_time(source, observation, float(stamp)), 6)
        require_span(place, time_s, time_s)
        label = Span(name, time_s, time_s, label_of(code))
        events.append(ScoredRow(place, label, edge, subject or "No focal subject", (modifiers,)))
    return events


def _media(observation: Mapping[str, Any]) -> list[str]:
    players = observation.get("file")
    return players.get("1", []) if isinstance(players, dict) else []


def _media_time(source: str, observation: Mapping[str, Any], stamp: float) -> float:
    """The time since the first frame of the first media file."""
    stamp -= float(observation.get("time offset") or 0)
    if not observation.get("media_creation_date_as_offset"):
        return stamp
    # BORIS added the creation time of whichever file was playing.
    files, info = _media(observation), observation["media_info"]
    edges_s = [0, *accumulate(info["length"][file] for file in files)]
    times_s = [stamp - info["media_creation_time"][file] for file in files]
    fitting = {x for n, x in enumerate(times_s) if edges_s[n] - 1e-3 <= x <= edges_s[n + 1] + 1e-3}
    if len(fitting) != 1:
        raise InputError(
            f"{source} counts from the media's creation dates, and the time {stamp:.3f} fits {len(fitting)} of "
            "its files. Correct the event in BORIS."
        )
    return max(0, fitting.pop())
