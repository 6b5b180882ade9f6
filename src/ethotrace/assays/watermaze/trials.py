"""When a trial began and ended, and whether the goal was found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ethotrace.assays.roaming import released_s
from ethotrace.assays.watermaze.settings import Arrival
from ethotrace.model import Arena, ArenaPath, Array, Track
from ethotrace.model.intervals import runs_of
from ethotrace.model.path import LONG_GAP_S
from ethotrace.paths.jitter import steady_path

OVERHANG_CM = 2.0  # how far the centre of a sitting animal may lie beyond the platform's edge
TURNING_CM = 7.0  # and how far it swings out while the animal turns round on the platform
RELEASE_RADII = (
    0.7  # animals are released at the wall, so one that is first seen nearer the middle was swimming
)
ROUND_LIMIT_S, LEAST_LIMIT_S = (
    15.0,
    20.0,
)  # labs set limits that are multiples of the first, and above the second
MOST_UNSEEN = (
    0.25  # of a trial. If more is lost at its end, an animal last seen near the goal may have found it
)


@dataclass(frozen=True, eq=False)
class Trial:
    """A track in a pool, with what else is known about the trial."""

    track: Track  # in the pool's units, with its lost samples
    pool: Arena
    probe: bool = False
    stated_start_s: float | None = None
    filmed: bool = False  # a camera may run long before the release, while a tracker is started for the trial
    logged_s: float | None = None  # the arrival, by a tracker that logs them; infinite if it logged none

    @cached_property
    def path(self) -> ArenaPath:
        return steady_path(self.track, self.pool)

    @cached_property
    def slack_s(self) -> float:
        """By how much two times may differ, and be the same but for sampling."""
        return 1.5 * float(np.median(np.diff(self.track.time_s)))

    @property
    def first_seen_swimming(self) -> bool:
        return bool(abs(self.path.track.place[0]) < RELEASE_RADII * self.path.radius_cm)

    @cached_property
    def start_s(self) -> float:
        """The stated start, or the first sight of the animal; or the tracker's start, if that missed the release."""
        if self.stated_start_s is None and self.first_seen_swimming and not self.filmed:
            return float(self.track.time_s[0])
        return released_s(self.track, self.stated_start_s)

    @cached_property
    def lengths_s(self) -> Array:
        """How long the tracker ran: from the trial's start, from its first sample, and by its own clock."""
        last_s = self.track.time_s[-1]
        own = [last_s - self.track.time_s[0], last_s] if self.stated_start_s is None else []
        return np.array([last_s - self.start_s, *own])

    def stops_at(self, limit_s: float) -> bool:
        return bool(np.abs(self.lengths_s - limit_s).min() <= self.slack_s)

    @cached_property
    def beyond_goal_cm(self) -> Array:
        """How far each observed sample lies from the goal's edge; infinite if there is no goal."""
        goal = self.path.goal
        return np.hypot(*(self.path.track.xy - goal.centre).T) - goal.radius if goal else np.full(1, np.inf)


def evident_limits_s(trials: Sequence[Trial], arrival: Arrival) -> list[float]:
    """The time limits that the trials themselves show.

    One is a length that two failures share, so each day or phase may have its own. Another is the greatest length, if
    two trials share it or it is a round number.
    """
    trials = [x for x in trials if len(x.path.track) > 1 and not x.probe and x.lengths_s[0] >= LEAST_LIMIT_S]
    if not trials:
        return []
    lengths_s, slack_s = np.array([x.lengths_s[0] for x in trials]), max(x.slack_s for x in trials)
    failed_s = np.sort(lengths_s[[x.beyond_goal_cm[-1] > arrival.reach_cm for x in trials]])
    shared_s = failed_s[1:][
        (np.diff(failed_s) <= slack_s) & (np.abs(failed_s[1:] - 5 * (failed_s[1:] / 5).round()) <= 1)
    ]
    longest = trials[lengths_s.argmax()]
    is_round = any(longest.stops_at(ROUND_LIMIT_S * round(x / ROUND_LIMIT_S)) for x in longest.lengths_s)
    is_shared = (
        np.sum(lengths_s >= lengths_s.max() - slack_s) > 1 and longest.beyond_goal_cm[-1] > OVERHANG_CM
    )
    is_shared |= bool(np.any(failed_s >= lengths_s.max() - slack_s))
    return sorted({*shared_s.round(2).tolist(), *([float(lengths_s.max())] if is_round or is_shared else [])})


def swim_in(trial: Trial, limit_s: float | None, evident_s: Sequence[float], arrival: Arrival) -> ArenaPath:
    """The path until the animal reached the goal, or until time ran out.

    The goal is found when the animal stays on it, or when the track stops within reach of it before the limit:
    trackers often end a trial while the body's centre is still outside the platform's circle. In a probe trial
    there is no platform to find.
    """
    if len(trial.path.track) < 2:
        return trial.path
    last_s, last_seen_s, cut_s = (
        trial.track.time_s[-1],
        trial.path.end_s,
        trial.start_s + (limit_s or math.inf),
    )
    path = replace(trial.path, bounds_s=(trial.start_s, last_seen_s))
    timed_out = last_s >= cut_s - trial.slack_s or any(
        map(trial.stops_at, filter(None, [limit_s, *evident_s]))
    )
    # The last sample before the limit stands for it. Samples that were lost up to then are part of the search.
    end_s = float(trial.track.time_s[trial.track.time_s <= cut_s + 1e-6][-1]) if timed_out else last_seen_s
    if path.goal is None or trial.probe:
        return path.until(end_s)
    lost_s, within_reach = last_s - last_seen_s, trial.beyond_goal_cm[-1] <= arrival.reach_cm
    stayed_s = _first_stay_s(
        trial,
        arrival.stay_s,
        stopped=not timed_out or lost_s > MOST_UNSEEN * (end_s - trial.start_s),
        # If the tracker says that the animal never arrived, a pause from which it swam on was no arrival.
        only_last=trial.logged_s == math.inf and arrival.stay_s > 0 and timed_out,
    )
    if (arrived_s := min(stayed_s, trial.logged_s or math.inf)) <= min(cut_s, last_s) + 1e-6:
        return replace(path.until(arrived_s), found_goal=True)
    if timed_out and within_reach and end_s - last_seen_s > MOST_UNSEEN * (end_s - trial.start_s):
        return path.until(last_seen_s)
    return replace(path.until(end_s), found_goal=bool(within_reach and not timed_out))


def _first_stay_s(trial: Trial, stay_s: float, *, stopped: bool, only_last: bool) -> float:
    """When the first stay on the goal began, or infinity.

    Turning on the goal looks much like searching round it, so it must go on for longer than sitting. Less time is
    enough for a stay at which the tracker was `stopped`.
    """
    time_s, beyond_cm, starts_s = trial.path.track.time_s, trial.beyond_goal_cm, []
    for there, usual_s, last_s in (
        (beyond_cm <= OVERHANG_CM, stay_s, 0),
        (_turning(beyond_cm), 2 * stay_s, stay_s),
    ):
        for first, after in runs_of(there):
            steps, is_last = np.diff(time_s[first:after]), after == len(time_s)
            seconds = steps.sum() if is_last else steps[steps <= LONG_GAP_S].sum()
            if seconds >= (last_s if is_last and stopped else usual_s) - 1e-6 and (is_last or not only_last):
                starts_s.append(float(time_s[first]))
    return min(starts_s, default=math.inf)


def _turning(beyond_cm: Array) -> Array:
    """The samples from each time that the animal got on to the goal until it was next well clear of it."""
    turning = np.zeros(len(beyond_cm), bool)
    clear = np.r_[np.flatnonzero(beyond_cm > TURNING_CM), len(beyond_cm)]
    for first, after in runs_of(beyond_cm <= OVERHANG_CM):
        if beyond_cm[first:after].min() <= 0:
            turning[first : clear[np.searchsorted(clear, first)]] = True
    return turning
