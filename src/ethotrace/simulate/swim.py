"""Simulated water-maze trials whose strategies are known.

A trial strings together bouts, each drawn from the textbook shape of one strategy, then rounds the corners
and adds wander, a changing speed and a tracker's faults. The strategies are cleaner than a real animal's,
so accuracy on these paths says nothing about accuracy on real ones.

Inside this module a position is a complex number, in pool radii from the pool's centre.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from ethotrace.model import Arena, Array, Circle, Span, Track

POOL = Arena(shape="circle", centre=(0, 0), radius=75, width_cm=150, goal=Circle(centre=(-28, 26), radius=5))
WALL = 0.94  # the nearest that a body's centre gets to the wall
STEP = 0.01
BOUT_RADII = (4.5, 7.0)

Shape = Callable[[complex, complex, Generator], Array]
"""From the animal's position and the goal's, a course that is longer than any bout."""


def _sweep(start: complex, turns: float, rng: Generator) -> Array:
    """Points on the unit circle, going either way from the direction of `start`."""
    return np.exp(1j * (np.angle(start) + rng.choice([-1, 1]) * np.linspace(0, 2 * np.pi * turns, 600)))


def _anywhere(count: int, rng: Generator) -> Array:
    return np.exp(2j * np.pi * rng.random(count))


def _thigmotaxis(here: complex, goal: complex, rng: Generator) -> Array:
    return WALL * _sweep(here, 1.5, rng)


def _incursion(here: complex, goal: complex, rng: Generator) -> Array:
    dips = np.sin(np.linspace(0, 2 * np.pi * rng.uniform(4, 6), 600)).clip(min=0)
    return (WALL - rng.uniform(0.25, 0.38) * dips) * _sweep(here, 1.5, rng)


def _scanning(here: complex, goal: complex, rng: Generator) -> Array:
    angles = np.angle(here) + rng.choice([-1, 1]) * np.cumsum(rng.uniform(1.4, 2.6, 24))
    return rng.uniform(0.25, 0.55, 24) * np.exp(1j * angles) - 0.2 * goal


def _circling(spot: complex, radius: float, here: complex, rng: Generator) -> Array:
    """Loops of changing size about a spot."""
    return (spot + 0.05 * _wander(600, 25, rng)) + radius * _sweep(here - spot, 1.5 / radius, rng)


def _focused_search(here: complex, goal: complex, rng: Generator) -> Array:
    spot = rng.uniform(0.35, 0.6) * np.exp(1j * (np.angle(goal) + rng.uniform(2, 2 * np.pi - 2)))
    return _circling(spot, rng.uniform(0.13, 0.18), here, rng)


def _chaining(here: complex, goal: complex, rng: Generator) -> Array:
    radius = max(abs(goal), 0.3)
    return radius * _sweep(here, 1.3 / radius, rng)


def _self_orienting(here: complex, goal: complex, rng: Generator) -> Array:
    """Straight runs, each ending in a tight full turn."""
    stops = 0.6 * np.exp(1j * (np.angle(here) + np.cumsum(rng.uniform(1.5, 2.3, 7))))
    headings = np.exp(1j * np.angle(np.diff(stops, prepend=here)))
    turn = 0.14j * (np.exp(-1j * np.linspace(0, 2 * np.pi, 30)) - 1)
    return np.ravel(stops[:, None] + headings[:, None] * turn)


def _scanning_surroundings(here: complex, goal: complex, rng: Generator) -> Array:
    """Crossings of the pool that pass close to the goal."""
    course = [here]
    for miss in 0.18 * _anywhere(8, rng):
        heading = np.exp(1j * np.angle(goal + miss - course[-1]))
        beyond = goal + miss + 1.2 * heading
        beyond *= min(1, 0.88 / abs(beyond))
        course += [goal + miss, beyond, beyond * np.exp(0.45j)]
    return np.array(course)


def _target_scanning(here: complex, goal: complex, rng: Generator) -> Array:
    return _circling(goal, rng.uniform(0.2, 0.27), here, rng)


# Each strategy's shape, and how often a naive and a skilled animal choose it.
REPERTOIRE: dict[str, tuple[Shape, float, float]] = {
    "thigmotaxis": (_thigmotaxis, 8, 0.3),
    "incursion": (_incursion, 6, 0.7),
    "scanning": (_scanning, 3, 1.5),
    "focused_search": (_focused_search, 1, 2),
    "chaining": (_chaining, 1, 3),
    "self_orienting": (_self_orienting, 1.5, 2),
    "scanning_surroundings": (_scanning_surroundings, 1, 5),
    "target_scanning": (_target_scanning, 0.3, 6),
}


def simulate_swim(
    recording: str,
    skill: float,
    rng: Generator,
    *,
    pool: Arena = POOL,
    limit_s: float = 60.0,
    speed_cm_s: float = 24.0,
    rate_hz: float = 10.0,
) -> tuple[Track, list[Span]]:
    """One trial, in the pool's own units, and the true span of each bout.

    With a `skill` of 0 the animal keeps to the wall and seldom finds the platform; with 1 it searches near
    the goal or swims straight to it. The track ends on the platform or at the limit. The stretches between
    bouts and the last approach have no label.
    """
    if pool.centre is None or pool.radius is None or pool.goal is None:
        raise ValueError("the pool must be a circle with a goal")
    if not 0 <= skill <= 1:
        raise ValueError("skill must be between 0 and 1")
    centre, radius_cm = complex(*pool.centre), pool.radius * pool.cm_per_unit
    goal, goal_radius = (complex(*pool.goal.centre) - centre) / pool.radius, pool.goal.radius / pool.radius

    time_s = np.arange(0, limit_s - 1e-9, 1 / rate_hz)
    speed = speed_cm_s / radius_cm * np.exp(0.15 * _wander(len(time_s), rate_hz, rng).real)
    travelled = np.r_[0, np.cumsum(speed[:-1])] / rate_hz
    course, bouts = _plan(goal, skill, travelled[-1], rng)
    course = _roughen(course, goal, goal_radius, bouts[-1][1] if bouts else 0, rng)

    along = _along(course)
    count = np.searchsorted(travelled, along[-1]) + 1
    time_s, travelled = time_s[:count], travelled[:count]
    jitter = 0.15 / radius_cm * (rng.normal(size=len(time_s)) + 1j * rng.normal(size=len(time_s)))
    place = centre + pool.radius * (np.interp(travelled, along, course) + jitter)
    xy = np.c_[place.real, place.imag]
    xy[1:-1][rng.random(len(xy))[1:-1] < 0.005] = np.nan

    labels = []
    for first, last, strategy in bouts:
        start_s, end_s = np.interp(along[[first, last]], travelled, time_s).round(2).tolist()
        if end_s > start_s:
            labels.append(Span(recording, start_s, end_s, strategy))
    return Track(time_s, xy), labels


def _plan(
    goal: complex, skill: float, most: float, rng: Generator
) -> tuple[Array, list[tuple[int, int, str]]]:
    """An even course from the wall to the goal, or well beyond `most`; and each bout's ends and strategy."""
    liking = np.array([naive + skill * (skilled - naive) for _, naive, skilled in REPERTOIRE.values()])
    course = np.array([WALL * np.exp(1j * (np.angle(goal) + rng.uniform(1.2, 2 * np.pi - 1.2)))])
    bouts: list[tuple[int, int, str]] = []
    while len(course) * STEP < 2 * most:
        if rng.random() < (0.08 + 0.65 * skill if bouts else 0.35 * skill**2):
            return np.r_[course, _evenly(np.array([course[-1], goal]))], bouts
        strategy = str(rng.choice(list(REPERTOIRE), p=liking / liking.sum()))
        bout = _evenly(REPERTOIRE[strategy][0](course[-1], goal, rng))[: int(rng.uniform(*BOUT_RADII) / STEP)]
        course = np.r_[course, _evenly(np.array([course[-1], bout[0]])), bout]
        bouts.append((len(course) - len(bout), len(course) - 1, strategy))
    return course, bouts


def _roughen(course: Array, goal: complex, goal_radius: float, searching: int, rng: Generator) -> Array:
    """Round the corners and add wander. Up to point `searching` the animal just misses the platform."""
    fading = np.minimum(1, np.arange(len(course))[::-1] / 40)
    course = gaussian_filter1d(course, 5, mode="nearest") + 0.022 * fading * _wander(len(course), 15, rng)
    offset = course[:searching] - goal
    course[:searching] = goal + offset * np.maximum(1, 1.9 * goal_radius / np.abs(offset))
    course = gaussian_filter1d(course, 2, mode="nearest")
    return np.asarray(course * np.minimum(1, (WALL + 0.02) / np.abs(course)))


def _wander(count: int, smoothness: float, rng: Generator) -> Array:
    """Smooth complex noise whose parts have a standard deviation of about 1."""
    noise = rng.normal(size=count) + 1j * rng.normal(size=count)
    return np.asarray(gaussian_filter1d(noise, smoothness) * np.sqrt(2 * np.sqrt(np.pi) * smoothness))


def _along(course: Array) -> Array:
    return np.r_[0, np.cumsum(np.abs(np.diff(course)))]


def _evenly(course: Array) -> Array:
    along = _along(course)
    return np.asarray(np.interp(np.r_[np.arange(0, along[-1], STEP), along[-1]], along, course))
