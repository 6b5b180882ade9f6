"""Proposing the arenas and the time limit."""

from collections.abc import Mapping, Sequence

import numpy as np

from ethotrace.model import Arena
from ethotrace.model.names import listed
from ethotrace.study.starting import goals, walls
from ethotrace.study.starting.draft import Draft, Entry
from ethotrace.study.starting.picture import arena_in_picture

_LIMIT_STEP_S = 5.0  # limits are round numbers
_AT_LIMIT_S = (
    -0.6,
    1.0,
)  # a tracker's last sample comes just before the limit, and a person's stop just after
_OVERRUN = 1.2  # a trial that is stopped by hand may last this many times the limit
_LATE_CLOCK_S = 3.0  # a first sample later than this shows a clock that did not start with the trial


def propose(draft: Draft, width_cm: float | None, *, pool: bool) -> None:
    """Fill in what the draft does not know, and say so. Only a `pool` has a goal and a time limit."""
    tracked = [entry for entry in draft.entries if entry.trial and len(entry.trial.observed()) > 1]
    if pool and draft.trial_limit_s is None and tracked:
        draft.trial_limit_s = _time_limit([x for x in tracked if not x.is_probe] or tracked)
        if draft.trial_limit_s:
            draft.notes.append(
                f"The longest trials end at {draft.trial_limit_s:g} s, so that is proposed as the time limit."
            )
    if not draft.arenas and all(entry.arena for entry in draft.entries):
        _take_from_headers(draft)
    name = "pool" if pool else "arena"
    if not draft.arenas and tracked:
        if wall := walls.propose(draft, tracked, width_cm, pool=pool):
            draft.arenas = goals.propose(draft, tracked, wall) if pool else {name: wall}
            what = "arena and the goal were" if any(x.goal for x in draft.arenas.values()) else "arena was"
            draft.notes.append(f"The {what} proposed from the paths. Check study.toml.")
        return
    if not draft.arenas and (arena := arena_in_picture(draft.entries, pool=pool)):
        draft.arenas[name] = arena
        draft.notes.append("The arena was proposed from the picture. Check study.toml.")
    walls.give_widths(draft, tracked, width_cm, pool=pool)


def place_among(draft: Draft, arenas: Mapping[str, Arena]) -> None:
    """Give each entry that of a study's arenas which has the goal or the sector in the entry's header."""
    strays = []
    for entry in draft.entries:
        if (own := entry.arena) and (own.goal or own.sector) and arenas and not entry.cell("arena"):
            same = [name for name, x in arenas.items() if (x.goal, x.sector) == (own.goal, own.sector)]
            if len(same) == 1 < len(arenas):
                entry.set_cell("arena", same[0])
            strays += [] if same else [entry.name]
    if strays:
        draft.notes.append(
            f"No arena in study.toml has the goal or the sector in the header of {listed(strays, 3)}. If the "
            "header is right, add such an arena and name it in the `arena` column of recordings.csv."
        )


def _take_from_headers(draft: Draft) -> None:
    names = {x: f"arena{n}" for n, x in enumerate(dict.fromkeys(x.arena for x in draft.entries), 1)}
    draft.arenas = {name: arena for arena, name in names.items() if arena}
    for entry in draft.entries if len(names) > 1 else ():
        entry.cells["arena"] = names[entry.arena]


def _time_limit(entries: Sequence[Entry]) -> float | None:
    """The round time at which the longest trials pile up. Samples in which the animal was lost count too."""
    clocks = [trial.time_s for entry in entries if (trial := entry.trial)]
    ends_s = np.array([x[-1] - (x[0] if x[0] > _LATE_CLOCK_S else 0) for x in clocks])

    def ending_at(limit_s: float) -> int:
        return int(np.sum((ends_s >= limit_s + _AT_LIMIT_S[0]) & (ends_s <= limit_s + _AT_LIMIT_S[1])))

    rounded_s = np.unique(_LIMIT_STEP_S * np.round(ends_s / _LIMIT_STEP_S))
    limit_s = max(map(float, rounded_s[rounded_s * _OVERRUN >= ends_s.max()]), key=ending_at, default=0.0)
    shortly_before = int(np.sum((ends_s > limit_s - _LIMIT_STEP_S) & (ends_s < limit_s + _AT_LIMIT_S[0])))
    overrun = ends_s.max() > limit_s + _AT_LIMIT_S[1]
    # Where some trials run on, only a clear pile is told from chance.
    fewest = max(5, 3 * shortly_before) if overrun else 2
    return limit_s if limit_s and ending_at(limit_s) >= max(fewest, len(ends_s) / 20) else None
