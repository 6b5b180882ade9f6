"""What retraining changed in the results."""

from collections import Counter

from ethotrace.model import Spans
from ethotrace.model.names import plural, words
from ethotrace.scoring.matching import SAME_TIME, match

MOST_LISTED = 4
NOTHING = "nothing"


def describe(before: Spans, after: Spans, rejection: str | None) -> str:
    """`before` and `after` are a model's answers. Their times may differ a little, and a `rejection` is no event."""
    if not before:
        return "These are the first results."
    both = before.by_recording.keys() & after.by_recording.keys()  # not one that could not be analysed
    before, after = (Spans(x for x in own if x.recording in both) for own in (before, after))
    old, new = ([NOTHING if x.label in ("", rejection) else x.label for x in own] for own in (before, after))
    partners = match(before, after, SAME_TIME)
    pairs = [(name, NOTHING if n is None else new[n]) for name, n in zip(old, partners, strict=True)]
    pairs += [(NOTHING, new[n]) for n in sorted(set(range(len(new))).difference(partners))]
    pairs = [pair for pair in pairs if pair != (NOTHING, NOTHING)]
    changes = Counter(pair for pair in pairs if pair[0] != pair[1])
    commonest = "; ".join(
        words(f"{count} from {a} to {b}") for (a, b), count in changes.most_common(MOST_LISTED)
    )
    commonest += "; and others" * (len(changes) > MOST_LISTED)
    return f"{changes.total():,} of {plural(len(pairs), 'answer')} changed{': ' * bool(changes)}{commonest}."
