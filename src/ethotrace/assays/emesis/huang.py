"""The published detector (Huang et al. 2011, 2.4.2): one shape component, and a rule on its swings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from ethotrace.assays.emesis.bouts.pulses import peak_position
from ethotrace.assays.emesis.episode import amplitude, detected, extents
from ethotrace.assays.emesis.movement import LONGEST_GAP_S
from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.model import Array, Bundle, Outlines, Span
from ethotrace.model.intervals import runs_of
from ethotrace.shape.landmarks import NOSE, TAIL, as_complex
from ethotrace.shape.model import align, principal_modes, procrustes_mean
from ethotrace.vision.tracked import Excerpt, TrackedVideo

BAND = 0.7  # standard deviations
IN_A_ROW = 3


@dataclass(frozen=True, eq=False)
class Huang:
    mean: Array  # (40,) complex
    component: Array  # (40,) complex: the maximal-retch component, whose peaks are elongations
    usual_swing: float  # from a peak to the next valley
    spread: float

    @classmethod
    def train(cls, episodes: Sequence[Outlines]) -> "Huang":
        """Learn from the frames of scored episodes.

        Each episode's own mean is removed, or the first component would be how postures differ between them.
        """
        shapes = [as_complex(x.points[x.seen]) for x in episodes if x.seen.sum() > 3]
        if not shapes:
            raise InputError("The animal was not observed in any scored episode. Check the labels' times.")
        mean = procrustes_mean(np.concatenate(shapes))
        aligned = [align(shape, mean) for shape in shapes]
        component = principal_modes(np.concatenate([x - x.mean(axis=0) for x in aligned]), 0)[0][0]
        component *= np.sign((component[NOSE] - component[TAIL]).real) or 1
        swings = np.concatenate([_swings(cls(mean, component, 0, 0).signal(shape))[2] for shape in shapes])
        if len(swings) < IN_A_ROW:
            raise InputError("The scored episodes show too few retches to learn from. Score some more.")
        return cls(mean, component, float(swings.mean()), float(swings.std()))

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Huang":
        mean, component = (bundle.array(name, 2 * TAIL) for name in ("mean", "component"))
        return cls(mean, component, float(bundle.facts["usual_swing"]), float(bundle.facts["spread"]))

    def to_bundle(self) -> Bundle:
        facts = {"usual_swing": self.usual_swing, "spread": self.spread}
        return Bundle({"mean": self.mean, "component": self.component}, facts)

    def signal(self, points: Array) -> Array:
        """Outlines (n, 40), freed of place, turn and scale, projected on the maximal-retch component."""
        return ((align(points, self.mean) - self.mean) @ np.conj(self.component)).real

    def detect(self, outlines: Outlines) -> list[Span]:
        seen = outlines[outlines.seen]
        breaks = np.flatnonzero(np.diff(seen.time_s) > LONGEST_GAP_S) + 1
        return [x for a, b in pairwise([0, *breaks, len(seen)]) if b - a > 6 for x in self._detect(seen[a:b])]

    def _detect(self, run: Outlines) -> list[Span]:
        points = as_complex(run.points)
        signal, sizes = self.signal(points), extents(points)
        peaks, valleys, swings = _swings(signal)
        off = np.abs(swings - self.usual_swing) / (self.spread + 1e-12)
        episodes = []
        for first, last in runs_of(off <= BAND):
            if last - first >= IN_A_ROW:
                times_s = np.interp(
                    [peak_position(signal, peak) for peak in peaks[first:last]],
                    np.arange(len(run)),
                    run.time_s,
                )
                period_s = float(np.median(np.diff(times_s)))
                span = max(0, float(times_s[0] - period_s / 2)), float(run.time_s[valleys[last - 1]])
                size = amplitude(run.time_s, sizes, times_s, period_s)
                certainty = float(np.exp(-(off[first:last] ** 2)).mean())
                episodes.append(detected(*span, times_s, size, certainty, "huang"))
        return episodes

    def detect_in(self, videos: Sequence[TrackedVideo], runner: Runner) -> list[list[Span]]:
        pieces = [video.excerpts(5, 30) for video in videos]
        found = iter(
            runner.map("Finding retches", partial(_in_piece, self), [x for own in pieces for x in own])
        )
        return [[episode for _ in own for episode in next(found)] for own in pieces]


def _in_piece(model: Huang, piece: Excerpt) -> list[Span]:
    return [x for x in model.detect(piece.outlines()) if piece.start_s <= x.events_s[0] < piece.end_s]


def _swings(signal: Array) -> tuple[Array, Array, Array]:
    """Each peak, the valley after it, and the fall between them. A level stretch counts as one point."""
    moving = np.flatnonzero(np.diff(signal))
    rising = np.diff(signal)[moving] > 0
    turns = moving[:-1][rising[:-1] != rising[1:]] + 1
    turns = turns[0 if rising[:1].all() else 1 :]
    peaks, valleys = turns[: len(turns) // 2 * 2].reshape(-1, 2).T
    return peaks, valleys, signal[peaks] - signal[valleys]
