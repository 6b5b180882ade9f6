"""Bouts: runs of similar deformations at about the rate of retching. Most of them are something else.

The deformation is filtered (`filtering`), promising frames are picked (`seeds`), and from each of them a run of
pulses is followed in both directions (`pulses`).

No direction of movement is assumed. Each bout finds its own, so a retch that widens, bends or only shades
the body is found just as one that shortens it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ethotrace.assays.emesis.bouts.filtering import Band, Filtered, without_posture
from ethotrace.assays.emesis.bouts.pulses import best_run, median
from ethotrace.assays.emesis.bouts.seeds import find_seeds, strongest_oscillation
from ethotrace.model import Array

__all__ = [
    "LEAST_RHYTHMIC",
    "REACH",
    "Band",
    "Bout",
    "Filtered",
    "bout_between",
    "find_bouts",
    "without_posture",
]

REACH = 24  # longest periods on each side of a seed in which a bout is followed: twice the longest episode
LEAST_RHYTHMIC = 3  # pulses; fewer have only one interval, and so show no rhythm
STRIDE = 0.1  # body lengths in one period; an animal that keeps covering more is walking
SKIPPED_INTERVAL = 1.6  # times a short interval; a longer one is nearer two periods than one
MISFIT_COST = 5  # clear retches, for a run that is a whole period too long or too short for those ends


@dataclass(frozen=True, eq=False)
class Bout:
    """A run of pulses that may be retches."""

    peaks: Array  # (k,) the frame of each retch, with a fraction
    period: float  # in frames
    troughs: Array  # (k, 2) the frames before and after each, in which the body is most relaxed
    direction: Array  # (channels,) the retches' median deformation, of unit length
    merit: float  # about the number of clear retches; of two bouts that overlap, the higher is better

    @property
    def frames(self) -> slice:
        return slice(int(self.peaks[0]), int(self.peaks[-1]) + 1)


def find_bouts(signals: Filtered, known: Sequence[Bout] = ()) -> list[Bout]:
    """Find every bout in a movement, but for those that overlap the `known`.

    They may overlap each other, where one stretch can be read in several ways.
    """
    bouts, taken = [], np.zeros(len(signals.smooth), bool)
    for bout in known:
        taken[bout.frames] = True
    explained = taken.copy()
    for seed in find_seeds(signals):
        if not explained[seed] and (found := _bout_at(signals, seed)):
            bouts += [] if taken[found.frames].any() else [found]
            explained[found.frames] |= len(found.peaks) >= LEAST_RHYTHMIC
    return bouts


def bout_between(signals: Filtered, first: float, last: float) -> Bout | None:
    """The bout of an episode whose ends are known. Left to itself, it could run on into a rhythm beside it."""
    return _bout_at(signals, min(round((first + last) / 2), len(signals.smooth) - 1), (first, last))


def _bout_at(signals: Filtered, seed: int, ends: tuple[float, float] | None = None) -> Bout | None:
    """Grow a bout from a seed, if there is a pulse near it."""
    reach = round(REACH * signals.periods[1])
    first = max(0, seed - reach)
    deformation = signals.smooth[first : seed + reach]
    place = signals.movement.place[first : seed + reach]
    period, swing = strongest_oscillation(signals, seed)
    frames = first + np.arange(len(place))
    # Within an episode's known ends, a lurch is no walk.
    still = (ends[0] <= frames) & (frames <= ends[1]) if ends else ~_walking(place, round(period))
    # A retch leaves the resting shape and comes back to it. Read the wrong way up, a run has one peak fewer or more.
    run = max(
        (best_run(deformation, place, still, sign * swing, period, seed - first) for sign in (1, -1)),
        key=lambda run: run.merit - (MISFIT_COST * _misfit(run.peaks, ends[1] - ends[0]) if ends else 0),
    )
    if len(run.peaks) >= LEAST_RHYTHMIC:  # search again, with the run's own template and period
        run = best_run(deformation, place, still, run.template, _usual_interval(run.peaks), seed - first)
    if not len(run.peaks):
        return None
    peaks = run.peaks + first
    period = _usual_interval(peaks) if len(peaks) > 1 else float(np.clip(period, *signals.periods))
    edges = np.concatenate([peaks[:1] - period / 2, (peaks[1:] + peaks[:-1]) / 2, peaks[-1:] + period / 2])
    edges = edges.round().astype(int).clip(0, len(signals.smooth) - 1)
    direction = run.template / np.linalg.norm(run.template)
    return Bout(peaks, period, np.array([edges[:-1], edges[1:]]).T, direction, run.merit)


def _misfit(peaks: Array, duration: float) -> float:
    """From 0 to 1: by how many periods some peaks, with half a period on each side, fail to fill a duration."""
    return min(1, abs((duration - np.ptp(peaks)) / _usual_interval(peaks) - 1)) if len(peaks) > 1 else 1


def _usual_interval(peaks: Array) -> float:
    """The median interval between peaks, leaving out those in which a retch was skipped."""
    intervals = np.sort(peaks[1:] - peaks[:-1])
    lower_tercile = intervals[(len(intervals) - 1) // 3]
    return float(median(intervals[intervals < SKIPPED_INTERVAL * lower_tercile]))


def _walking(place: Array, period: int) -> Array:
    """Mark the frames both before and after which the body moves on. One step amid an episode is no walk."""
    frames = np.arange(len(place))
    before, after = (np.abs(place.take(frames + shift, mode="clip") - place) for shift in (-period, period))
    return np.minimum(before, after) > STRIDE
