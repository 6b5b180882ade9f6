"""Which spans are about the same thing. Every comparison of spans in time is made here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ethotrace.model import Array, Span, Spans

SAME_TIME_S = 0.011  # times that differ only by how they were rounded in a file
LATEST_PRESS_S = 2.0  # how long after an event a person may press the key for it


class Overlap(NamedTuple):
    """How one span lies against each of several others."""

    shared_s: Array  # negative if they are apart
    covered_s: Array  # from the earlier start to the later end
    shorter_s: Array

    @classmethod
    def of(cls, span: Span, start_s: Array | float, end_s: Array | float) -> "Overlap":
        return cls(
            np.minimum(end_s, span.end_s) - np.maximum(start_s, span.start_s),
            np.maximum(end_s, span.end_s) - np.minimum(start_s, span.start_s),
            np.minimum(np.subtract(end_s, start_s), span.duration_s),
        )

    @property
    def ratio(self) -> Array:
        """The time shared over the time covered: 1 for equal spans, and 0 for those that are apart."""
        return np.maximum(self.shared_s, 0) / np.maximum(self.covered_s, 1e-9)


@dataclass(frozen=True)
class Matching:
    """A rule for when two spans are about the same thing. It is met if any of its tests is.

    Parameters
    ----------
    of_both : float, optional
        They share at least this part of the time that they cover together.
    of_shorter : float, optional
        They share at least this part of the shorter one. So a trimmed span matches the whole.
    press_s : float, optional
        One is a key press, within this many seconds of the other.

    Examples
    --------
    >>> episode, press = et.Span("a", 10, 11, "emesis"), et.Span("a", 11.5, 11.5, "emesis")
    >>> et.scoring.Matching(of_both=0.3, press_s=2).holds(episode, press)
    True
    """

    of_both: float | None = None
    of_shorter: float | None = None
    press_s: float | None = None

    def fits(self, span: Span, start_s: Array | float, end_s: Array | float) -> Array:
        """How well the span matches each of the others: 0 if it does not, and highest for the best."""
        overlap = Overlap.of(span, start_s, end_s)
        met = np.zeros(np.shape(start_s), bool)
        if self.of_both is not None:
            met |= overlap.ratio >= self.of_both
        if self.of_shorter is not None:
            met |= overlap.shared_s >= self.of_shorter * overlap.shorter_s
        if self.press_s is not None:
            met |= (overlap.shorter_s == 0) & (overlap.shared_s >= -self.press_s)
        return met * (overlap.ratio + 1 / (1 + np.maximum(-overlap.shared_s, 0)))

    def holds(self, span: Span, other: Span) -> bool:
        """Whether two spans of one recording meet the rule."""
        return bool(self.fits(span, other.start_s, other.end_s))


DETECTION = Matching(of_both=0.3)  # a detection of a true event; one far too long or too short is a miss
SAME_TIME = Matching(of_shorter=0.3)  # two verdicts about one moment
SAME_EVENT = Matching(of_shorter=0.3, press_s=LATEST_PRESS_S)  # two people's marks, one perhaps a key press
SAME_STRETCH = Matching(of_both=0.5, of_shorter=0.9)  # two people's labels of a stretch of path


def candidate_pairs(first: Sequence[Span], second: Sequence[Span], rule: Matching) -> list[tuple[int, int]]:
    """The numbers of every two spans of one recording that meet the rule, with the best fits first."""
    if not len(first):
        return []
    others = second if isinstance(second, Spans) else Spans(second)
    order, rows = np.argsort(others.start_s, kind="stable").tolist(), dict[str, list[int]]()
    for number in order:
        rows.setdefault(others.spans[number].recording, []).append(number)
    times = {name: (others.start_s[own], others.end_s[own]) for name, own in rows.items()}
    reaches = {name: np.maximum.accumulate(end_s) for name, (_, end_s) in times.items()}
    found, slack_s = [], rule.press_s or 0
    for number, span in enumerate(first):
        if span.recording in rows:
            start_s, end_s = times[span.recording]
            near = slice(
                reaches[span.recording].searchsorted(span.start_s - slack_s),
                start_s.searchsorted(span.end_s + slack_s, "right"),
            )
            fits = rule.fits(span, start_s[near], end_s[near]).tolist()
            found += [
                (-fit, number, other)
                for fit, other in zip(fits, rows[span.recording][near], strict=True)
                if fit
            ]
    return [(number, other) for _, number, other in sorted(found)]


def match(truth: Sequence[Span], found: Sequence[Span], rule: Matching = DETECTION) -> list[int | None]:
    """Pair spans one to one, whatever their labels. The pairs that fit best are made first.

    Each span serves once, so an event that was split in two costs a false alarm, and two that were merged a miss.

    Parameters
    ----------
    truth, found : Spans
        Of one recording or many.
    rule : Matching
        By default, two spans must share 30% of the time that they cover.

    Returns
    -------
    list
        For each span of `truth`, the number of its partner in `found`, or None.

    Examples
    --------
    >>> truth = [et.Span("a", 1, 2, "emesis"), et.Span("a", 8, 9, "emesis")]
    >>> et.scoring.match(truth, [et.Span("a", 4, 5, "emesis"), et.Span("a", 1.2, 2.1, "emesis")])
    [1, None]
    """
    partners: list[int | None] = [None] * len(truth)
    taken = set[int]()
    for number, other in candidate_pairs(truth, found, rule):
        if partners[number] is None and other not in taken:
            partners[number] = other
            taken.add(other)
    return partners


def grouped(
    raters: Iterable[Sequence[Span]], rule: Matching, leader: Callable[[list[Span]], Span]
) -> list[list[Span]]:
    """The spans that are about each thing, at most one from each rater. A group is matched by its `leader`."""
    groups: list[list[Span]] = []
    for own in raters:
        for span, number in zip(own, match(own, list(map(leader, groups)), rule), strict=True):
            if number is None:
                groups.append([span])
            else:
                groups[number].append(span)
    return groups


def matched(spans: Sequence[Span], others: Sequence[Span], rule: Matching) -> Array:
    """Whether each span meets the rule with any of the others."""
    found = np.zeros(len(spans), bool)
    if len(others) < len(spans):  # the rules are symmetric, and it is quicker to go through the fewer
        found[[number for _, number in candidate_pairs(others, spans, rule)]] = True
    else:
        found[[number for number, _ in candidate_pairs(spans, others, rule)]] = True
    return found


def same_times(
    span: Span, start_s: Array | float, end_s: Array | float, within_s: float = SAME_TIME_S
) -> Array:
    """Whether each of the others starts and ends when the span does."""
    return np.maximum(np.abs(start_s - span.start_s), np.abs(end_s - span.end_s)) <= within_s


def segments_under(label: Span, segments: Spans, least: float = 0.5) -> Array:
    """The segments that lie mostly in a label or, if none does, the first that holds most of the label."""
    shared_s = Overlap.of(label, segments.start_s, segments.end_s).shared_s
    inside = np.flatnonzero(shared_s > least * (segments.end_s - segments.start_s))
    return inside if len(inside) else np.flatnonzero(shared_s > least * label.duration_s)[:1]


def segment_fits(label: Span, start_s: Array, end_s: Array, inside: float = 0.8, alike: float = 0.6) -> Array:
    """For segments that overlap each other: how well the label fits each that it speaks for, and 0 for the rest.

    A label with a segment's own times speaks only for that one. Any other speaks for the segments that lie
    `inside` it for that part of their time, and for the one most like it if that is `alike` enough.
    """
    overlap = Overlap.of(label, start_s, end_s)
    best = overlap.ratio.argmax()
    chosen = (overlap.shared_s >= inside * (end_s - start_s)) & ~same_times(label, start_s[best], end_s[best])
    chosen[best] |= overlap.ratio[best] >= alike
    return np.asarray(overlap.ratio * chosen)
