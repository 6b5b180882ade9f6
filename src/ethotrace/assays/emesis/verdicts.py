"""What people said about a recording, tied to the bouts that they meant."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ethotrace.assays.emesis.candidates import Candidates
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.episode import EMESIS, EXPULSION, NOT_EMESIS, amplitude_of, as_marks
from ethotrace.model import SCORED, Array, Intervals, Span, Spans
from ethotrace.scoring import consensus
from ethotrace.scoring.matching import LATEST_PRESS_S, SAME_EVENT, SAME_TIME, Overlap, matched
from ethotrace.scoring.raters import DOUBLE_PRESS, in_force

LEAST_ODDS = -8.0  # a bout that is less like retching than this is not what a label meant
LEAST_FIT = 0.1  # time shared over time covered, with which a label can mean any bout
GOOD_FIT = 0.5  # with less, a label that lags its bout is moved to it
LIKELY_ODDS = 1.0  # bouts with higher log odds are all likely, and only their merit tells them apart
MERIT_ODDS = 0.3  # the log odds that one more clear retch is worth in that choice
MOST_MERIT = 12  # as many retches as an episode has; a longer run has most likely run on into something else
FIT_ODDS = 3.0  # the log odds that a perfect fit is worth, in choosing a label's bout


@dataclass(frozen=True, eq=False)
class Verdicts:
    """The consensus of those who looked at one recording."""

    # Those confirmed. Each has the values `label`, its label's number; `bout`, its candidate's or -1; and `expulsion`.
    episodes: Spans
    rejected: Spans
    tied: Spans  # on which the detector has the casting vote
    watched: Intervals
    disputes: pd.DataFrame
    labels: Spans  # as they were given
    located: Spans  # the same, with each mark at its bout, and without a second key press for one bout

    @classmethod
    def of(cls, labels: Spans, candidates: Candidates, classifier: Cascade) -> "Verdicts":
        """From one recording's labels, in the order in which they were given."""
        located, marked = list[Span](), dict[str, list[tuple[Span, Span]]]()
        marks = Spans(as_marks(labels))
        for number, label in enumerate(marks):
            if label.label == EXPULSION:
                continue
            if label.label == EMESIS:
                own = marked.setdefault(label.rater, [])
                # One rater's two key presses some way apart are two episodes, if there are two bouts.
                taken = [x for given, x in own if _near(x, label) and not DOUBLE_PRESS.holds(given, label)]
                episode = _locate(label, candidates, classifier, taken)
                if not episode.duration_s and any(SAME_EVENT.holds(episode, x) for x in taken):
                    continue
                if _lands_on_another(label, episode, marks):
                    inside_s = tuple(t for t in episode.events_s if label.start_s <= t <= label.end_s)
                    episode = replace(episode, start_s=label.start_s, end_s=label.end_s, events_s=inside_s)
                own.append((label, episode))
                label = replace(episode, values={**episode.values, **label.values, "label": number})
            located.append(label)
        agreed = consensus(located, EMESIS, NOT_EMESIS)
        watched = labels.labelled(SCORED).intervals()
        expelled = [x for x in in_force(located) if EXPULSION in x.values]
        confirmed = Spans(
            replace(x, values={**x.values, EXPULSION: float(flag)})
            for x, flag in zip(agreed.confirmed, matched(agreed.confirmed, expelled, SAME_TIME), strict=True)
        )
        return cls(confirmed, agreed.rejected, agreed.tied, watched, agreed.disputes, labels, Spans(located))

    def label_of(self, episode: Span) -> Span:
        return self.labels[int(episode.values["label"])]

    def is_undecided(self, detected: Spans) -> Array:
        """Whether each is at a time that no person has judged, or one on which the raters are evenly split."""
        judged = matched(detected, [*self.episodes, *self.rejected], SAME_TIME)
        judged |= self.watched.contains(detected.middle_s)
        return ~judged | matched(detected, self.tied, SAME_EVENT)

    def undecided(self, detected: Spans) -> Spans:
        return detected[self.is_undecided(detected)]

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


def _locate(label: Span, candidates: Candidates, classifier: Cascade, taken: Sequence[Span]) -> Span:
    """The episode of a label, with its retches. A key press, or a span that came late, moves to the bout before it."""
    period_s = 1 / np.sqrt(np.prod(classifier.band))
    press = label.duration_s < period_s
    start, end = candidates.start_s, candidates.end_s
    near = np.flatnonzero(
        (start < label.end_s + 2 * period_s * press) & (end > label.start_s - LATEST_PRESS_S)
    )
    overlap, odds = (
        Overlap.of(label, start[near], end[near]),
        np.maximum(*classifier.log_odds(candidates, near)),
    )
    fit, free = overlap.ratio, ~np.any([SAME_TIME.fits(x, start[near], end[near]) for x in taken], axis=0)
    possible = (odds > LEAST_ODDS) & ((fit > LEAST_FIT) | (free & (candidates.count[near] > 2)))
    as_given = replace(label, confidence=1.0, values={"bout": -1})
    if not possible.any():
        return as_given
    rank = np.minimum(odds, LIKELY_ODDS) + MERIT_ODDS * candidates.merit[near].clip(max=MOST_MERIT)
    rank += FIT_ODDS * fit + overlap.shared_s.clip(max=0)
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
        for x, at_first in classifier.best_bouts(candidates, near)
        if max(x.confidence, at_first) > 0.5 and not SAME_TIME.holds(x, bout)
    ]
    retches_s = sorted(t for x in (bout, *others) for t in x.events_s if label.start_s <= t <= label.end_s)
    return replace(tied, events_s=tuple(retches_s))
