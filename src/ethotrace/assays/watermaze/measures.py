"""What is measured on a swim. Times and shares leave out long gaps; lengths bridge a few with straight lines."""

import math
from dataclasses import dataclass

import numpy as np

from ethotrace.assays.watermaze.settings import Zones
from ethotrace.assays.watermaze.swims import floating
from ethotrace.model import ArenaPath, Array, Circle

QUADRANTS = ("goal", "adjacent_1", "opposite", "adjacent_2")  # turning from +x towards +y
FINEST_CM = 0.25  # the path is cut this fine, so that it cannot step over a zone
LEAVING_CM = 2.0  # how far an animal must leave a site before it can cross it again
MOST_MISSED = 0.1  # of a path
HEADING_RADII = 0.25  # how far from the start the initial heading is taken
QUADRANT_CHANCE = 0.25


@dataclass(frozen=True, eq=False)
class _Steps:
    """The observed path in short steps."""

    time_s: Array  # in the middle of each, from the trial's start
    seconds: Array
    place: Array  # complex

    @classmethod
    def of(cls, swim: ArenaPath) -> "_Steps":
        time_s = swim.track.time_s
        parts = np.clip(np.ceil(np.diff(swim.distance_cm) / FINEST_CM), 1, 1000).astype(int) * ~swim.in_gap
        step = np.repeat(np.arange(len(parts)), parts)
        seconds = np.diff(time_s)[step] / parts[step]
        middle_s = time_s[step] + (np.arange(len(step)) - (np.cumsum(parts) - parts)[step] + 0.5) * seconds
        return cls(middle_s - swim.start_s, seconds, np.interp(middle_s, time_s, swim.track.place))

    def time(self, where: Array) -> float:
        return float(self.seconds[where].sum())

    def mean(self, values: Array) -> float:
        return float(self.seconds @ values / self.seconds.sum()) if len(values) else math.nan

    def crossings(self, site: complex, radius: float) -> int:
        distance = np.abs(self.place - site)
        inside = distance[(distance <= radius) | (distance > radius + LEAVING_CM)] <= radius
        return int(np.sum(np.diff(inside.astype(int), prepend=0) == 1))

    def quadrant(self, goal: complex) -> Array:
        """The number in `QUADRANTS` of each step's quadrant. The goal's is centred on the goal."""
        return np.round(np.angle(self.place * np.conj(goal)) / (np.pi / 2)).astype(int) % 4


def has_length(swim: ArenaPath) -> bool:
    """Whether straight lines can stand for a swim's long gaps, judging by the animal's speed where it was seen."""
    if len(swim.track) < 2 or not swim.seen.total_s:
        return len(swim.track) < 2
    return swim.length_cm >= (1 - MOST_MISSED) * swim.speed_cm_s * swim.duration_s


def measure(swim: ArenaPath, zones: Zones) -> dict[str, float | None]:
    """Where the goal was not found, the latency is the time searched: a lower bound."""
    row: dict[str, float | None] = {
        "found_goal": None if swim.found_goal is None else int(swim.found_goal),
        "latency_s": math.nan if swim.found_goal is None else swim.end_s - swim.start_s,
        "path_length_cm": swim.length_cm if has_length(swim) else math.nan,
        "speed_cm_s": swim.speed_cm_s,
        "duration_s": swim.duration_s,
    }
    if len(swim.track) < 2:
        return row
    steps = _Steps.of(swim)
    at_wall = np.abs(steps.place) >= swim.radius_cm - zones.wall(swim.radius_cm)
    row |= {
        "observed_s": swim.seen.total_s,
        "unseen_start_s": float(swim.track.time_s[0] - swim.start_s),
        "raw_path_length_cm": swim.as_recorded.length_cm,
        "floating_s": floating(swim).total_s,
        "wall_s": steps.time(at_wall),
        "wall_share": steps.mean(at_wall),
    }
    if swim.goal:
        row |= _approach(swim, swim.goal, steps, zones) | _sites(steps, swim.goal, zones.near(swim.radius_cm))
    if swim.old_goal:
        old = _sites(steps, swim.old_goal, zones.near(swim.radius_cm))
        row |= {f"old_{name}": old[name] for name in ("goal_quadrant_share", "goal_zone_s", "goal_crossings")}
    return row


def _approach(swim: ArenaPath, goal: Circle, steps: _Steps, zones: Zones) -> dict[str, float]:
    """How directly the animal made for the goal."""
    place, target = swim.track.place, complex(*goal.centre)
    start, way = place[0], target - place[0]
    away = steps.place[np.abs(steps.place - start) >= HEADING_RADII * swim.radius_cm][:1] - start
    in_line = (steps.place - start) * np.exp(-1j * np.angle(way))
    in_corridor = np.abs(in_line - np.clip(in_line.real, 0, abs(way))) <= zones.corridor(swim.radius_cm) / 2
    distance = np.abs(steps.place - target)
    mean_cm, speed = steps.mean(distance), swim.speed_cm_s
    # A tracker may stop short of the platform, so a success is set against the line to where its track ends.
    shortest_cm = abs(place[-1] - start) if swim.found_goal else max(0, abs(way) - goal.radius)
    ideal_cm_s = shortest_cm * (abs(way) - shortest_cm / 2) / speed if speed else math.nan
    centred = steps.place - complex(steps.mean(steps.place.real), steps.mean(steps.place.imag))
    spread = (
        steps.mean(centred.real**2) * steps.mean(centred.imag**2)
        - steps.mean(centred.real * centred.imag) ** 2
    )
    arrives = (
        swim.found_goal is not None and has_length(swim) and swim.length_cm >= max(shortest_cm - 1e-9, 1e-9)
    )
    return {
        "path_efficiency": shortest_cm / swim.length_cm if arrives else math.nan,
        "heading_error_deg": abs(float(np.angle(away[0] * np.conj(way), deg=True)))
        if len(away)
        else math.nan,
        "mean_distance_cm": mean_cm,
        "cumulative_distance_cm_s": mean_cm * swim.duration_s,
        "search_error_cm_s": mean_cm * swim.duration_s - ideal_cm_s if arrives else math.nan,
        "corridor_s": steps.time(in_corridor),
        "corridor_share": steps.mean(in_corridor),
        "entropy": math.log(steps.mean(distance**2)) + math.log(spread) / 2 if spread > 1e-6 else math.nan,
    }


def _sites(steps: _Steps, goal: Circle, near_cm: float) -> dict[str, float]:
    """The goal's quadrant and site against the matching ones. A goal in the centre has none to match."""
    target = complex(*goal.centre)
    off_centre = 1 if abs(target) > goal.radius else math.nan
    quadrant = steps.quadrant(target)
    row = {"goal_zone_s": steps.time(np.abs(steps.place - target) <= near_cm)}
    for number, name in enumerate(QUADRANTS):
        row[f"{name}_quadrant_s"] = steps.time(quadrant == number) * off_centre
        row[f"{name}_quadrant_share"] = steps.mean(quadrant == number) * off_centre
        row[f"{name}_crossings"] = steps.crossings(target * 1j**number, goal.radius) * (
            off_centre if number else 1
        )
    return row


def in_bins(swim: ArenaPath, zones: Zones) -> list[dict[str, float]]:
    """A row for each bin of time from the trial's start."""
    if len(swim.track) < 2:
        return []
    steps, time_s, rows = _Steps.of(swim), swim.track.time_s - swim.start_s, []
    for from_s in np.arange(0, time_s[-1] - 1e-6, zones.bin_s):
        to_s = min(from_s + zones.bin_s, time_s[-1])
        # A step that straddles the bin's edge counts for its part inside.
        inside = np.minimum(steps.time_s + steps.seconds / 2, to_s) - np.maximum(
            steps.time_s - steps.seconds / 2, from_s
        )
        own = _Steps(steps.time_s[inside > 0], inside[inside > 0], steps.place[inside > 0])
        row = {"from_s": from_s, "to_s": to_s, "observed_s": own.seconds.sum()}
        row["path_length_cm"] = np.ptp(np.interp([from_s, to_s], time_s, swim.distance_cm))
        if swim.goal:
            target = complex(*swim.goal.centre)
            row["mean_distance_cm"] = own.mean(np.abs(own.place - target))
            row["goal_quadrant_share"] = (
                own.mean(own.quadrant(target) == 0) if abs(target) > swim.goal.radius else math.nan
            )
        rows.append(row)
    return rows
