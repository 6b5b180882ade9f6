"""What retraining changed in the results."""

from collections import Counter

from ethotrace.model import Spans
from ethotrace.plot.style import words

MOST_LISTED = 4


def describe(before: Spans, after: Spans) -> str:
    """`before` and `after` are a model's answers."""
    if not before:
        return "These are the first results."
    old, new = ({(x.recording, x.start_s): x.label or "nothing" for x in own} for own in (before, after))
    pairs = [(old.get(key, "nothing"), new.get(key, "nothing")) for key in sorted(old.keys() | new.keys())]
    changes = Counter(pair for pair in pairs if pair[0] != pair[1])
    commonest = "; ".join(
        words(f"{count} from {a} to {b}") for (a, b), count in changes.most_common(MOST_LISTED)
    )
    commonest += "; and others" * (len(changes) > MOST_LISTED)
    return f"{changes.total():,} of {len(pairs):,} answers changed{': ' * bool(changes)}{commonest}."
