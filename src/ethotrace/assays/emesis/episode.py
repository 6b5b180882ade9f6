"""An emetic episode and its measures, whichever method or person found it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ethotrace.model import SCORED, Array, Span
from ethotrace.scoring.matching import SAME_EVENT, candidate_pairs
from ethotrace.shape.landmarks import NOSE, TAIL

EMESIS = "emesis"
NOT_EMESIS = "not_emesis"  # a candidate that was looked at and rejected, or that the detector does not count
EXPULSION = "expulsion"  # an episode that ended in one, or the moment at which it did
VOCABULARY = (EMESIS, NOT_EMESIS, EXPULSION, SCORED)
COLUMNS = ("start_s", "end_s", "retches", "rate_hz", "interval_ms", "amplitude", "confidence")
PAUSE = 3  # an interval of this many usual ones is a pause, and not part of the rhythm


def detected(
    start_s: float, end_s: float, retches_s: Array, amplitude: float, confidence: float, model: str
) -> Span:
    """An episode is a span whose events are its retches, with the value `amplitude`: see that function."""
    times = float(start_s), float(end_s)
    values = {"amplitude": float(amplitude)}
    return Span("", *times, EMESIS, "", tuple(retches_s.tolist()), model, float(confidence), values)


def as_marks(labels: Sequence[Span]) -> list[Span]:
    """The labels with each expulsion as a mark of an episode, which has the value `expulsion`.

    A brief one that follows its rater's own mark of the episode adds that value to the mark, and keeps its own name.
    """
    marks, expulsions = list(labels), [n for n, x in enumerate(labels) if x.label == EXPULSION]
    alone = set(expulsions)
    for own, number in candidate_pairs([labels[n] for n in expulsions], labels, SAME_EVENT):
        expulsion, mark = labels[expulsions[own]], labels[number]
        is_its_episode = (mark.label, mark.rater) == (EMESIS, expulsion.rater)
        if expulsions[own] in alone and is_its_episode and expulsion.duration_s <= mark.duration_s / 2:
            alone.remove(expulsions[own])
            marks[number] = replace(mark, values={EXPULSION: 1})
    for number in alone:
        marks[number] = replace(labels[number], label=EMESIS, values={EXPULSION: 1})
    return marks


def amplitude_of(episode: Span) -> float:
    return episode.values.get("amplitude", np.nan)


def interval_s(episode: Span) -> float:
    """The mean time between retches, without the pauses in a span that a person scored as one episode."""
    intervals = np.diff(episode.events_s)
    return float(intervals[intervals < PAUSE * np.median(intervals)].mean()) if len(intervals) else np.nan


def episode_table(episodes: Sequence[Span]) -> pd.DataFrame:
    """An episode that a person saw, but whose retches could not be measured, has no count."""
    rows = [
        (x.start_s, x.end_s, len(x.events_s) or None, 1 / gap_s, 1000 * gap_s, amplitude_of(x), x.confidence)
        for x, gap_s in zip(episodes, map(interval_s, episodes), strict=True)
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS), dtype=float).astype({"retches": "Int64"})
    return table.round(
        {"start_s": 3, "end_s": 3, "rate_hz": 3, "interval_ms": 1, "amplitude": 4, "confidence": 3}
    )


def extents(points: Array) -> Array:
    """The length of outlines (n, 40), then their width at four places along the trunk."""
    return np.abs(points[:, [NOSE, 8, 10, 12, 14]] - points[:, [TAIL, -8, -10, -12, -14]])


def amplitude(time_s: Array, sizes: Array, retches_s: Array, period_s: float) -> float:
    """The largest swing of any of the `extents` with the retches, as a share of the body's length.

    A wave through the retches is fitted, since the frames seldom catch one at its height.
    """
    beats = np.concatenate([retches_s[:1] - period_s, retches_s, retches_s[-1:] + period_s])
    frames = slice(*np.searchsorted(time_s, [retches_s[0] - 0.7 * period_s, retches_s[-1] + 0.7 * period_s]))
    cycle = np.interp(time_s[frames], beats, np.arange(len(beats)))
    if len(cycle) < 3:
        return np.nan
    terms = np.array([np.cos(2 * np.pi * cycle) / 2, np.ones_like(cycle), cycle]).T
    return float(np.abs(np.linalg.lstsq(terms, sizes[frames])[0][0]).max() / sizes[frames, 0].mean())
