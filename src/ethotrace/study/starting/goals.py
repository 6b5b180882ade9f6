"""Proposing the goals from where paths end, and which goal each trial had."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ethotrace.model import Arena, Array, Circle
from ethotrace.model.names import listed, natural_order, plural
from ethotrace.paths.sites import meeting_places
from ethotrace.study.starting.draft import Draft, Entry
from ethotrace.study.starting.walls import rounded

GOAL_RADII = 0.06  # a usual platform, in radii of the pool
_REACH_RADII = 0.25  # how far the ends of successful paths scatter
_EARLY = 0.9  # of the limit: a trial that ends sooner was ended by its goal
_AGREEING = 0.95  # of trials, for the design to explain which goal they had
_SESSIONS = (("day",), ("trial",), ("animal",), ("animal", "day"), ("day", "trial"))
UNKNOWN_GOAL = "Its goal is not known. Fill in its arena, and empty this cell."

Choices = list[int | None]  # for each trial, the number of its goal


def propose(draft: Draft, entries: Sequence[Entry], wall: Arena) -> dict[str, Arena]:
    """An arena for each place at which paths end. With several, each entry is given its own."""
    radius = wall.radius or 0
    ends = _early_ends(entries, draft.trial_limit_s, GOAL_RADII * radius)
    sites = meeting_places(np.array(list(ends.values())), _REACH_RADII * radius)
    circles = [
        Circle(
            centre=(rounded(site.real, radius), rounded(site.imag, radius)),
            radius=rounded(GOAL_RADII * radius, radius),
        )
        for site in sites
    ]
    if len(sites) < 2:
        return {"pool": wall.model_copy(update={"goal": next(iter(circles), None)})}
    seen: Choices = [None] * len(entries)
    for trial, end in ends.items():
        distances = np.abs(np.array(sites) - end)
        seen[trial] = int(distances.argmin()) if distances.min() <= _REACH_RADII * radius else None
    series = _series(entries)
    chosen, earlier = _completed(entries, seen, series), _earlier_goals(seen, series)
    order = sorted(range(len(sites)), key=lambda goal: goal in earlier)
    names = {goal: f"pool{number}" for number, goal in enumerate(order, 1)}
    for entry, goal in zip(entries, chosen, strict=True):
        entry.cells["arena"] = "" if goal is None else names[goal]
    _report(draft, len(sites))
    old = {goal: circles[before] for goal, before in earlier.items()}
    return {names[x]: wall.model_copy(update={"goal": circles[x], "old_goal": old.get(x)}) for x in order}


def _report(draft: Draft, count: int) -> None:
    draft.notes.append(f"Paths end in {count} places, so each has an arena. Check `arena` in recordings.csv.")
    if unknown := [x for x in draft.entries if not x.cells.get("arena")]:
        for entry in unknown:
            entry.cells["exclude"] = entry.cells.get("exclude") or UNKNOWN_GOAL
        draft.problems.append(
            f"Nothing shows which goal was in place for {plural(len(unknown), 'recording')}: "
            f"{listed([x.name for x in unknown], 5)}. In recordings.csv, fill in their `arena` and empty their "
            "`exclude`. Until then these failed trials are left out, which flatters their groups."
        )


def _early_ends(entries: Sequence[Entry], limit_s: float | None, ahead: float) -> dict[int, complex]:
    trials = {n: trial for n, entry in enumerate(entries) if (trial := entry.trial) and not entry.is_probe}
    lasted_s = {n: float(np.ptp(trial.time_s)) for n, trial in trials.items()}
    limit_s = limit_s or max(lasted_s.values(), default=0)
    return {
        n: _ahead(trial.observed().xy @ np.array([1, 1j]), ahead)
        for n, trial in trials.items()
        if lasted_s[n] < _EARLY * limit_s
    }


def _ahead(path: Array, distance: float) -> complex:
    """Where a path was going when it ended, since trackers stop short of the platform."""
    way = path[-1] - path[np.abs(path - path[-1]) > distance][-1:]
    return complex(path[-1] + distance * np.sum(way / np.abs(way)))


def _series(entries: Sequence[Entry]) -> list[list[int]]:
    """Each animal's trials in order: by day and trial where those tell them apart, or else as the files are."""
    by_animal = defaultdict(list)
    for number, entry in enumerate(entries):
        by_animal[entry.cells.get("animal", "")].append(number)
    series = []
    for own in by_animal.values():
        when = {n: (entries[n].cells.get("day", ""), entries[n].cells.get("trial", "")) for n in own}
        dated = len(set(when.values())) == len(own) or all(day for day, _ in when.values())
        places = {n: [natural_order(x) for x in when[n]] for n in own}
        series.append(sorted(own, key=places.__getitem__) if dated else own)
    return series


def _completed(entries: Sequence[Entry], seen: Choices, series: Sequence[Sequence[int]]) -> Choices:
    """Give a trial that reached no goal that of its session, or else that of the trials on both sides of it."""
    chosen = list(seen)
    for columns in _SESSIONS:
        keys = [tuple(entry.cells.get(x, "") for x in columns) for entry in entries]
        usual = _usual_goals(keys, seen)
        chosen = [usual.get(key) if goal is None else goal for key, goal in zip(keys, chosen, strict=True)]
    moves = _moves(seen, series)
    steady = sum(a == b for a, b in moves) >= 2 / 3 * len(moves)  # not so if the goal moves on every trial
    for own in series if steady else ():
        for place, trial in enumerate(own):
            before = next((chosen[n] for n in reversed(own[:place]) if chosen[n] is not None), None)
            after = next((chosen[n] for n in own[place + 1 :] if chosen[n] is not None), None)
            if entries[trial].is_probe and before is not None:
                chosen[trial] = before  # a probe tests the place that was last learned
            elif chosen[trial] is None and _settled(before, after, seen, series):
                chosen[trial] = after if before is None else before
    return chosen


def _settled(before: int | None, after: int | None, seen: Choices, series: Sequence[Sequence[int]]) -> bool:
    """Whether a trial's neighbours leave one goal. None comes before the first goal, or after the last."""
    if before is not None and after is not None:
        return before == after
    earlier = _earlier_goals(seen, series)
    return after not in earlier if before is None else before not in earlier.values()


def _usual_goals(keys: Sequence[tuple[str, ...]], seen: Choices) -> dict[tuple[str, ...], int]:
    """The goal of each session, provided that sessions of this kind keep to one goal."""
    votes: dict[tuple[str, ...], Counter[int]] = defaultdict(Counter)
    for key, goal in zip(keys, seen, strict=True):
        if goal is not None and all(key):
            votes[key][goal] += 1
    agreeing = sum(max(own.values()) for own in votes.values())
    if agreeing < _AGREEING * sum(own.total() for own in votes.values()):
        return {}
    return {key: next(iter(own)) for key, own in votes.items() if len(own) == 1}


def _moves(seen: Choices, series: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """The goals of each successful trial and the next."""
    reached = [[goal for n in own if (goal := seen[n]) is not None] for own in series]
    return [pair for goals in reached for pair in pairwise(goals)]


def _earlier_goals(seen: Choices, series: Sequence[Sequence[int]]) -> dict[int, int]:
    """For each goal that replaced another, that other. Goals of different animals replace nothing."""
    moves = Counter(_moves(seen, series))
    return {b: a for (a, b), count in reversed(moves.most_common()) if count > moves[b, a]}
