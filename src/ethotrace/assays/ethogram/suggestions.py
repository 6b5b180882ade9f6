"""Which clips a person should label next."""

from collections.abc import Mapping, Sequence

import numpy as np

from ethotrace.assays.ethogram.dataset import Dataset
from ethotrace.assays.ethogram.detector import Chances
from ethotrace.assays.ethogram.truth import Truth
from ethotrace.model import SCORED, Array, Intervals, Span, Spans

CLIP_S = 10.0
MOST_CLIPS = 300
SETTLED = 0.5  # a clip is not proposed once this share of it is known, or if less of it shows the animal
SAME_RECORDING = 0.8  # each clip of a recording makes its others worth this much, since animals differ


def suggestions(
    data: Dataset, chances: Mapping[str, Chances], truths: Mapping[tuple[str, str], Truth]
) -> Spans:
    """The clips in which the model is most in doubt, and with no model a random order. Recordings take turns.

    Doubt about a rare behaviour weighs more than about a common one.
    """
    rng, names = np.random.default_rng(data.seed), list(dict.fromkeys(name for _, name in truths))
    totals = {name: sum(x.of[name].sum() for x in chances.values() if name in x.of) for name in names}
    ranked: list[tuple[float, Span]] = []
    for recording, body in data.bodies.items():
        starts_s = _clip_starts(body.seen)
        own = [truths[recording, name] for name in names]
        starts_s = starts_s[~is_settled(own, starts_s, np.minimum(starts_s + CLIP_S, body.seen.end_s[-1:]))]
        worth = (
            _doubt(chances[recording], totals, starts_s)
            if recording in chances
            else 1 + rng.random(len(starts_s)) / 9
        )
        for turn, clip in enumerate(np.argsort(-worth, kind="stable")[:MOST_CLIPS]):
            start_s = float(starts_s[clip])
            span = Span(recording, start_s, min(start_s + CLIP_S, float(body.seen.end_s[-1])), SCORED)
            ranked.append((-worth[clip] * SAME_RECORDING**turn, span))
    return Spans(
        (span for _, span in sorted(ranked)[:MOST_CLIPS]), {name: x.seen for name, x in data.bodies.items()}
    )


def is_settled(truths: Sequence[Truth], start_s: Array | float, end_s: Array | float) -> Array:
    """Whether people have said enough about each clip, for every behaviour."""
    known_s = [truth.known.covered_s(start_s, end_s) for truth in truths] or [np.zeros(np.shape(start_s))]
    return np.min(known_s, axis=0) >= SETTLED * np.subtract(end_s, start_s)


def _clip_starts(seen: Intervals) -> Array:
    starts_s = np.arange(seen.start_s[0], seen.end_s[-1], CLIP_S) if len(seen) else np.empty(0)
    return starts_s[seen.covered_s(starts_s, starts_s + CLIP_S) >= min(SETTLED * CLIP_S, seen.total_s / 2)]


def _doubt(chances: Chances, totals: Mapping[str, float], starts_s: Array) -> Array:
    doubt = sum(chance * (1 - chance) / (totals[name] + 1) for name, chance in chances.of.items())
    so_far = np.r_[0, np.cumsum(doubt)]
    return (
        so_far[np.searchsorted(chances.time_s, starts_s + CLIP_S)]
        - so_far[np.searchsorted(chances.time_s, starts_s)]
    )
