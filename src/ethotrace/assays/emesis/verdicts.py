"""What people said about a recording, tied to the bouts that they meant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from ethotrace.assays.emesis.candidates import Candidates
from ethotrace.assays.emesis.classifier import Classifier, preference
from ethotrace.assays.emesis.episode import EMESIS, NOT_EMESIS, amplitude_of
from ethotrace.model import SCORED, Intervals, Span, Spans
from ethotrace.scoring import consensus
from ethotrace.scoring.matching import LATEST_PRESS_S, SAME_EVENT, SAME_TIME, Overlap, matched
from ethotrace.scoring.raters import DOUBLE_PRESS

LEAST_ODDS = -8.0  # a bout that is less like retching than this is not what a label meant
LEAST_FIT = 0.1  # time shared over time covered, with which a label can mean any bout
GOOD_FIT = 0.5  # with less, a label that lags its bout is moved to it
FIT_ODDS = 3.0  # the log odds that a perfect fit is worth, in choosing a label's bout


@dataclass(frozen=True, eq=False)
class Verdicts:
    """The consensus of those who looked at one recording."""

    episodes: (
        Spans  # confirmed. Each has the values `label`, its label's number, and `bout`, its candidate's or -1
    )
    rejected: Spans
    tied: Spans  # on which the detector has the casting vote
    watched: Intervals
    disputes: pd.DataFrame
    labels: Spans  # as they were given
    located: Spans  # the same, with each mark at its bout, and without a second key press for one bout

    @classmethod
    def of(cls, labels: Spans, candidates: Candidates, classifier: Classifier) -> "Verdicts":
        """From one recording's labels, in the order in which they were given."""
        located, marked = list[Span](), dict[str, list[tuple[Span, Span]]]()
        for number, label in enumerate(labels):
            if label.label == EMESIS:
                own = marked.setdefault(label.rater, [])
                # One rater's two key presses some way apart are two episodes, if there are two bouts.
                taken = [x for given, x in own if _near(x, label) and not DOUBLE_PRESS.holds(given, label)]
                episode = _locate(label, candidates, classifier, taken)
                if not episode.duration_s and any(SAME_EVENT.holds(episode, x) for x in taken):
                    continue
                if _lands_on_another(label, episode, labels):
                    inside_s = tuple(t for t in episode.events_s if label.start_s <= t <= label.end_s)
                    episode = replace(episode, start_s=label.start_s, end_s=label.end_s, events_s=inside_s)
                own.append((label, episode))
                label = replace(episode, values={**episode.values, "label": number})
            located.append(label)
        agreed = consensus(located, EMESIS, NOT_EMESIS)
        watched = labels.labelled(SCORED).intervals()
        return cls(
            agreed.confirmed, agreed.rejected, agreed.tied, watched, agreed.disputes, labels, Spans(located)
        )

    def label_of(self, episode: Span) -> Span:
        return self.labels[int(episode.values["label"])]

    def undecided(self, detected: Spans) -> Spans:
        """The detections at times that no person has judged, or on which the raters are evenly split."""
        judged = matched(detected, [*self.episodes, *self.rejected], SAME_TIME)
        judged |= self.watched.contains(detected.middle_s)
        return detected.with_spans(compress(detected, ~judged | matched(detected, self.tied, SAME_EVENT)))

    def override(self, detected: Spans) -> Spans:
        """The episodes that count: those that people confirmed, and the detector's where they did not decide."""
        return detected.with_spans(sorted([*self.episodes, *self.undecided(detected)]))


def _lands_on_another(label: Span, episode: Span, labels: Spans) -> bool:
    """Whether moving a span to its bout would merge it with one that its rater marked as another episode."""
    if not label.duration_s or (label.start_s, label.end_s) == (episode.start_s, episode.end_s):
        return False
    met = SAME_TIME.fits(episode, labels.start_s, labels.end_s) > 0
    apart = SAME_TIME.fits(label, labels.start_s, labels.end_s) == 0
    return any(x.duration_s and (x.label, x.rater) == (EMESIS, label.rater) for x in labels[met & apart])


def _near(episode: Span, label: Span) -> bool:
    return (
        label.start_s - 2 * LATEST_PRESS_S < episode.end_s
        and episode.start_s < label.end_s + 2 * LATEST_PRESS_S
    )


def _locate(label: Span, candidates: Candidates, classifier: Classifier, taken: Sequence[Span]) -> Span:
    """The episode of a label, with its retches. A key press, or a span that came late, moves to the bout before it."""
    period_s = 1 / np.sqrt(np.prod(classifier.band))
    press = label.duration_s < period_s
    start, end = candidates.start_s, candidates.end_s
    near = np.flatnonzero(
        (start < label.end_s + 2 * period_s * press) & (end > label.start_s - LATEST_PRESS_S)
    )
    overlap, odds = Overlap.of(label, start[near], end[near]), classifier.log_odds(candidates.features[near])
    fit, free = overlap.ratio, ~np.any([SAME_TIME.fits(x, start[near], end[near]) for x in taken], axis=0)
    possible = (odds > LEAST_ODDS) & ((fit > LEAST_FIT) | (free & (candidates.count[near] > 2)))
    as_given = replace(label, confidence=1.0, values={"bout": -1})
    if not possible.any():
        return as_given
    rank = preference(odds, candidates.merit[near]) + FIT_ODDS * fit + overlap.shared_s.clip(max=0)
    best = int(np.argmax(np.where(possible, rank, -np.inf)))
    bout = candidates.episode(near[best], 1.0)
    tied = replace(as_given, values={"bout": int(near[best]), "amplitude": amplitude_of(bout)})
    late = min(label.start_s - bout.start_s, label.end_s - bout.end_s) > period_s / 2
    if label.events_s:
        return tied if fit[best] > 0 else replace(tied, values={"bout": int(near[best])})
    if press or (late and fit[best] < GOOD_FIT):
        return replace(tied, start_s=bout.start_s, end_s=bout.end_s, events_s=bout.events_s)
    if late:
        return replace(tied, events_s=bout.events_s)
    others = [
        x
        for x in classifier.best_bouts(candidates, near)
        if x.confidence > 0.5 and not SAME_TIME.holds(x, bout)
    ]
    retches_s = sorted(t for x in (bout, *others) for t in x.events_s if label.start_s <= t <= label.end_s)
    return replace(tied, events_s=tuple(retches_s))
