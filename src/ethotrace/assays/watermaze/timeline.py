"""A swim's strategies, as spans of time that do not overlap."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ethotrace.assays.watermaze.swims import Swims, floating
from ethotrace.model import Array, Span, Spans
from ethotrace.paths.transitions import transition_counts

BRIEFEST_S = 1e-8  # anything shorter is left by rounding

Timelines = Mapping[str, tuple[Array, Array]]
"""By recording: the edges of intervals in seconds, and the number of each interval's class, or -1 for none."""


def joined(timelines: Timelines, names: Sequence[str], model: str) -> Spans:
    """A span for each run of intervals with one class."""
    spans = [
        Span(recording, float(edges_s[first]), float(edges_s[after]), names[classes[first]], model=model)
        for recording, (edges_s, classes) in timelines.items()
        for first, after in pairwise(np.flatnonzero(np.diff(np.r_[-2, classes, -2])))
        if classes[first] >= 0
    ]
    return Spans(spans, vocabulary=names)


def while_swimming(timeline: Spans, swims: Swims) -> Spans:
    """The timeline without long gaps and floating."""
    kept = [span for name, x in swims.items() for span in timeline.of(name).intersect(x.seen - floating(x))]
    observed = {name: swim.seen for name, swim in swims.items() if len(swim.track) > 1}
    return Spans(kept, observed, timeline.vocabulary).drop_short(BRIEFEST_S)


def transition_table(timeline: Spans) -> pd.DataFrame:
    """For each recording, how often each strategy gave way to each other."""
    names, rows = timeline.vocabulary, []
    for recording, own in timeline.by_recording.items():
        counts = transition_counts(np.array([names.index(span.label) for span in own]), len(names))
        rows += [
            (recording, names[a], names[b], counts[a, b], counts[a, b] / counts[a].sum())
            for a, b in np.argwhere(counts)
        ]
    return pd.DataFrame(rows, columns=["recording", "from", "to", "count", "probability"])
