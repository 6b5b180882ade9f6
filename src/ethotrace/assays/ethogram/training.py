"""Fitting the trees for one behaviour.

With few bouts, trees can tell them from other time by where they happened, or by one posture, and so learn nothing.
So each further kind of feature must first show that it helps on bouts that were left out.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import logit

from ethotrace.assays.ethogram.dataset import Dataset
from ethotrace.assays.ethogram.truth import Truth
from ethotrace.learn.forest import Forest, Recipe, fit_forest
from ethotrace.model import SCORED, Array, Intervals
from ethotrace.model.names import plural

# Neighbouring frames are nearly one example, so leaves are held back far more than for independent ones.
RECIPE = Recipe(rounds=120, depth=5, bins=63, features=0.05, penalty=50)
RICH = Recipe(rounds=140, depth=6, bins=63, features=0.15, penalty=30)
TRIAL = Recipe(rounds=25, depth=3, bins=15, features=0.1, penalty=10)
EXAMPLES_PER_S = 10  # that a second of labels counts as, whatever the frame rate
FEWEST_BOUTS, LEAST_ABSENT_S = 3, 10.0  # from which a behaviour is learned
MANY_BOUTS = 100  # with so many, every kind of feature is used, and the richer recipe
TRIAL_FOLDS, TRIAL_FRAMES = 3, 2000
ALIKE_F1 = 0.05  # kinds of features that do this nearly as well as the best are averaged with it
THRESHOLD = (
    0.35  # under a half, since a new animal's bouts get lower chances. Totals then come out about right
)
SMOOTHING, LEAST_SMOOTHING_S = 0.2, 0.05  # of the chances, as a share of the shortest bout
BRIEF = 0.5  # of the first decile of the labelled bouts' lengths: a briefer bout is dropped, and a briefer gap closed


@dataclass(frozen=True, eq=False)
class Classifier:
    forest: Forest
    shortest_s: float
    longest_gap_s: float  # inside a bout

    def smoothed(self, chances: Array, rate_hz: float) -> Array:
        sd_s = max(LEAST_SMOOTHING_S, SMOOTHING * self.shortest_s)
        return gaussian_filter1d(chances, sd_s * rate_hz, mode="nearest")

    def bouts(self, time_s: Array, chances: Array, frame_s: float) -> Intervals:
        above_s = time_s[chances > THRESHOLD]
        frames = Intervals.of(np.c_[above_s, above_s + frame_s]).merge_close(
            self.longest_gap_s + frame_s / 10
        )
        return frames.drop_short(self.shortest_s)


def lack_in(truths: Mapping[str, Truth], data: Dataset) -> str | None:
    """Why a behaviour cannot be learned from what is known of it in each recording, if it cannot."""
    bouts = sum(len(x.present & data.bodies[name].seen) for name, x in truths.items())
    if bouts < FEWEST_BOUTS:
        return f"it has {plural(bouts, 'labelled bout')} with a start and an end, and needs {FEWEST_BOUTS} or more"
    if sum((x.absent & data.bodies[name].seen).total_s for name, x in truths.items()) < LEAST_ABSENT_S:
        return (
            "its labels do not show when it did not happen. For each span that was watched throughout, add the "
            f"label `{SCORED}`"
        )
    return None


def fit_classifier(truths: Mapping[str, Truth], data: Dataset, widths: list[int]) -> Classifier:
    """`widths` are the numbers of features with each further kind, the first being those of movement alone."""
    rows = []
    for name, truth in truths.items():
        own = data.examples[name]
        middle_s = own.time_s + 0.5 / data.description.rate_hz
        known = truth.known.contains(middle_s)
        rows.append((own.features[known], truth.present.contains(middle_s)[known], own.seconds[known]))
    features, present, seconds = map(np.concatenate, zip(*rows, strict=True))
    bouts, weights = [x.present for x in truths.values()], seconds * EXAMPLES_PER_S
    lengths_s = np.concatenate([x.end_s - x.start_s for x in bouts])
    chosen, recipe = widths[-1:], RICH
    if len(lengths_s) < MANY_BOUTS:
        chosen, recipe = (
            _useful(widths, [_trial_f1(features[:, :x], present, weights, data.seed) for x in widths]),
            RECIPE,
        )
    forests = [
        fit_forest(features[:, :x], np.c_[~present, present], weights, data.seed, recipe) for x in chosen
    ]
    shortest_s = BRIEF * np.quantile(lengths_s, 0.1)
    gaps_s = np.concatenate([[shortest_s / BRIEF], *(x.start_s[1:] - x.end_s[:-1] for x in bouts)])
    return Classifier(
        Forest.mean(forests), float(shortest_s), float(min(shortest_s, BRIEF * np.quantile(gaps_s, 0.1)))
    )


def _useful(widths: list[int], trials: list[float]) -> list[int]:
    """Those that did about the best in their trials. Place counts only if it clearly adds to the body's features."""
    best_of_body = max(trials[:2])
    tried = [
        x
        for n, x in enumerate(zip(widths, trials, strict=True))
        if n < 2 or x[1] > best_of_body + ALIKE_F1 / 2
    ]
    return [width for width, f1 in tried if f1 >= max(f1 for _, f1 in tried) - ALIKE_F1]


def _trial_f1(features: Array, present: Array, weights: Array, seed: int) -> float:
    """With small forests, over stretches of time that each hold as much of the behaviour. The rows are in order."""
    stride = len(present) // TRIAL_FRAMES + 1
    features, present, weights = features[::stride], present[::stride], stride * weights[::stride]
    folds = np.cumsum(present) * TRIAL_FOLDS // (present.sum() + 1)
    found = np.zeros(len(present), bool)
    for fold in np.unique(folds) if folds[-1] > folds[0] else ():
        rest = folds != fold
        forest = fit_forest(features[rest], np.c_[~present, present][rest], weights[rest], seed, TRIAL)
        found[~rest] = np.diff(forest.scores(features[~rest]))[:, 0] > logit(THRESHOLD)
    return float(2 * weights[found & present].sum() / (weights[found].sum() + weights[present].sum() + 1e-9))
