"""The confidence that a bout is retching.

Each feature adds its own piecewise-linear share to the log odds, and can only move them in the direction that
`FEATURES` gives it. So the model cannot learn that a bout is too regular or too symmetric to be retching, which
a simulator might otherwise teach it.
"""

import json
from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.candidates import Candidates
from ethotrace.assays.emesis.features import FEATURES
from ethotrace.model import Array, Bundle, Span
from ethotrace.scoring.matching import Overlap

LEAST_CONFIDENCE = 0.01  # below this a bout is not worth a look
BIAS_OVER_SLOPE_SD = 8  # how common episodes are may differ between labs far more than what they look like
LIKELY_ODDS = 1.0  # bouts with higher log odds are all likely, and only their merit tells them apart
MERIT_ODDS = 0.3  # the log odds that one more clear retch is worth in that choice


def preference(odds: Array, merit: Array) -> Array:
    """Of bouts that overlap, the one with the highest is taken: among likely ones, the most complete."""
    return np.minimum(odds, LIKELY_ODDS) + MERIT_ODDS * merit


@dataclass(frozen=True, eq=False)
class Classifier:
    band: Band
    knots: Array  # (features, pieces + 1), rising, for each feature times its direction
    slopes: Array  # (features, pieces): the log odds gained across each piece, never negative
    bias: float

    @classmethod
    def built_in(cls) -> "Classifier":
        stored = json.loads(files(__package__).joinpath("built_in.json").read_text(encoding="utf-8"))
        return cls.from_bundle(
            Bundle({name: np.array(stored.pop(name)) for name in ("knots", "slopes")}, stored)
        )

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Classifier":
        stored = list(bundle.facts["traits"])  # as format 1 calls the features
        if unknown := set(stored) ^ set(FEATURES):
            raise ValueError(f"its features are not those of this ethotrace: {', '.join(sorted(unknown))}")
        order, (low, high) = [stored.index(name) for name in FEATURES], map(float, bundle.facts["rate_hz"])
        if not 0 < low < high < np.inf:
            raise ValueError("its range of rates is none")
        knots = bundle.array("knots", len(order), None)
        slopes = bundle.array("slopes", len(order), knots.shape[1] - 1)
        return cls((low, high), knots[order], slopes[order], float(bundle.facts["bias"]))

    def to_bundle(self) -> Bundle:
        facts = {"rate_hz": list(self.band), "traits": list(FEATURES), "bias": self.bias}
        return Bundle({"knots": self.knots, "slopes": self.slopes}, facts)

    def at(self, band: Band) -> "Classifier":
        """The same classifier for other rates. No feature depends on the rate, so it needs no change."""
        return replace(self, band=band)

    def _ramps(self, features: Array) -> Array:
        directed = features * np.array(list(FEATURES.values()))
        ramps = (directed[..., None] - self.knots[:, :-1]) / np.maximum(np.diff(self.knots), 1e-6)
        return np.clip(ramps, 0, 1).reshape(len(features), self.slopes.size)

    def log_odds(self, features: Array) -> Array:
        blocks = np.array_split(features, len(features) // 10_000 + 1)
        return np.concatenate([self._ramps(block) @ self.slopes.ravel() for block in blocks]) + self.bias

    def refit(self, features: Array, retching: Array, weights: Array, prior_sd: float) -> "Classifier":
        """The classifier that best explains the examples, each slope moving by about `prior_sd` from this one's."""
        ramps = self._ramps(features)
        middle = np.average(
            ramps, axis=0, weights=weights
        )  # about which the slopes and the bias are independent
        terms = np.c_[ramps - middle, np.ones(len(ramps))]
        start = np.append(self.slopes, self.bias + middle @ self.slopes.ravel())
        stiffness = np.append(np.full(self.slopes.size, prior_sd), BIAS_OVER_SLOPE_SD * prior_sd) ** -2.0

        def loss(values: Array) -> tuple[float, Array]:
            odds, moved = terms @ values, values - start
            misfit = weights @ (np.logaddexp(0, odds) - retching * odds)
            return misfit + stiffness @ moved**2 / 2, (
                weights * (expit(odds) - retching)
            ) @ terms + stiffness * moved

        bounds = [(0, None)] * self.slopes.size + [(None, None)]
        best = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
        return replace(
            self, slopes=best[:-1].reshape(self.slopes.shape), bias=float(best[-1] - middle @ best[:-1])
        )

    def best_bouts(self, candidates: Candidates, among: Array | None = None) -> list[Span]:
        """The bouts that could be retching, in order of time. Of those that overlap, the best stays."""
        among = np.arange(len(candidates)) if among is None else among
        odds = np.full(len(candidates), -np.inf)
        odds[among] = self.log_odds(candidates.features[among])
        confidence = expit(odds)
        worthy = np.flatnonzero(confidence >= LEAST_CONFIDENCE)
        worthy = worthy[np.argsort(candidates.start_s[worthy], kind="stable")]
        reach = np.maximum.accumulate(candidates.end_s[worthy])
        rank = preference(odds, candidates.merit)
        kept: list[Span] = []
        for cluster in np.split(worthy, np.flatnonzero(candidates.start_s[worthy][1:] >= reach[:-1]) + 1):
            chosen: list[Span] = []
            for index in cluster[np.argsort(-rank[cluster], kind="stable")]:
                times_s = candidates.start_s[index], candidates.end_s[index]
                if all(Overlap.of(x, *times_s).shared_s <= 0 for x in chosen):
                    chosen.append(candidates.episode(index, confidence[index]))
            kept += sorted(chosen)
        return kept
