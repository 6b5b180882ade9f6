"""Which segments a label speaks for. Labels are spans of time, so they fit any segmentation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ethotrace.assays.watermaze.segments import Segments
from ethotrace.assays.watermaze.vocabulary import STRATEGIES
from ethotrace.model import Array, Span

SAME_S = 0.011  # times that differ by no more than rounding
INSIDE = 0.8  # of a segment's duration
ALIKE = 0.6  # time shared over time covered


@dataclass(frozen=True, eq=False)
class Matches:
    allowed: Array  # (segments, strategies): which answers are right; none for an unlabelled segment
    source: Array  # (segments,): the number of the label that each took its answers from, or -1

    @property
    def labels_used(self) -> int:
        return len(np.unique(self.source[self.source >= 0]))


def match_labels(labels: Sequence[Span], segments: Segments) -> Matches:
    """Give each segment the answers of the label that fits it best, or of all that fit it equally well.

    A label with a segment's own span labels only that segment. Any other labels the segments that lie
    mostly inside it, and the one most like it if that is alike enough.
    """
    allowed = np.zeros((len(segments), len(STRATEGIES)), dtype=bool)
    source = np.full(len(segments), -1)
    best_fit = np.zeros(len(segments))
    rows_of = {name: segments.rows(name) for name in {label.recording for label in labels}}
    for number, label in enumerate(sorted(labels)):
        answers = np.array([strategy in label.answers for strategy in STRATEGIES])
        rows = rows_of[label.recording]
        if not answers.any() or not len(rows):
            continue
        fits = _fits(label, segments.time_s[rows]) * segments.described[rows]
        for row, fit in zip(rows[fits > 0], fits[fits > 0], strict=True):
            if fit > best_fit[row]:
                allowed[row], source[row], best_fit[row] = answers, number, fit
            elif fit == best_fit[row]:
                allowed[row] |= answers
    return Matches(allowed, source)


def _fits(label: Span, spans: Array) -> Array:
    """For each span that the label speaks for, time shared over time covered; 0 for the others."""
    start, end = spans.T
    shared = (np.minimum(end, label.end_s) - np.maximum(start, label.start_s)).clip(min=0)
    fit = shared / (np.maximum(end, label.end_s) - np.minimum(start, label.start_s)).clip(min=1e-9)
    best = fit.argmax()
    same = np.abs(spans[best] - (label.start_s, label.end_s)).max() <= SAME_S
    chosen = (shared >= INSIDE * (end - start)) & ~same
    chosen[best] |= fit[best] >= ALIKE
    return np.asarray(fit * chosen)
