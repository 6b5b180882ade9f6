"""One recording's candidates, and what people have said about each."""

from collections.abc import Hashable, Set
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ethotrace.assays.emesis.bouts import LEAST_RHYTHMIC
from ethotrace.assays.emesis.candidates import Candidates
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.episode import EMESIS, EXPULSION, NOT_EMESIS
from ethotrace.assays.emesis.verdicts import Verdicts
from ethotrace.model import Array, Intervals, Span, Spans
from ethotrace.scoring.matching import SAME_EVENT, SAME_TIME, candidate_pairs, matched, same_times

NEIGHBOURS = np.arange(-3, 4)  # of the bouts in order of time, among which a candidate's own is sought
NO_BOUT_ODDS = -12.0  # of another method's detection where the default one found no bout
MOST_LOOKS = 3


@dataclass(frozen=True, eq=False)
class Pool:
    """What a detector proposed in one recording. Verdicts do not change it."""

    recording: str
    animal: Hashable
    proposed: Spans  # its detections are labelled `emesis`
    observed: Intervals
    injection_s: float
    odds: Array  # (n,) the default model's log odds, whichever method proposed them
    terms: Array  # (n, terms) from which those were made
    features: Array  # (n, features)

    @classmethod
    def of(
        cls,
        recording: str,
        animal: Hashable,
        proposed: Spans,
        injection_s: float,
        bouts: Candidates,
        model: Cascade,
    ) -> "Pool":
        own, found = _own_bouts(proposed, bouts)
        terms = np.zeros((len(proposed), len(model.blend)))
        features = np.zeros((len(proposed), bouts.features.shape[1]))
        terms[found], features[found] = model.terms(bouts, own[found]), bouts.features[own[found]]
        odds = np.where(found, terms @ model.blend, NO_BOUT_ODDS)
        return cls(
            recording, animal, proposed, proposed.observed[recording], injection_s, odds, terms, features
        )

    @cached_property
    def followed(self) -> Intervals:
        """The time observed after the injection."""
        return self.observed & Intervals.of(
            [(self.injection_s, self.observed.end_s.max(initial=self.injection_s))]
        )


def _own_bouts(proposed: Spans, bouts: Candidates) -> tuple[Array, Array]:
    """The bout that best fits each span, and whether it overlaps the span at all."""
    if not len(bouts):
        return np.zeros(len(proposed), int), np.zeros(len(proposed), bool)
    order = np.argsort(middle_s := (bouts.start_s + bouts.end_s) / 2, kind="stable")
    near = order[
        (middle_s[order].searchsorted(proposed.middle_s)[:, None] + NEIGHBOURS).clip(0, len(order) - 1)
    ]
    starts, ends = (
        np.stack(np.broadcast_arrays(ours[near], theirs[:, None]))
        for ours, theirs in ((bouts.start_s, proposed.start_s), (bouts.end_s, proposed.end_s))
    )
    fits = (ends.min(axis=0) - starts.max(axis=0)) / (ends.max(axis=0) - starts.min(axis=0))
    return near[np.arange(len(near)), fits.argmax(axis=1)], fits.max(axis=1) > 0


def _as_proposed(label: Span, candidate: Span) -> bool:
    return len(label.events_s) == len(candidate.events_s) and bool(
        same_times(label, candidate.start_s, candidate.end_s)
    )


@dataclass(frozen=True, eq=False)
class Judged:
    """A pool with its verdicts.

    `rows` has a row for each candidate. It may be `detected`, `rhythmic`, and `after` the injection. It may be
    `judged`, by a verdict or since it was `watched`, and may then be `counted`, as an unjudged detection is. `lead` is
    its verdicts for, less those against. It is `settled` if another look would add nothing.
    """

    pool: Pool
    verdicts: Verdicts
    rows: pd.DataFrame

    @classmethod
    def of(cls, pool: Pool, verdicts: Verdicts, imported: Set[Span]) -> "Judged":
        proposed, said = pool.proposed, verdicts.located.labelled(EMESIS, NOT_EMESIS)
        (looks, lead), corrected = np.zeros((2, len(proposed)), int), np.zeros(len(proposed), bool)
        for label, number in candidate_pairs(said, proposed, SAME_TIME):
            looks[number] += 1
            lead[number] += 1 if said[label].label == EMESIS else -1
            corrected[number] |= said[label].label == EMESIS and not _as_proposed(
                said[label], proposed[number]
            )
        detected = np.array([x.label == EMESIS for x in proposed], bool)
        watched = verdicts.watched.contains(proposed.middle_s)
        from_files = [x for x in verdicts.labels.labelled(EMESIS, EXPULSION, NOT_EMESIS) if x in imported]
        rows = {
            "detected": detected,
            "rhythmic": np.array([len(x.events_s) >= LEAST_RHYTHMIC for x in proposed], bool),
            "after": proposed.start_s >= pool.injection_s,
            "watched": watched,
            "judged": watched | (looks > 0),
            "counted": matched(proposed, verdicts.episodes, SAME_TIME)
            | detected & verdicts.is_undecided(proposed),
            "lead": lead,
            "settled": watched
            | corrected  # which is no slip, and which a second look would undo
            | (np.abs(lead) > 1)
            | (looks >= MOST_LOOKS)
            | (looks > 0) & matched(proposed, from_files, SAME_EVENT),
        }
        return cls(pool, verdicts, pd.DataFrame(rows))

    @cached_property
    def summary(self) -> dict[str, float]:
        """Numbers that add up over an animal's recordings. All but `baseline_h` are from after the injection."""
        pool, rows, watched = self.pool, self.rows, self.verdicts.watched
        confirmed = self.verdicts.episodes[self.verdicts.episodes.start_s >= pool.injection_s]
        unproposed = ~matched(confirmed, pool.proposed, SAME_TIME)
        in_watched = watched.contains(confirmed.middle_s)
        only_detected = rows["detected"] & rows["after"] & self.verdicts.is_undecided(pool.proposed)
        return {
            "hours": pool.followed.total_s / 3600,
            "watched_h": (pool.followed & watched).total_s / 3600,
            "baseline_h": (pool.observed.total_s - pool.followed.total_s) / 3600,
            "confirmed": len(confirmed),
            "only_detected": only_detected.sum(),
            "watched_episodes": in_watched.sum(),
            "watched_unproposed": (unproposed & in_watched).sum(),
            "other_unproposed": (unproposed & ~in_watched).sum(),
        }
