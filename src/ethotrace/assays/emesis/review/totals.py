"""Each animal's total: its count, less the false alarms that may be in it, plus the episodes that it may lack."""

import numpy as np
import pandas as pd
from scipy.special import expit

from ethotrace.assays.emesis.review.chances import Chances
from ethotrace.assays.emesis.review.false_alarms import FalseAlarms
from ethotrace.model import Array

# For each episode that is a candidate, about this many are none. The figure is from simulated cages, and it counts for
# as much as would so many episodes in time that a person watched throughout.
UNPROPOSED_RATIO, UNPROPOSED_WEIGHT = 0.04, 15
DRAWS, DRAWS_AT_ONCE = 2000, 50
INTERVAL = 0.025, 0.975


def expected_false(chances: Chances, alarms: FalseAlarms) -> Array:
    """For each candidate, the chance that it is in its animal's count and is no episode."""
    rows = chances.rows
    slips = chances.slipped * (rows["counted"] & rows["after"]).to_numpy()
    return np.minimum(1, alarms.shares * alarms.expected[rows["animal"]]) + slips


def totals(chances: Chances, alarms: FalseAlarms, rng: np.random.Generator) -> pd.DataFrame:
    """A row for each animal, in the order of their numbers. The interval is a cautious 95% one."""
    rows, animals = chances.rows, chances.animals
    low = (~rows["judged"] & ~rows["detected"] & rows["after"]).to_numpy()
    counted = animals["counted"].to_numpy()
    among_candidates = counted - alarms.expected + chances.per_animal(chances.unseen * low)
    # Before review, the rate of false alarms is little more than a guess. So each end of the interval takes the rate
    # that is worst for it, and the lower end counts on no episode among the low candidates.
    drawn = counted - np.array([alarms.draw(1 - end, DRAWS, rng) for end in INTERVAL])
    drawn[1] += _draw_among_low(chances, low, rng)
    slips = chances.slipped * rows["after"].to_numpy()
    for sign, own in ((-1, rows["counted"]), (1, ~rows["counted"])):
        drawn = drawn + sign * rng.poisson(chances.per_animal(slips * own), drawn.shape)

    unproposed, other = animals["watched_unproposed"].sum(), animals["other_unproposed"].to_numpy()
    shape = UNPROPOSED_RATIO * UNPROPOSED_WEIGHT + unproposed
    weight = UNPROPOSED_WEIGHT + animals["watched_episodes"].sum() - unproposed
    unwatched = (1 - animals["watched_h"] / animals["hours"]).fillna(0).to_numpy().clip(0).round(6)

    def hidden_beside(total: Array) -> Array:
        """The candidate episodes outside watched time; half an episode more, since an animal with none may hide one."""
        return (total - animals["watched_episodes"].to_numpy() - other).clip(0) + 0.5 * unwatched

    estimate = among_candidates + (shape / weight * hidden_beside(among_candidates) - other).clip(0)
    drawn = drawn + (
        rng.poisson(rng.gamma(shape, 1 / weight, drawn.shape) * hidden_beside(drawn)) - other
    ).clip(0)
    least, most = (
        np.quantile(x.clip(0), end, axis=0, method="nearest") for x, end in zip(drawn, INTERVAL, strict=True)
    )
    table = pd.DataFrame(
        {
            "confirmed": animals["confirmed"],
            "only_detected": animals["only_detected"],
            "estimated": estimate.round(1),
            "estimated_low": np.minimum(least, np.floor(estimate.round(1))),
            "estimated_high": np.maximum(most, np.ceil(estimate.round(1))),
        }
    )
    whole = dict.fromkeys(table.columns.drop("estimated"), "Int64")
    table["expected_false_alarms"] = chances.per_animal(expected_false(chances, alarms)).round(3)
    return table.where((animals["hours"] > 0) | (animals["counted"] > 0)).astype(whole)


def _draw_among_low(chances: Chances, low: Array, rng: np.random.Generator) -> Array:
    """Numbers of episodes (draws, animals) among the candidates that are neither counted nor judged."""
    members = np.eye(len(chances.animals))[chances.rows["animal"][low]]
    odds, terms = chances.uncorrected[low], chances.terms[low]
    means = [
        expit(odds + corrections @ terms.T) @ members
        for corrections in np.split(chances.draw_corrections(DRAWS, rng), DRAWS // DRAWS_AT_ONCE)
    ]
    sizes = members.sum(axis=0).astype(int)
    return rng.binomial(sizes, np.minimum(1, np.concatenate(means) / np.maximum(sizes, 1)))
