"""How well raters agree where they judged the same span."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from ethotrace.model import Span

SAME_SPAN = 0.5  # time shared over time covered


def rater_agreement(labels: Sequence[Span]) -> pd.DataFrame:
    """For each pair of named raters: the spans that both judged, the share agreed on, and Cohen's kappa."""
    by_rater: dict[str, dict[str, list[Span]]] = defaultdict(lambda: defaultdict(list))
    for label in labels:
        if label.rater and label.label != "scored":
            by_rater[label.rater][label.recording].append(label)
    rows = []
    for first, second in combinations(sorted(by_rater), 2):
        pairs = [
            _answers(one, other)
            for recording, own in by_rater[first].items()
            for one in own
            if (other := max(by_rater[second][recording], key=lambda x: _shared(one, x), default=None))
            and _shared(one, other) >= SAME_SPAN
        ]
        if pairs:
            agreed = sum(a == b for a, b in pairs) / len(pairs)
            left, right = (Counter(answers) for answers in zip(*pairs, strict=True))
            chance = sum(left[answer] * right[answer] for answer in left) / len(pairs) ** 2
            rows.append(
                (first, second, len(pairs), agreed, (agreed - chance) / (1 - chance) if chance < 1 else None)
            )
    return pd.DataFrame(rows, columns=["rater", "other_rater", "spans", "agreement", "kappa"])


def _shared(a: Span, b: Span) -> float:
    covered = max(a.end_s, b.end_s) - min(a.start_s, b.start_s)
    return (min(a.end_s, b.end_s) - max(a.start_s, b.start_s)) / covered if covered else 1


def _answers(a: Span, b: Span) -> tuple[str, str]:
    """Labels that allow several answers agree if they share one."""
    common = [answer for answer in a.answers if answer in b.answers]
    return (common[0], common[0]) if common else (a.answers[0], b.answers[0])
