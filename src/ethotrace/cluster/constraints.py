"""Pairs of points that should, or should not, share a cluster."""

from dataclasses import dataclass, field

import numpy as np
import scipy

from ethotrace.model import Array


def no_pairs() -> Array:
    return np.empty((0, 2), dtype=np.intp)


@dataclass(frozen=True, eq=False)
class Constraints:
    """Row numbers, (pairs, 2), with each pair given once."""

    must: Array = field(default_factory=no_pairs)
    cannot: Array = field(default_factory=no_pairs)


def near_cannot_links(points: Array, allowed: Array, within: float) -> Constraints:
    """Cannot-links between labelled points that share no class and lie no more than `within` apart.

    `allowed` (n, classes) marks the classes that are right for each point; an unlabelled point has none.
    """
    labelled = np.flatnonzero(allowed.any(axis=1))
    pairs = labelled[scipy.spatial.KDTree(points[labelled]).query_pairs(within, output_type="ndarray")]
    return Constraints(cannot=pairs[~(allowed[pairs[:, 0]] & allowed[pairs[:, 1]]).any(axis=1)])


def all_links(allowed: Array) -> Constraints:
    """Must-links between points with the same label, and cannot-links between those that share no class.

    A point that allows two classes is not must-linked to either, since it would chain them together.
    The links are therefore consistent, and already hold all that follows from them by transitivity.
    """
    labelled = np.flatnonzero(allowed.any(axis=1))
    pairs = labelled[np.column_stack(np.triu_indices(len(labelled), 1))]
    first, second = allowed[pairs[:, 0]], allowed[pairs[:, 1]]
    return Constraints(pairs[(first == second).all(axis=1)], pairs[~(first & second).any(axis=1)])
