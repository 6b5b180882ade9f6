"""The review of a whole study, for the report and for the app."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.detection import Cages, Subject, candidates_of, subjects_of
from ethotrace.assays.emesis.episode import EXPULSION
from ethotrace.assays.emesis.review.chances import Chances
from ethotrace.assays.emesis.review.false_alarms import FalseAlarms
from ethotrace.assays.emesis.review.pool import Judged, Pool
from ethotrace.assays.emesis.review.queue import queue
from ethotrace.assays.emesis.review.totals import expected_false, totals
from ethotrace.assays.emesis.tally import injection_s
from ethotrace.model import Array, Span, Spans
from ethotrace.scoring.review import Queue


@dataclass(frozen=True, eq=False)
class Progress:
    """Where the review stands after some verdicts."""

    chances: Chances
    seed: int

    @cached_property
    def alarms(self) -> FalseAlarms:
        return FalseAlarms.of(self.chances)

    @property
    def expulsions(self) -> bool:
        """Whether the raters mark expulsions."""
        return any(x.values[EXPULSION] for own in self.chances.recordings for x in own.verdicts.episodes)

    @cached_property
    def queue(self) -> Queue:
        return queue(self.chances, self.alarms, self.seed, expulsions=self.expulsions)

    @cached_property
    def totals(self) -> pd.DataFrame:
        return totals(self.chances, self.alarms, np.random.default_rng(self.seed))

    @property
    def expected_false_alarms(self) -> Array:
        """In the count of each recording."""
        false = expected_false(self.chances, self.alarms)
        return np.bincount(self.chances.rows["recording"], false, len(self.chances.recordings))


class Review:
    """What one run proposed. It remembers the verdicts on each recording, so that one more verdict costs little."""

    def __init__(self, data: Cages, model: Cascade, proposed: Spans) -> None:
        self.data, self.model, bouts = data, model, candidates_of(data, model)
        # The group only tells apart two animals with one name, or one animal's two treatments.
        self.pools = {
            r.id: Pool.of(
                r.id,
                (group, r.individual),
                _in_order(proposed.of(r.id)),
                injection_s(r),
                bouts[r.id],
                model,
            )
            for r, group in zip(data.recordings, data.layout["group"], strict=True)
            if r.id in proposed.observed
        }
        self._subject = lru_cache(3 * len(self.pools))(self._subject_of)
        self._judged = lru_cache(2 * len(self.pools))(self._judged_of)

    def progress(self, subjects: Sequence[Subject], imported: Set[Span]) -> Progress:
        judged = [Judged.of(self.pools[x.recording.id], x.verdicts, imported) for x in subjects]
        return Progress(Chances(judged), self.data.seed)

    def queue(self, labels: Spans, imported: Set[Span]) -> Queue:
        judged = [
            self._judged(name, own := labels.of(name).spans, frozenset(imported & set(own)))
            for name in self.pools
        ]
        return Progress(Chances(judged), self.data.seed).queue

    def verdicts(self, recording: str, labels: Spans) -> tuple[Spans, Spans]:
        verdicts = self._subject(recording, labels.spans).verdicts
        return verdicts.episodes, verdicts.undecided(self.pools[recording].proposed)

    def disputes(self, recording: str, labels: Spans) -> Spans:
        verdicts = self._subject(recording, labels.spans).verdicts
        marked = {
            x.start_s: x for x in (*verdicts.rejected, *verdicts.tied, *verdicts.episodes) if x.events_s
        }
        return Spans(
            replace(
                marked.get(start_s, Span(recording, start_s, end_s, "")), label=f"for: {yes}; against: {no}"
            )
            for start_s, end_s, yes, no in verdicts.disputes[
                ["start_s", "end_s", "marked_by", "against"]
            ].to_numpy()
        )

    def _subject_of(self, recording: str, labels: tuple[Span, ...]) -> Subject:
        return subjects_of(self.data.only({recording}), Spans(labels), self.model)[0]

    def _judged_of(self, recording: str, labels: tuple[Span, ...], imported: Set[Span]) -> Judged:
        return Judged.of(self.pools[recording], self._subject(recording, labels).verdicts, imported)


def _in_order(spans: Spans) -> Spans:
    """By time, so that the same random checks are drawn whatever the order in which they were saved."""
    return spans[np.argsort(spans.start_s, kind="stable")]
