"""How many of the detections that nobody has looked at may be false.

False alarms come at some rate an hour, whatever an animal's episodes. That rate is learned from the hours whose
detections were judged, and from any before the injection. It cannot be so high as to give an animal more false alarms
than it has detections. A lab's real animals may do things that fool the detector completely, so its confidence only
says which detections are the likelier to be false, and never that none is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from scipy.special import softmax

from ethotrace.assays.emesis.review.chances import Chances
from ethotrace.model import Array

# Before any review, the rate is taken to be about this, give or take a factor of e to the power of the spread. That is
# the rate in simulated cages, and 95% of the belief lies between 0.005 and 2 an hour.
ASSUMED_PER_HOUR, ASSUMED_SPREAD = 0.1, 1.5
RATES_PER_HOUR = np.geomspace(1e-4, 1e4, 400)
LEAST_DOUBT = 0.05  # of a detection, however sure the detector is
MATERIAL_SHARE, MATERIAL_SHARE_OF_ONE = 0.05, 0.2  # of the count: on average over animals, and in any one
TINY = 1e-300


def are_material(expected: Array, counted: Array) -> bool:
    """Whether the false alarms that are expected in some animals' counts could mislead a test between groups."""
    shares = np.nan_to_num(expected / np.maximum(counted, 1))
    return bool(len(shares) and (shares.mean() > MATERIAL_SHARE or shares.max() > MATERIAL_SHARE_OF_ONE))


@dataclass(frozen=True, eq=False)
class FalseAlarms:
    belief: Array  # the probability of each of `RATES_PER_HOUR`
    open_h: Array  # for each animal, the hours whose detections have not been judged
    open_detections: Array  # for each animal
    shares: Array  # for each candidate, its share of its animal's false alarms

    @classmethod
    def of(cls, chances: Chances) -> "FalseAlarms":
        rows, animals = chances.rows, chances.animals
        doubt = (1 - chances.unseen + LEAST_DOUBT) * (
            rows["detected"] & rows["after"] & ~rows["watched"]
        ).to_numpy()
        open_doubt = doubt * ~rows["judged"].to_numpy()
        in_all, still_open = chances.per_animal(doubt), chances.per_animal(open_doubt)
        open_h = (animals["hours"] - animals["watched_h"]).to_numpy().clip(0) * still_open / (in_all + TINY)
        open_detections = chances.per_animal(open_doubt > 0)

        hours = animals["hours"].sum() + animals["baseline_h"].sum()
        false = rows["detected"] & np.where(rows["judged"], ~rows["counted"], ~rows["after"])
        assumed = max(ASSUMED_PER_HOUR, (1 - chances.unseen[open_doubt > 0]).sum() / (open_h.sum() + TINY))
        log_belief = (
            -0.5 * (np.log(RATES_PER_HOUR / assumed) / ASSUMED_SPREAD) ** 2
            + false.sum() * np.log(RATES_PER_HOUR)
            - RATES_PER_HOUR * (hours - open_h.sum())
            + np.log(scipy.stats.poisson.cdf(open_detections, np.outer(RATES_PER_HOUR, open_h)) + TINY).sum(
                axis=1
            )
        )
        return cls(
            softmax(log_belief), open_h, open_detections, open_doubt / (still_open + TINY)[rows["animal"]]
        )

    @cached_property
    def expected(self) -> Array:
        """For each animal: the mean of a Poisson count that cannot exceed its open detections."""
        means = np.outer(RATES_PER_HOUR, self.open_h)
        fewer, no_more = (scipy.stats.poisson.cdf(self.open_detections - less, means) for less in (1, 0))
        return self.belief @ np.where(no_more > TINY, means * fewer / (no_more + TINY), self.open_detections)

    def draw(self, quantile: float, count: int, rng: np.random.Generator) -> Array:
        """Numbers of false alarms (count, animals), at the rate that lies at this quantile of the belief."""
        means = RATES_PER_HOUR[np.cumsum(self.belief).searchsorted(quantile)] * self.open_h
        drawn = scipy.stats.poisson.ppf(
            rng.random((count, len(means))) * scipy.stats.poisson.cdf(self.open_detections, means), means
        )
        return np.where(drawn >= 0, drawn, self.open_detections)
