"""The phase of each trial, as its probes and the moves of the platform show it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ethotrace.assays.watermaze.settings import is_probe
from ethotrace.model import Arena, Circle, Recording
from ethotrace.model.levels import natural_key
from ethotrace.model.names import simplify

MOVED_RADII = 0.2  # a platform that is this far from its last place was moved, and not just put back roughly
MOST_ONE_DAY_PLACES = 3  # with more, a new place each day is the task
MOVING = "moving_goal"
_OURS = re.compile(r"|acquisition|(reversal(_\d+)?_?)?(probe)?|moving_goal(_probe)?")

Stay = list[Recording]
"""An animal's consecutive trials with the platform in one place."""


def phases_of(recordings: Sequence[Recording]) -> dict[str, str]:
    """For the recordings that state none. If all trials are of one kind, there are no phases."""
    animals = _by_animal([r for r in recordings if _OURS.fullmatch(simplify(r.factor("phase")))])
    numbers = {name: number for own in animals for name, number in _numbered(own, 0).items()}
    usual: dict[tuple[str, str], Counter[int | None]] = defaultdict(Counter)
    for r in (r for own in animals for r in own if r.factor("day")):
        usual[r.factor("day"), r.factor("trial")][numbers[r.id]] += 1
    for first, *later in animals:  # one whose early trials are missing starts where the others were
        others = usual[first.factor("day"), first.factor("trial")].most_common(1)
        start = max(bool(first.arena and first.arena.old_goal), *(number or 0 for number, _ in others), 0)
        numbers |= _numbered([first, *later], start)
    found = {r.id: _name(numbers.get(r.id, 0), probe=is_probe(r.factor("probe"))) for r in recordings}
    if len({r.factor("phase") or found[r.id] for r in recordings}) < 2:
        return {}
    return {r.id: found[r.id] for r in recordings if not r.factor("phase")}


def past_acquisition(recordings: Sequence[Recording]) -> list[str]:
    """Those whose stated phase is `acquisition`, though they are of a reversal, or are probes like others."""
    doubted = {r.id for r in recordings if simplify(r.factor("phase")) == "acquisition"}
    found = phases_of([r.with_factor("phase", "") if r.id in doubted else r for r in recordings])
    has_probes = any(simplify(r.factor("phase")) == "probe" for r in recordings)
    return [
        name
        for name, phase in found.items()
        if name in doubted and (phase.startswith("reversal") or (phase == "probe" and has_probes))
    ]


def with_old_goals(recordings: Sequence[Recording]) -> dict[str, Arena]:
    """The pools of reversal trials that state no `old_goal`, with it where that animal's platform last was."""
    found = {}
    for own in _by_animal(recordings):
        for before, stay in pairwise(_stays(own)):
            for r in (r for r in stay if "reversal" in r.factor("phase").casefold()):
                if (
                    (pool := r.arena)
                    and pool.goal
                    and not pool.old_goal
                    and (old := _goal(before[-1])) is not None
                ):
                    x, y = np.array([old.real, old.imag]) * (pool.radius or 0) + (pool.centre or 0)
                    found[r.id] = pool.model_copy(
                        update={"old_goal": Circle(centre=(x, y), radius=pool.goal.radius)}
                    )
    return found


def moves(recordings: Sequence[Recording]) -> str:
    """A sentence on when the platform moved, or "" if it stayed in one place for every animal."""
    before = set[tuple[str, str, str]]()
    for own in _by_animal(recordings):
        before |= {(x[0].factor("phase"), x[0].factor("day"), x[0].factor("trial")) for x in _stays(own)[1:]}
    if len(before) > MOST_ONE_DAY_PLACES:
        return "The platform was moved repeatedly, and each trial was measured against its own."
    places = [
        ", ".join(filter(None, [phase, day and f"day {day}", trial and f"trial {trial}"])) or "later trials"
        for phase, day, trial in sorted(before, key=lambda x: [natural_key(cell) for cell in x[1:]])
    ]
    return f"The platform was moved before {' and before '.join(places)}." if places else ""


def _by_animal(recordings: Sequence[Recording]) -> list[list[Recording]]:
    """Each animal's trials that have a goal, in order."""
    animals = defaultdict(list)
    for r in sorted(recordings, key=_when):
        if _goal(r) is not None:
            animals[r.group, r.individual].append(r)
    return list(animals.values())


def _when(r: Recording) -> list[object]:
    """Where days are counted afresh in each phase, a reversal comes last."""
    return [
        "reversal" in r.factor("phase").casefold(),
        natural_key(r.factor("day")),
        natural_key(r.factor("trial")),
    ]


def _goal(r: Recording) -> complex | None:
    """In radii from the pool's centre, so that a camera that was moved does not move it."""
    pool = r.arena
    if pool is None or pool.goal is None or pool.centre is None or not pool.radius:
        return None
    return (complex(*pool.goal.centre) - complex(*pool.centre)) / pool.radius


def _stays(trials: Sequence[Recording]) -> list[Stay]:
    stays: list[Stay] = []
    for r in trials:
        if not stays or abs((_goal(r) or 0) - (_goal(stays[-1][0]) or 0)) > MOVED_RADII:
            stays.append([])
        stays[-1].append(r)
    return stays


def _numbered(trials: Sequence[Recording], start: int) -> dict[str, int | None]:
    """How often the platform had been moved to a lasting place before each of an animal's trials; or None."""
    stays = _stays(trials)
    brief = [len({r.factor("day") for r in stay}) == 1 for stay in stays]
    daily = sum(brief) > MOST_ONE_DAY_PLACES and sum(len(x) > 1 for x in stays) > MOST_ONE_DAY_PLACES
    numbers: dict[str, int | None] = {}
    for stay, one_day in zip(stays, brief, strict=True):
        moving = len(stays) > 2 and (len(stay) == 1 or (daily and one_day))
        numbers |= dict.fromkeys((r.id for r in stay), None if moving else start)
        start += not moving
    return numbers


def _name(moved: int | None, *, probe: bool) -> str:
    if moved == 0:
        return "probe" if probe else "acquisition"
    return (MOVING if moved is None else "reversal" + f"_{moved}" * (moved > 1)) + "_probe" * probe
