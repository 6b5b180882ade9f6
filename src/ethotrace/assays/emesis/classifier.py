"""The first stage: the log odds that a bout is retching, from its features.

Each feature adds its own piecewise-linear share to the log odds, and can only move them in the direction that
`FEATURES` gives it. So the model cannot learn that a bout is too regular or too symmetric to be retching, which
a simulator might otherwise teach it.
"""

import json
from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np

from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.features import FEATURES
from ethotrace.learn import logistic
from ethotrace.model import Array, Bundle

BIAS_OVER_SLOPE_SD = 8  # how common episodes are may differ between labs far more than what they look like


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
        sds = prior_sd * np.append(np.ones(self.slopes.size), BIAS_OVER_SLOPE_SD)
        bounds = [(0.0, None)] * self.slopes.size
        best = logistic.refit(terms, retching, weights, start, sds, bounds=[*bounds, (None, None)])
        return replace(
            self, slopes=best[:-1].reshape(self.slopes.shape), bias=float(best[-1] - middle @ best[:-1])
        )
