"""Which segments a label speaks for. Labels are spans of time, so they fit any segmentation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ethotrace.assays.watermaze.segments import Segments
from ethotrace.assays.watermaze.vocabulary import STRATEGIES
from ethotrace.model import Array, Span
from ethotrace.scoring.matching import segment_fits


@dataclass(frozen=True, eq=False)
class Matches:
    allowed: Array  # (segments, strategies): which answers are right; none for an unlabelled segment
    source: Array  # (segments,): the number of the label that each took its answers from, or -1

    @property
    def labels_used(self) -> int:
        return len(np.unique(self.source[self.source >= 0]))


def match_labels(labels: Sequence[Span], segments: Segments) -> Matches:
    """Give each segment the answers of the label that fits it best, or of all that fit it equally well."""
    allowed = np.zeros((len(segments), len(STRATEGIES)), dtype=bool)
    source = np.full(len(segments), -1)
    best_fit = np.zeros(len(segments))
    rows_of = {name: segments.rows(name) for name in {label.recording for label in labels}}
    for number, label in enumerate(sorted(labels)):
        answers = np.array([strategy in label.answers for strategy in STRATEGIES])
        rows = rows_of[label.recording]
        if not answers.any() or not len(rows):
            continue
        fits = segment_fits(label, *segments.time_s[rows].T) * segments.described[rows]
        for row, fit in zip(rows[fits > 0], fits[fits > 0], strict=True):
            if fit > best_fit[row]:
                allowed[row], source[row], best_fit[row] = answers, number, fit
            elif fit == best_fit[row]:
                allowed[row] |= answers
    return Matches(allowed, source)
