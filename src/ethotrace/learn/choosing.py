"""Which samples are most worth a label."""

import numpy as np
from scipy.spatial.distance import cdist

from ethotrace.model import Array

MOST_COMPARED = 2000


def most_useful(
    points: Array, probabilities: Array, labelled: Array, count: int, rng: np.random.Generator
) -> Array:
    """Up to `count` rows of `points`, the most useful first. `labelled` are the points that already have a label.

    A label is useful if many doubtful samples lie near it and near no other label. So the choice is neither
    of freaks nor of many alike.
    """
    best, second = np.sort(probabilities, axis=1)[:, :-3:-1].T
    doubt = (1 - best + second) ** 2 + 0.01
    pool = rng.choice(
        len(points), min(len(points), MOST_COMPARED), replace=False, p=doubt**0.5 / np.sum(doubt**0.5)
    )
    distances = cdist(points[pool], points[pool], "sqeuclidean").astype(np.float32)
    reach = np.quantile(distances, np.clip(2 / (count + len(labelled)), 0.01, 0.2)) + 1e-9
    gains = np.exp(-distances / reach) * doubt[pool, None] ** 0.5
    covered = np.exp(-cdist(points[pool], labelled, "sqeuclidean") / reach).max(axis=1, initial=0)
    chosen: list[int] = []
    for _ in range(min(count, len(pool))):
        worth = (
            np.maximum(gains - (covered * doubt[pool] ** 0.5)[:, None].astype(np.float32), 0).sum(axis=0)
            * doubt[pool]
        )
        worth[chosen] = -1
        chosen.append(int(worth.argmax()))
        covered = np.maximum(covered, np.exp(-distances[chosen[-1]] / reach))
    return pool[chosen]
