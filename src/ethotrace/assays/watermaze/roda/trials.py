"""Classes for whole trials, the coarser analysis that segmentation is set against."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ethotrace.assays.watermaze.roda.comparison import Layout
from ethotrace.assays.watermaze.swims import Swims
from ethotrace.assays.watermaze.timeline import Timelines
from ethotrace.assays.watermaze.vocabulary import LABELS
from ethotrace.model import Span
from ethotrace.paths.smoothing import winners
from ethotrace.scoring.matching import Overlap

WHOLE = 0.9  # of a trial's duration, for a label to be about the whole trial


def trial_table(swims: Swims, labels: Sequence[Span], timelines: Timelines) -> pd.DataFrame:
    """Each trial's classes from the labels that span it, and the strategy of most of its intervals."""
    given: dict[str, set[str]] = defaultdict(set)
    for label in labels:
        time_s = swims[label.recording].track.time_s
        if len(time_s) > 1:
            shared_s = Overlap.of(label, time_s[0], time_s[-1]).shared_s
            given[label.recording] |= set(label.answers if shared_s >= WHOLE * np.ptp(time_s) else ())
    rows = []
    for name, (_, strategies) in timelines.items():
        commonest = winners(np.bincount(strategies[strategies >= 0], minlength=len(LABELS)))
        rows.append((name, "+".join(sorted(given[name])), LABELS[commonest] if commonest >= 0 else ""))
    return pd.DataFrame(rows, columns=["recording", "label", "commonest_strategy"])


def trial_friedman_table(layout: Layout, trials: pd.DataFrame) -> pd.DataFrame:
    """For each class, the test on whether a trial was labelled with it. Every trial must have a label."""
    carried = trials.set_index("recording")["label"].str.get_dummies("+")
    return layout.table(list(carried), layout.test(dict(zip(carried.index, carried.to_numpy(), strict=True))))
