"""A model of swim strategies: a forest, and a correction for one lab's way of labelling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import as_file, files

import numpy as np
from scipy.special import log_softmax, softmax

from ethotrace.assays.watermaze.default.features import COUNT, VERSION
from ethotrace.io.bundles import read_bundle
from ethotrace.learn.correction import fit_correction
from ethotrace.learn.forest import Forest, Recipe, fit_forest
from ethotrace.model import Array, Bundle

TEMPERATURE = 1.15  # boosted trees are a little too sure of new animals
# Unlike forests, whose mistakes partly cancel; each with the share of spans that it also sees in another view.
RECIPES = (
    (Recipe(120, 4, bins=63), 0.3),
    (Recipe(120, 4), 0.3),
    (Recipe(200, 3), 0.3),
    (Recipe(120, 4, features=0.25), 0),
)
LEAST_SCORE = -7.0  # so that a few labels can overrule the forest anywhere
UNLEARNT_SCORE = -4.0  # of a class that the lab adds, before its labels are counted
# How far a lab's labels may move the scores: little by each feature, more for a class of which the forest knows
# nothing, and most for how common each class is.
WEIGHT_SD, NEW_CLASS_WEIGHT_SD, BIAS_SD = 0.05, 0.25, 0.7


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled spans. Each has several views: as it was, and then as it might have been in other pools."""

    views: Array  # (views, n, features)
    allowed: Array  # (n, classes)
    label: Array  # (n,), the number of the label that each came from

    def __getitem__(self, rows: Array) -> "Examples":
        return Examples(self.views[:, rows], self.allowed[rows], self.label[rows])

    @property
    def labels(self) -> int:
        return len(np.unique(self.label))

    @property
    def weights(self) -> Array:
        """A long label gives several spans, which share one label's weight."""
        return 1 / np.bincount(self.label)[self.label]


@dataclass(frozen=True, eq=False)
class StrategyModel:
    names: tuple[str, ...]
    forest: Forest  # for the first of the names
    centre: Array  # (features,), of the spans that the forest was fitted to
    spread: Array
    unusual: float  # the `strangeness` that one in a hundred of them exceeded
    correction: Array | None  # (features + 1, names)
    forest_labels: int
    own_labels: int  # of the lab, in the forest or in the correction

    @classmethod
    def built_in(cls) -> "StrategyModel":
        with as_file(files(__package__) / "built_in.npz") as path:
            return cls.from_bundle(read_bundle(path))

    @classmethod
    def fit(cls, examples: Examples, names: Sequence[str], seed: int, bags: int) -> "StrategyModel":
        """Fit from nothing, with the first `bags` of the `RECIPES`."""
        plain, rng, forests = examples.views[0], np.random.default_rng(seed), []
        for bag, (recipe, varied_share) in enumerate(RECIPES[:bags]):
            varied = examples[rng.random(len(plain)) < varied_share]
            features, allowed = np.r_[plain, varied.views[1 + bag]], np.r_[examples.allowed, varied.allowed]
            weights = np.r_[examples.weights, varied.weights / 2]
            forests.append(fit_forest(features, allowed, weights, seed + bag, recipe))
        scale = plain.mean(axis=0), plain.std(axis=0) + 0.01
        model = cls(tuple(names), Forest.mean(forests), *scale, 0, None, examples.labels, examples.labels)
        return replace(model, unusual=float(np.quantile(model.strangeness(plain), 0.99)))

    def adapted(self, examples: Examples, names: Sequence[str]) -> "StrategyModel":
        """This model corrected towards the examples. `names` start with its own, and may add more."""
        model, features = replace(self, names=tuple(names), correction=None), examples.views[0]
        prior_sd = np.full((features.shape[1] + 1, len(names)), WEIGHT_SD)
        prior_sd[:, len(self.names) :] = NEW_CLASS_WEIGHT_SD
        prior_sd[-1] = BIAS_SD
        correction = fit_correction(
            model._scores(features), model._inputs(features), examples.allowed, prior_sd
        )
        return replace(model, correction=correction, own_labels=examples.labels)

    def probabilities(self, features: Array) -> Array:
        return softmax(self._scores(features), axis=1)

    def standardised(self, features: Array) -> Array:
        return (features - self.centre) / self.spread

    def strangeness(self, features: Array) -> Array:
        return np.sqrt(np.mean(self.standardised(features) ** 2, axis=1))

    def _inputs(self, features: Array) -> Array:
        return np.c_[np.clip(self.standardised(features), -4, 4), np.ones(len(features))]

    def _scores(self, features: Array) -> Array:
        known = log_softmax(self.forest.scores(features) / TEMPERATURE, axis=1).clip(min=LEAST_SCORE)
        scores = np.pad(
            known, ((0, 0), (0, len(self.names) - known.shape[1])), constant_values=UNLEARNT_SCORE
        )
        return scores if self.correction is None else scores + self._inputs(features) @ self.correction

    def to_bundle(self) -> Bundle:
        arrays = {**vars(self.forest), "centre": self.centre, "spread": self.spread}
        facts = {name: getattr(self, name) for name in ("names", "unusual", "forest_labels", "own_labels")}
        corrected = {} if self.correction is None else {"correction": self.correction}
        return Bundle(arrays | corrected, facts | {"features": VERSION})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "StrategyModel":
        facts, names = bundle.facts, tuple(bundle.facts["names"])
        if facts["features"] != VERSION:
            raise ValueError("its features are those of a newer ethotrace")
        forest = Forest.from_bundle(bundle, COUNT)
        correction = (
            bundle.array("correction", COUNT + 1, len(names)) if "correction" in bundle.arrays else None
        )
        if len(forest.prior) > len(names):
            raise ValueError("it has more classes than names")
        scale = bundle.array("centre", COUNT), bundle.array("spread", COUNT), float(facts["unusual"])
        return cls(names, forest, *scale, correction, facts["forest_labels"], facts["own_labels"])
