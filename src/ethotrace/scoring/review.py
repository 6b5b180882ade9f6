"""The order in which a person should look at a model's answers."""

from collections.abc import Sequence

import numpy as np

from ethotrace.model import Array, Span, Spans


def review_order(
    answers: Spans, *, boundary: float = 0.0, delay: Array | float = 0.0, first: Sequence[Span] = ()
) -> Spans:
    """The most doubtful first: those whose confidence is nearest to the `boundary`. Unanswered spans come last.

    `delay` is added to that distance, for spans that matter less. Any that are named as `first` lead, in that order.
    """
    places = {span: place for place, span in enumerate(first)}
    distance = np.nan_to_num(np.abs(answers.confidence - boundary) + delay, nan=np.inf)
    return answers[np.lexsort([distance, np.array([places.get(span, len(places)) for span in answers])])]
