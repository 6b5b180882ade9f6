"""What several people said about the same recordings: how well they agree, and what then counts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, compress

import numpy as np
import pandas as pd

from ethotrace.model import SCORED, Array, Span, Spans
from ethotrace.scoring.matching import (
    SAME_EVENT,
    SAME_STRETCH,
    SAME_TIME,
    Matching,
    candidate_pairs,
    grouped,
    match,
    matched,
    same_times,
)

ARBITER = "consensus"  # the rater whose verdict settles a dispute
DOUBLE_PRESS = Matching(of_shorter=0.3, press_s=0.4)  # one person's two marks of one event
_NOTHING = "nothing"  # what a rater said of an event that they passed over


@dataclass(frozen=True)
class Consensus:
    """The events that people marked, sorted by their votes."""

    confirmed: Spans  # more voted for each than against
    rejected: Spans  # more voted against; with the candidates that people only rejected
    tied: Spans
    disputes: pd.DataFrame  # a row for each event with votes on both sides that nobody has settled


def standing(labels: Sequence[Span], *, events: bool) -> dict[str, Spans]:
    """Each rater's labels, without those that the same rater later overruled. `scored` spans are all kept.

    A later verdict overrules one about the same event or, if the labels are not of `events`, the same segment.
    """
    given = defaultdict(list)
    for label in labels:
        given[label.rater].append(label)
    found = {}
    for rater, own in sorted(given.items()):
        overruled = {
            earlier
            for earlier, later in candidate_pairs(own, own, DOUBLE_PRESS if events else SAME_TIME)
            if earlier < later and SCORED not in (own[earlier].label, own[later].label)
            if events or same_times(own[earlier], own[later].start_s, own[later].end_s)
        }
        found[rater] = Spans(label for number, label in enumerate(own) if number not in overruled)
    return found


def in_force(labels: Sequence[Span]) -> list[Span]:
    """Labels of events, without those that their own rater later overruled or that the arbiter contradicts."""
    raters = standing(labels, events=True)
    kept, rulings = [x for own in raters.values() for x in own], raters.get(ARBITER, Spans())
    overruled = {
        number
        for number, ruling in candidate_pairs(kept, rulings, SAME_EVENT)
        if kept[number].rater != ARBITER
        if len({kept[number].label, rulings[ruling].label} - {SCORED}) == 2
    }
    return [label for number, label in enumerate(kept) if number not in overruled]


def agreement(labels: Sequence[Span], *, rejection: str | None = None) -> pd.DataFrame:
    """How well each two named raters agree, wherever both looked.

    A span that one rater marked and the other passed over inside a `scored` span is a disagreement. Time in which
    neither marked anything is not counted, so for rare events the agreement is the share of events that both saw.

    Parameters
    ----------
    labels : Spans
        In the order in which they were given, since a rater's later verdict replaces their earlier one.
    rejection : str, optional
        For labels of brief events, the label that says that a candidate was none, such as `not_emesis`. Marks then
        pair even if one is a key press or was trimmed. Leave it out for labels of stretches of path.

    Returns
    -------
    DataFrame
        `rater`, `other_rater`, the `spans` that both judged, the share of `agreement` and Cohen's `kappa`. Kappa is
        unknown if either rater only ever gave one answer.

    Examples
    --------
    >>> watched = [et.Span("a", 0, 60, "scored", rater) for rater in ("AB", "CD")]
    >>> marks = [et.Span("a", 5, 6, "emesis", "AB"), et.Span("a", 6.5, 6.5, "emesis", "CD")]
    >>> table = et.scoring.agreement([*watched, *marks, et.Span("a", 30, 31, "emesis", "AB")], rejection="not_emesis")
    >>> table[["spans", "agreement"]].to_numpy().tolist()
    [[2.0, 0.5]]
    """
    raters = standing([x for x in labels if x.rater not in ("", ARBITER)], events=rejection is not None)
    rows = []
    for first, second in combinations(raters, 2):
        if pairs := _paired_answers(raters[first], raters[second], rejection):
            agreed = sum(a == b for a, b in pairs) / len(pairs)
            rows.append((first, second, len(pairs), agreed, _kappa(pairs)))
    return pd.DataFrame(rows, columns=["rater", "other_rater", "spans", "agreement", "kappa"])


def _paired_answers(first: Spans, second: Spans, rejection: str | None) -> list[tuple[str, str]]:
    ours, theirs = ([x for x in own if x.label != SCORED] for own in (first, second))
    partners = match(ours, theirs, SAME_STRETCH if rejection is None else SAME_EVENT)
    pairs = [_answers(x, theirs[n]) for x, n in zip(ours, partners, strict=True) if n is not None]
    only_ours, taken = [x for x, n in zip(ours, partners, strict=True) if n is None], set(partners)
    only_theirs, nothing = [x for n, x in enumerate(theirs) if n not in taken], rejection or _NOTHING
    pairs += [(x.answers[0], nothing) for x in compress(only_ours, _watched(only_ours, second))]
    return pairs + [(nothing, x.answers[0]) for x in compress(only_theirs, _watched(only_theirs, first))]


def _answers(a: Span, b: Span) -> tuple[str, str]:
    """Labels that allow several answers agree if they share one."""
    common = [answer for answer in a.answers if answer in b.answers]
    return (common[0], common[0]) if common else (a.answers[0], b.answers[0])


def _watched(spans: Iterable[Span], rater: Spans) -> Array:
    """Whether the rater watched the middle of each span throughout."""
    watched = {name: own.intervals() for name, own in rater.labelled(SCORED).by_recording.items()}
    return np.array(
        [x.recording in watched and watched[x.recording].contains(x.middle_s) for x in spans], bool
    )


def _kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    from sklearn.metrics import cohen_kappa_score  # slow to load

    first, second = zip(*pairs, strict=True)
    return float(cohen_kappa_score(first, second)) if min(len(set(first)), len(set(second))) > 1 else None


def consensus(labels: Sequence[Span], event: str, rejection: str) -> Consensus:
    """Decide each event by a majority of the raters who looked. The order of the raters does not matter.

    A rater votes for an event by marking it. They vote against it by rejecting it, or by leaving it unmarked in a
    span that they labelled `scored`. The vote of the rater named `consensus` outweighs all others.

    Parameters
    ----------
    labels : Spans
        In the order in which they were given, since a rater's later verdict replaces their earlier one.
    event, rejection : str
        The labels for and against, such as `emesis` and `not_emesis`.

    Returns
    -------
    Consensus
        With the Spans `confirmed`, `rejected` and `tied`, and a table of `disputes`.

    Examples
    --------
    >>> votes = {"AB": "emesis", "CD": "not_emesis", "EF": "emesis"}
    >>> result = et.scoring.consensus([et.Span("a", 5, 6, x, who) for who, x in votes.items()], "emesis", "not_emesis")
    >>> len(result.confirmed), result.disputes[["marked_by", "against"]].to_numpy().tolist()
    (1, [['AB, EF', 'CD']])
    """
    raters = standing([x for x in labels if x.label in (event, rejection, SCORED)], events=True)
    marks = grouped((sorted(own.labelled(event)) for own in raters.values()), SAME_EVENT, _leader)
    events = list(map(_leader, marks))
    doubted = {
        rater: matched(events, own.labelled(rejection), SAME_TIME) | _watched(events, own)
        for rater, own in raters.items()
    }
    outcomes: dict[str, list[Span]] = {"confirmed": [], "rejected": [], "tied": []}
    disputes = []
    for number, (span, group) in enumerate(zip(events, marks, strict=True)):
        yes = [mark.rater for mark in group]
        no = [rater for rater in raters if doubted[rater][number] and rater not in yes]
        lead = 1 if ARBITER in yes else -1 if ARBITER in no else len(yes) - len(no)
        outcome = "confirmed" if lead > 0 else "rejected" if lead < 0 else "tied"
        outcomes[outcome].append(replace(span, label=rejection) if lead < 0 else span)
        if no and ARBITER not in (*yes, *no):
            disputes.append((span.recording, span.start_s, span.end_s, _names(yes), _names(no), outcome))
    rejections = [x for own in raters.values() for x in own.labelled(rejection)]
    outcomes["rejected"] += compress(rejections, ~matched(rejections, events, SAME_TIME))
    columns = ["recording", "start_s", "end_s", "marked_by", "against", "outcome"]
    confirmed, rejected, tied = (Spans(sorted(own)) for own in outcomes.values())
    return Consensus(confirmed, rejected, tied, pd.DataFrame(sorted(disputes), columns=columns))


def _leader(marks: Sequence[Span]) -> Span:
    """Which of an event's marks gives its times: the arbiter's, or else the most detailed."""
    return min(marks, key=lambda x: (x.rater != ARBITER, not x.events_s, not x.duration_s, x))


def _names(raters: Iterable[str]) -> str:
    return ", ".join(rater or "unnamed" for rater in raters)
