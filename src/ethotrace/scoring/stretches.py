"""What counts where people labelled the same stretch of path."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

import pandas as pd

from ethotrace.model import SCORED, Span, Spans
from ethotrace.scoring.matching import SAME_TIME, Matching, candidate_pairs, grouped, same_times
from ethotrace.scoring.raters import ARBITER

# Neighbouring segments share up to 90% of their length, and may rightly differ in class.
SAME_SEGMENT = Matching(of_both=0.9)


@dataclass(frozen=True)
class Settled:
    labels: Spans  # to train on and to validate against
    disputes: pd.DataFrame  # a row for each stretch on which raters differ and that nobody has settled


def settle(labels: Sequence[Span]) -> Settled:
    """One label for each stretch: that of the rater `consensus`, or else the commonest. A tie gives none.

    The labels are in the order given, since a rater's later label of a segment replaces their earlier one. A
    `scored` span is no class, and is left out.
    """
    raters = defaultdict(list)
    for label in labels:
        if label.label != SCORED:
            raters[label.rater].append(label)
    latest = [_latest(own) for _, own in sorted(raters.items())]
    kept, disputes = list[Span](), []
    if len(latest) == 1:
        kept = latest[0]
    elif latest:
        for group in grouped((sorted(set(own)) for own in latest), SAME_SEGMENT, itemgetter(0)):
            winner = _winner(group)
            kept += [winner] if winner else []
            if not set.intersection(*(set(x.answers) for x in group)) and all(
                x.rater != ARBITER for x in group
            ):
                said = "; ".join(f"{x.rater or 'unnamed'}: {x.label}" for x in group)
                first = group[0]
                disputes.append(
                    (first.recording, first.start_s, first.end_s, said, winner.label if winner else "tied")
                )
        kept.sort()
    columns = ["recording", "start_s", "end_s", "answers", "outcome"]
    return Settled(Spans(kept), pd.DataFrame(sorted(disputes), columns=columns))


def _latest(own: Sequence[Span]) -> list[Span]:
    """One rater's labels, without those that they later changed."""
    changed = {
        earlier
        for earlier, later in candidate_pairs(own, own, SAME_TIME)
        if earlier < later and own[earlier].label != own[later].label
        if same_times(own[earlier], own[later].start_s, own[later].end_s)
    }
    return [label for number, label in enumerate(own) if number not in changed]


def _winner(group: Sequence[Span]) -> Span | None:
    """Of the labels that allow the commonest answer, the one that allows the fewest others."""
    if ruling := [x for x in group if x.rater == ARBITER]:
        return ruling[0]
    votes = Counter(answer for x in group for answer in set(x.answers))
    best = {answer for answer, count in votes.items() if count == max(votes.values())}
    return min((x for x in group if best <= set(x.answers)), key=lambda x: (len(x.answers), x), default=None)
