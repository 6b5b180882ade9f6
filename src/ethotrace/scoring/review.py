"""The order in which a person should look at a model's answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ethotrace.model import Array, Span, Spans


def review_order(answers: Spans, *, first: Sequence[Span] = ()) -> Spans:
    """The least confident first, and unanswered spans last. Any that are named as `first` lead, in that order."""
    places = {span: place for place, span in enumerate(first)}
    confidence = np.nan_to_num(answers.confidence, nan=np.inf)
    return answers[np.lexsort([confidence, np.array([places.get(span, len(places)) for span in answers])])]


@dataclass(frozen=True, eq=False)
class Queue:
    """What a person has yet to look at, beginning with what is likeliest to change the result."""

    items: Spans  # candidates, under the detector's label; and spans to watch throughout, labelled `scored`
    again: Array  # whether each has had a verdict, which was surprising enough to be asked for again
    appearance: Array  # (items, k): candidates that look alike are near each other. It is NaN for a span
    needed: int  # after so many of the first items, it is safe to stop
    minutes: float  # that those will take
    tests_wait: bool

    def look_alikes(self, among: int, count: int) -> list[list[int] | None]:
        """For each of the first items, the numbers of those of them that are most like it.

        A span to watch has none and is none, and likewise a second look.
        """
        from scipy.spatial.distance import cdist  # slow to load

        usable = np.flatnonzero(np.isfinite(self.appearance[:among, 0]) & ~self.again[:among])
        distances = cdist(self.appearance[usable], self.appearance[usable])
        np.fill_diagonal(distances, -1)
        nearest = dict(
            zip(usable.tolist(), usable[distances.argsort(axis=1)[:, 1 : count + 1]].tolist(), strict=True)
        )
        return [nearest.get(number) for number in range(min(among, len(self.items)))]
