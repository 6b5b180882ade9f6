"""Which samples are most worth a label."""

import heapq

import numpy as np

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
    distances, weights = (
        _squared_distances(points[pool], points[pool]),
        (doubt[pool] ** 0.5).astype(np.float32),
    )
    reach = np.quantile(distances, np.clip(2 / (count + len(labelled)), 0.01, 0.2)) + 1e-9
    nearness = np.exp(-distances / np.float32(reach))
    covered = np.exp(
        -_squared_distances(points[pool], labelled).min(axis=1, initial=np.inf) / np.float32(reach)
    )
    # A sample's worth only falls as others are chosen. So it is worked out again only when it seems to be the best.
    waiting, chosen = [(-np.inf, number) for number in range(len(pool))], list[int]()
    while waiting and len(chosen) < count:
        number = heapq.heappop(waiting)[1]
        loss = -float(np.maximum(nearness[number] - covered, 0) @ weights * doubt[pool[number]])
        if waiting and loss > waiting[0][0]:
            heapq.heappush(waiting, (loss, number))
        else:
            chosen.append(number)
            covered = np.maximum(covered, nearness[number])
    return pool[chosen]


def _squared_distances(rows: Array, others: Array) -> Array:
    rows, others = rows.astype(np.float32), others.astype(np.float32)
    return np.maximum((rows**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * rows @ others.T, 0)
