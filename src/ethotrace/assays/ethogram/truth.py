"""What people's labels say about one behaviour: when it happened, and when that is known."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ethotrace.model import SCORED, Intervals, Span, Spans
from ethotrace.model.spans import watched_for
from ethotrace.scoring.matching import LATEST_PRESS_S
from ethotrace.scoring.raters import ARBITER


@dataclass(frozen=True)
class Truth:
    present: Intervals
    known: Intervals  # which includes `present`

    @property
    def absent(self) -> Intervals:
        return self.known - self.present


def truth_of(labels: Spans, behaviour: str) -> Truth:
    """In one recording. Most of the raters who looked decide, a tie is unknown, and the arbiter outweighs all."""
    raters = by_rater(labels, behaviour)
    every = [x for own in raters.values() for x in (own.present, own.known)]
    edges_s = np.unique(np.concatenate([[], *(np.r_[x.start_s, x.end_s] for x in every)]))
    pieces, lead = np.c_[edges_s[:-1], edges_s[1:]], np.zeros(max(len(edges_s) - 1, 0))
    for rater, own in raters.items():
        votes = 2 * own.present.contains(pieces.mean(axis=1)) - own.known.contains(pieces.mean(axis=1))
        lead += votes * (len(raters) if rater == ARBITER else 1)
    return Truth(Intervals.of(pieces[lead > 0]), Intervals.of(pieces[lead != 0]))


def by_rater(labels: Spans, behaviour: str) -> dict[str, Truth]:
    """In one recording. `scored` spans that name no rater, and come with no marks, are those of whoever marked."""
    given = defaultdict(list)
    for label in labels:
        given[label.rater].append(label)
    if len(given) > 1 and all(x.label == SCORED for x in given.get("", ())):
        shared = given.pop("", [])
        for own in given.values():
            own += [] if any(x.label.startswith(SCORED) for x in own) else shared
    return {rater: _said(own, behaviour) for rater, own in given.items()}


def _said(labels: list[Span], behaviour: str) -> Truth:
    def times(spans: Iterable[Span]) -> Intervals:
        return Intervals.of((x.start_s, x.end_s) for x in spans if x.duration_s)

    marks = [x for x in labels if behaviour in x.answers]
    present = times(x for x in marks if x.label == behaviour)
    presses_s = [
        x.start_s for x in marks if not x.duration_s and not present.contains(np.array([x.start_s]))[0]
    ]
    if presses_s and not len(present):  # a key press says that it happened, and not until when
        return Truth(present, present)
    longest_s = (present.end_s - present.start_s).max(initial=0)
    unsure = times(marks) | Intervals.of((x - LATEST_PRESS_S, x + longest_s) for x in presses_s)
    watched = times(x for x in labels if x.label in (SCORED, watched_for(behaviour)))
    return Truth(present, (watched - unsure) | present)


def rater_agreement(labels: Spans) -> pd.DataFrame:
    """For each behaviour and two named raters: the time that both watched, and their F1 over it."""
    seconds: Mapping[tuple[str, str, str], np.ndarray] = defaultdict(lambda: np.zeros(3))
    for name in labels.vocabulary:
        for own in labels.by_recording.values():
            raters = {
                rater: x for rater, x in sorted(by_rater(own, name).items()) if rater not in ("", ARBITER)
            }
            for (first, a), (second, b) in combinations(raters.items(), 2):
                both, marked = a.known & b.known, a.present & b.present
                either_s = (a.present & both).total_s + (b.present & both).total_s
                seconds[name, first, second][:] += both.total_s, 2 * marked.total_s, either_s
    rows = [
        (*key, both_s, shared_s / either_s)
        for key, (both_s, shared_s, either_s) in seconds.items()
        if either_s
    ]
    return pd.DataFrame(rows, columns=["behaviour", "rater", "other_rater", "watched_s", "frame_f1"])
