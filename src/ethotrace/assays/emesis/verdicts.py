"""What people said about a recording, tied to the bouts that they meant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ethotrace.assays.emesis.candidates import Candidates
from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.episode import Episode
from ethotrace.model import Array, Intervals, Span

EMESIS = "emesis"
NOT_EMESIS = "not_emesis"  # a candidate that was looked at and rejected
SCORED = "scored"  # a span that was watched throughout, so that every episode in it has a label
VOCABULARY = (EMESIS, NOT_EMESIS, SCORED)

LATEST_S = 2.0  # how long after an episode's end a key may be pressed
REACH_S = 120.0  # no bout is so long that a label could mean one that reaches farther
LEAST_ODDS = -8.0  # a bout that is less like retching than this is not what a label meant


@dataclass(frozen=True, eq=False)
class Scored:
    label: Span
    episode: Episode
    bout: int | None  # its number among the candidates, if one was found


@dataclass(frozen=True)
class Verdicts:
    episodes: list[Scored]
    rejected: Intervals
    watched: Intervals

    @classmethod
    def of(cls, labels: Sequence[Span], candidates: Candidates, classifier: Classifier) -> "Verdicts":
        """Read one recording's labels, in the order given. Where two disagree, the later stands."""
        episodes: list[Scored] = []
        for label in labels:
            first_s, last_s = label.start_s - REACH_S, label.end_s + REACH_S
            near = [x for x in episodes if first_s < x.episode.end_s and x.episode.start_s < last_s]
            verdict: Episode | Span = label
            if label.label == EMESIS and all(label != earlier.label for earlier in near):
                # One rater's two key presses are two episodes, so they cannot mean the same bout.
                taken = [x.episode for x in near if x.label.rater == label.rater and _apart(x.label, label)]
                episodes.append(_locate(label, candidates, classifier, taken))
                verdict = episodes[-1].episode
            elif label.label != NOT_EMESIS:
                continue
            for overruled in (x for x in near if _same(x.episode, verdict)):
                episodes.remove(overruled)
        rejected, watched = (
            Intervals.of((x.start_s, x.end_s) for x in labels if x.label == name)
            for name in (NOT_EMESIS, SCORED)
        )
        return cls(sorted(episodes, key=lambda x: x.episode), rejected, watched)

    def rules_out(self, episode: Episode) -> bool:
        """Whether a person looked at this time, so that the detector has no say."""
        start_s, end_s = self._judged
        touching = np.flatnonzero((start_s <= episode.end_s) & (episode.start_s <= end_s))
        judged = any(_same(episode, Span("", start_s[n], end_s[n], "")) for n in touching)
        return judged or episode.within(self.watched)

    @cached_property
    def _judged(self) -> Array:
        """The starts and the ends of the spans that were rejected or scored."""
        spans = [*self.rejected.pairs(), *((x.episode.start_s, x.episode.end_s) for x in self.episodes)]
        return np.reshape(spans, (-1, 2)).T

    def override(self, detected: Sequence[Episode]) -> list[Episode]:
        """The episodes that count: those that people scored, and the detector's where nobody looked."""
        return sorted([*(x.episode for x in self.episodes), *(x for x in detected if not self.rules_out(x))])


def _apart(a: Span, b: Span) -> bool:
    return max(a.start_s, b.start_s) - min(a.end_s, b.end_s) > 0.4


def _same(a: Episode, b: Episode | Span) -> bool:
    shorter_s = min(a.end_s - a.start_s, b.end_s - b.start_s)
    return a.overlap_s(b.start_s, b.end_s) >= 0.3 * shorter_s


def _locate(label: Span, candidates: Candidates, classifier: Classifier, taken: Sequence[Episode]) -> Scored:
    """Find the retches of a label. A key press, or a span that came late, moves to the bout before it."""
    period_s = 1 / np.sqrt(np.prod(classifier.band))
    press = label.end_s - label.start_s < period_s
    start, end = candidates.start_s, candidates.end_s
    near = np.flatnonzero((start < label.end_s + 2 * period_s * press) & (end > label.start_s - LATEST_S))
    shared = np.minimum(end[near], label.end_s) - np.maximum(start[near], label.start_s)
    fit = shared / (np.maximum(end[near], label.end_s) - np.minimum(start[near], label.start_s))
    odds = classifier.log_odds(candidates.features[near])
    free = np.array(
        [not any(_same(x, candidates.episode(i, 1)) for x in taken) for i in near.tolist()], np.bool_
    )
    possible = (odds > LEAST_ODDS) & ((fit > 0.1) | (free & (candidates.count[near] > 2)))
    as_given = Episode(label.start_s, label.end_s, label.events_s, np.nan, 1.0, reviewed=True)
    if not possible.any():
        return Scored(label, as_given, None)
    rank = np.minimum(odds, 1) + 0.3 * candidates.merit[near] + 3 * fit.clip(0) + shared.clip(max=0)
    best = int(np.argmax(np.where(possible, rank, -np.inf)))
    bout = replace(candidates.episode(near[best], 1.0), reviewed=True)
    late = min(label.start_s - bout.start_s, label.end_s - bout.end_s) > period_s / 2
    if label.events_s:
        episode = replace(as_given, amplitude=bout.amplitude if fit[best] > 0 else np.nan)
    elif press or (late and fit[best] < 0.5):
        episode = bout
    elif late:
        episode = replace(bout, start_s=label.start_s, end_s=label.end_s)
    else:
        others = [
            x for x in classifier.best_bouts(candidates, near) if x.confidence > 0.5 and not _same(x, bout)
        ]
        retches_s = sorted(
            t for x in (bout, *others) for t in x.retches_s if label.start_s <= t <= label.end_s
        )
        episode = replace(as_given, retches_s=tuple(retches_s), amplitude=bout.amplitude)
    return Scored(label, episode, int(near[best]))
