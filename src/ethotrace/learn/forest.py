"""Boosted trees, fitted by scikit-learn and kept as plain arrays, which open in any later release."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ethotrace.compiled import compiled
from ethotrace.errors import InputError
from ethotrace.model import Array, Bundle


@dataclass(frozen=True, eq=False)
class Forest:
    """All trees' nodes in one table. A tree adds the value of the leaf that it reaches to its class's score."""

    feature: Array  # (nodes,), −1 at a leaf
    value: Array  # (nodes,): the threshold, at or under which a sample goes left; or the leaf's value
    children: Array  # (nodes, 2), counted from the tree's root
    roots: Array  # (trees,)
    voted: Array  # (trees,), the class of each
    prior: Array  # (classes,)

    def scores(self, features: Array) -> Array:
        """Log odds, (n, classes)."""
        scores = np.tile(self.prior.astype(float), (len(features), 1))
        _add_votes(
            np.ascontiguousarray(features, np.float32),
            self.feature,
            self.value,
            self.children,
            self.roots,
            self.voted,
            scores,
        )
        return scores

    @classmethod
    def empty(cls) -> "Forest":
        """One with no trees and no classes."""
        return cls(
            np.empty(0, int),
            np.empty(0),
            np.empty((0, 2), int),
            np.empty(0, int),
            np.empty(0, int),
            np.empty(0),
        )

    @classmethod
    def from_bundle(cls, bundle: Bundle, features: int) -> "Forest":
        """Raises ValueError unless every sample must reach a leaf, since the compiled loop checks nothing."""
        feature, roots, prior = (bundle.array(name, None) for name in ("feature", "roots", "prior"))
        children, voted = bundle.array("children", len(feature), 2), bundle.array("voted", len(roots))
        sizes = np.diff(roots, append=len(feature))
        if (
            any(x.dtype.kind not in "iu" for x in (feature, roots, children, voted))
            or roots[0]
            or sizes.min() < 1
        ):
            raise ValueError("its trees are not whole")
        place = np.arange(len(feature)) - np.repeat(roots, sizes)
        onward = (children > place[:, None]) & (children < np.repeat(sizes, sizes)[:, None])
        if (
            not onward[feature >= 0].all()
            or feature.max() >= features
            or not np.isin(voted, range(len(prior))).all()
        ):
            raise ValueError("its trees do not fit its features and classes")
        return cls(feature, bundle.array("value", len(feature)), children, roots, voted, prior)

    @classmethod
    def mean(cls, forests: Sequence["Forest"]) -> "Forest":
        offsets = np.cumsum([0, *(len(forest.feature) for forest in forests)])
        return cls(
            np.concatenate([x.feature for x in forests]),
            np.concatenate([np.where(x.feature < 0, x.value / len(forests), x.value) for x in forests]),
            np.concatenate([x.children for x in forests]),
            np.concatenate([x.roots + offset for x, offset in zip(forests, offsets, strict=False)]),
            np.concatenate([x.voted for x in forests]),
            np.mean([x.prior for x in forests], axis=0),
        )


class Recipe(NamedTuple):
    rounds: int
    depth: int
    bins: int = 255  # into which each feature is cut
    features: float = 0.1  # the share that each split chooses from
    penalty: float = 1.0  # on the square of each leaf's value


NEVER = -30.0  # the score of a class that has no examples
CHECKED_SAMPLES = 200  # on which a stored forest is compared with the fitted one


def fit_forest(features: Array, allowed: Array, weights: Array, seed: int, recipe: Recipe) -> Forest:
    """Fit to samples whose right answers are marked in `allowed` (n, classes). Two answers share a sample."""
    from sklearn.ensemble import HistGradientBoostingClassifier  # slow to load, and needed only here

    rows, classes = np.nonzero(allowed)
    present = np.unique(classes)
    prior = np.where(allowed.any(axis=0), 0.0, NEVER)
    if len(present) < 2:
        leaf = np.zeros(1, _NODE)
        leaf["is_leaf"] = 1
        return _forest_of([leaf], [0], prior)
    # Given weights, scikit-learn takes longer to cut the features into bins than to grow the trees.
    edges = np.quantile(features, np.arange(1, recipe.bins) / recipe.bins, axis=0).T.astype(np.float32)
    binned = np.column_stack(list(map(np.searchsorted, edges, features.T.astype(np.float32))))
    sample = slice(0, None, len(features) // CHECKED_SAMPLES + 1)
    booster = HistGradientBoostingClassifier(
        max_iter=recipe.rounds,
        max_depth=recipe.depth,
        max_features=recipe.features,
        min_samples_leaf=int(np.clip(len(rows) // 40, 2, 20)),
        l2_regularization=recipe.penalty,
        early_stopping=False,
        random_state=seed,
    )
    # On a busy computer, threads that wait for each other take thirty times as long.
    with threadpool_limits(1):
        booster.fit(binned[rows], classes, (weights / allowed.sum(axis=1))[rows])
    scored = present[-booster.n_trees_per_iteration_ :]  # of two classes, only the second gets a score
    # scikit-learn has no public way to read these trees, so the copy must prove that it answers as they do.
    with threadpool_limits(1), suppress(AttributeError, KeyError, ValueError, IndexError, TypeError):
        prior[scored] = booster._baseline_prediction[0]
        trees = [tree.nodes for trees in booster._predictors for tree in trees]
        forest = _forest_of(trees, list(scored) * booster.n_iter_, prior)
        splits = forest.feature >= 0
        forest.value[splits] = edges[forest.feature[splits], forest.value[splits].astype(int)]
        ours = forest.scores(features[sample])[:, scored]
        if np.allclose(ours, booster.decision_function(binned[sample]).reshape(ours.shape), atol=1e-3):
            return forest
    raise InputError(
        f"This ethotrace cannot read the trees that scikit-learn {version('scikit-learn')} fits. Upgrade "
        "ethotrace, or install scikit-learn 1.9."
    )


_NODE = np.dtype(
    [(name, int) for name in ("is_leaf", "feature_idx", "value", "num_threshold", "left", "right")]
)


def _forest_of(trees: Sequence[Array], voted: Sequence[int], prior: Array) -> Forest:
    """From scikit-learn's table of nodes for each tree."""
    nodes = np.concatenate(trees)
    leaf = nodes["is_leaf"] > 0
    return Forest(
        np.where(leaf, -1, nodes["feature_idx"]).astype(np.int16),
        np.where(leaf, nodes["value"], nodes["num_threshold"]).astype(np.float32),
        np.c_[nodes["left"], nodes["right"]].astype(np.uint8),
        np.cumsum([0, *map(len, trees[:-1])]),
        np.array(voted, np.int16),
        prior,
    )


@compiled()
def _add_votes(
    features: Array, feature: Array, value: Array, children: Array, roots: Array, voted: Array, scores: Array
) -> None:
    """Some samples go down each tree side by side, so that the processor need not wait for each step."""
    nodes = np.empty(128, np.uint32)
    for first in range(0, len(features), len(nodes)):
        block = features[first : first + len(nodes)]
        for tree, root in enumerate(roots):
            for row in range(len(block)):
                nodes[row] = root
            moving = True
            while moving:
                moving = False
                for row in range(len(block)):
                    node = nodes[row]
                    if feature[node] >= 0:
                        right = block[row, np.uint32(feature[node])] > value[node]
                        nodes[row], moving = root + children[node, np.uint32(right)], True
            for row in range(len(block)):
                scores[first + row, voted[tree]] += value[nodes[row]]
