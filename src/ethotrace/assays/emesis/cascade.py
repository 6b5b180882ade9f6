"""The two stages together. The first is generous; the second is built for episodes that are rare.

A bout's log odds are the network's, plus a part of the first stage's. What a lab's labels teach is a linear
correction on the network's embedding, and the network itself stays as it is.
"""

from bisect import bisect
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, logit

from ethotrace.assays.emesis.bouts import LEAST_RHYTHMIC, Band
from ethotrace.assays.emesis.candidates import Candidates
from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.network import EMBEDDING, Network
from ethotrace.model import Array, Bundle, Span

FIRST_WEIGHT = 0.5
# Puts a confidence of a half where simulated cages give few false alarms, and most episodes are kept.
BIAS = -2.5
EVEN_RATE_PER_HOUR = 3  # of episodes, at which a bout with that confidence is as likely as not to be one
# A bout is worth a look from these log odds, or from those of the first stage alone, which may be right about an
# animal unlike any that the network has seen.
LEAST_ODDS, LEAST_FIRST_ODDS = logit(1e-4), logit(0.3)
# An unlikely bout within so many of the slowest periods of a better one is a piece of the same movement. Were it
# proposed too, a rater would confirm one episode twice.
SAME_MOVEMENT = 3.5


@dataclass(frozen=True, eq=False)
class Cascade:
    first: Classifier = field(default_factory=Classifier.built_in)
    network: Network = field(default_factory=Network.built_in)
    # The coefficients of `terms`.
    blend: Array = field(default_factory=lambda: np.r_[BIAS, FIRST_WEIGHT, 1, np.zeros(EMBEDDING)])

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Cascade":
        """A model of format 1 is only a first stage, and the built-in second one follows it."""
        first = Classifier.from_bundle(bundle)
        if set(bundle.arrays) == {"knots", "slopes"}:
            return cls(first)
        return cls(first, Network.from_bundle(bundle), bundle.array("blend", 3 + EMBEDDING))

    def to_bundle(self) -> Bundle:
        first = self.first.to_bundle()
        return Bundle({**first.arrays, **self.network.weights, "blend": self.blend}, first.facts)

    @property
    def band(self) -> Band:
        return self.first.band

    def at(self, band: Band) -> "Cascade":
        """The same model for other rates. Neither stage depends on the rate, so they need no change."""
        return replace(self, first=replace(self.first, band=band))

    def terms(self, bouts: Candidates, among: Array | slice = slice(None)) -> Array:
        first = self.first.log_odds(bouts.features[among])
        return np.c_[np.ones(len(first)), first, bouts.network_odds[among], bouts.embedding[among]]

    def log_odds(self, bouts: Candidates, among: Array | slice = slice(None)) -> tuple[Array, Array]:
        """Those of the first stage, and those of both."""
        terms = self.terms(bouts, among)
        return terms[:, 1], terms @ self.blend

    def best_bouts(self, bouts: Candidates, among: Array | None = None) -> list[tuple[Span, float]]:
        """The bouts that could be retching, in order of time, each with the first stage's confidence.

        Of those that overlap, the one with the most evidence stays. The network knows only whole episodes, so a bout
        of one or two retches has the first stage's confidence as its own.
        """
        among = np.arange(len(bouts)) if among is None else among
        first, odds = self.log_odds(bouts, among)
        count, start_s, end_s = bouts.count[among], bouts.start_s[among], bouts.end_s[among]
        rhythmic = count >= LEAST_RHYTHMIC
        likely = rhythmic & (odds > 0)
        confidence, rank = expit(np.where(rhythmic, odds, first)), np.where(odds > 0, odds * count, odds)
        worthy = np.flatnonzero((first >= LEAST_FIRST_ODDS) | (odds >= LEAST_ODDS))
        worthy = worthy[np.lexsort([-rank[worthy], ~likely[worthy]])]
        room_s = np.where(likely, 0, SAME_MOVEMENT / self.band[0])
        kept = worthy[_apart(*(x[worthy].tolist() for x in (start_s, end_s, room_s)))]
        return [
            (bouts.episode(among[n], confidence[n]), sure)
            for n, sure in zip(kept, expit(first[kept]), strict=True)
        ]


def _apart(starts_s: list[float], ends_s: list[float], rooms_s: list[float]) -> list[int]:
    """The numbers of the spans that have their room from all those that were kept before them, in order of time."""
    kept = list[int]()
    for number, (start_s, end_s, room_s) in enumerate(zip(starts_s, ends_s, rooms_s, strict=True)):
        place = bisect(kept, start_s - room_s, key=ends_s.__getitem__)
        if place == len(kept) or end_s + room_s <= starts_s[kept[place]]:
            kept.insert(place, number)
    return kept
