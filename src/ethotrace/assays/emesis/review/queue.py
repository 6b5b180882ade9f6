"""What a person should look at next, and how much of that is needed.

A candidate's worth is the chance that the count is wrong about it, over the size of its animal's count. So the search
goes equally deep in animals with few episodes and with many, and what is missed is the same share in every group.
"""

import numpy as np
import pandas as pd

from ethotrace.assays.emesis.network import EMBEDDING
from ethotrace.assays.emesis.review.chances import Chances
from ethotrace.assays.emesis.review.false_alarms import MATERIAL_SHARE, FalseAlarms, are_material
from ethotrace.assays.emesis.review.totals import expected_false
from ethotrace.model import SCORED, Array, Intervals, Span, Spans
from ethotrace.scoring.review import Queue

LEAST_WORTH = 0.0003  # of a look that is needed: a chance of one in 200 of changing a count of 16
FIRST_EPISODE = 2  # times the worth, for one that would also set its animal's latency
CHECKS = 12  # in a study, of each kind: detections, other candidates and spans, all drawn at random
CHECK_EVERY = 6  # looks
SPAN_S = 8.0
SECONDS_A_SPAN = 120  # the least time observed for each span, so that short studies have few
NEARBY_S = 120  # half of the spans are within this of a detection, since episodes come in clusters
LOOK_S = 5  # that a look takes, beyond the length of what is looked at


def queue(chances: Chances, alarms: FalseAlarms, seed: int, *, expulsions: bool) -> Queue:
    """With `expulsions`, every episode needs a look, since only a person can tell how it ended."""
    rows, counted = chances.rows, chances.animals["counted"].to_numpy()
    spans = [x for recording in chances.recordings for x in recording.pool.proposed]
    judged, detected, after = (rows[name].to_numpy() for name in ("judged", "detected", "after"))
    false = expected_false(chances, alarms)
    wrong = np.select([judged, detected], [chances.slipped, false], chances.unseen) * after
    worth = wrong * np.where(_could_be_first(chances), FIRST_EPISODE, 1) / (counted + 0.5)[rows["animal"]]
    expected = chances.per_animal(false)
    unsure = expulsions | (expected > MATERIAL_SHARE / 2 * np.maximum(counted, 1))
    needed = (worth >= LEAST_WORTH) | (unsure[rows["animal"]] & detected & ~judged & after)

    rng = np.random.default_rng(seed)
    drawn = _drawn_candidates(chances, rng)
    drawn = drawn[~judged[drawn] & ~needed[drawn]]
    watching = _drawn_spans(chances, rng)
    checks = rng.permutation(np.r_[drawn, len(spans) + np.arange(len(watching))])
    order = np.lexsort([-chances.unseen, -worth])
    first = _mixed(order[(needed & ~judged)[order]], checks, done=judged.sum())
    again = order[(needed & judged)[order]]  # last, so that each is seen afresh
    rest = order[(~needed & ~judged)[order]]
    numbers, count = np.r_[first, again, rest[~np.isin(rest, drawn)]], len(first) + len(again)

    spans += watching
    items = Spans(spans[n] for n in numbers.tolist())
    return Queue(
        items,
        again=np.isin(numbers, again),
        appearance=np.pad(_appearance(chances), [(0, len(watching)), (0, 0)], constant_values=np.nan)[
            numbers
        ],
        needed=count,
        minutes=float((LOOK_S + items.end_s[:count] - items.start_s[:count]).sum() / 60),
        tests_wait=are_material(expected, counted),
    )


def _could_be_first(chances: Chances) -> Array:
    """Whether each candidate is no later than the first episode that is counted in its animal."""
    since_s = pd.Series(
        np.concatenate([x.pool.proposed.start_s - x.pool.injection_s for x in chances.recordings])
    )
    rows = chances.rows
    first_s = since_s.where(rows["counted"] & rows["after"], np.inf).groupby(rows["animal"]).transform("min")
    return (since_s <= first_s).to_numpy()


def _appearance(chances: Chances) -> Array:
    """The network's embedding, beside the first stage's features on a like scale."""
    features = pd.DataFrame(np.concatenate([x.pool.features for x in chances.recordings]))
    return np.c_[chances.terms[:, -EMBEDDING:], ((features - features.mean()) / features.std() / 2).fillna(0)]


def _drawn_candidates(chances: Chances, rng: np.random.Generator) -> Array:
    """Some detections and some other candidates, which are the same after every verdict.

    The others are drawn by the first stage's odds. Should the network fail on a lab's animals, this will show it.
    """
    rows, drawn = chances.rows, []
    luck, first_odds = rng.gumbel(size=len(rows)), chances.terms[:, 1]
    for among, odds in ((rows["detected"], 0), (~rows["detected"] & rows["rhythmic"], first_odds)):
        order = np.argsort(-(luck + odds))
        drawn.append(order[(among & rows["after"]).to_numpy()[order]][:CHECKS])
    return np.concatenate(drawn)


def _drawn_spans(chances: Chances, rng: np.random.Generator) -> list[Span]:
    """Spans with no detection, to be watched for what is no candidate at all; without those watched already."""
    seconds = np.array([x.pool.followed.total_s for x in chances.recordings])
    spans = []
    for number in range(int(min(CHECKS, seconds.sum() // SECONDS_A_SPAN))):
        own = chances.recordings[rng.choice(len(seconds), p=seconds / seconds.sum())]
        detections = own.pool.proposed[own.rows["detected"].to_numpy()].intervals()
        free = (own.pool.followed.merge_close(1) - detections).drop_short(SPAN_S)
        nearby = free & Intervals.of(np.c_[detections.start_s - NEARBY_S, detections.end_s + NEARBY_S])
        free = nearby.drop_short(SPAN_S) if number % 2 and len(nearby.drop_short(SPAN_S)) else free
        if len(free):
            room_s = np.maximum(free.end_s - free.start_s - SPAN_S, 1e-6)
            part = rng.choice(len(free), p=room_s / room_s.sum())
            start_s = round(float(free.start_s[part] + rng.random() * room_s[part]), 2)
            known = own.verdicts.watched | own.verdicts.episodes.intervals()
            if not known.covered_s(start_s, start_s + SPAN_S) > 0:
                spans.append(Span(own.pool.recording, start_s, start_s + SPAN_S, SCORED))
    return spans


def _mixed(ranked: Array, checks: Array, done: int) -> Array:
    """A check among every few looks, counting those that are `done`; and the remaining checks at the end."""
    places = -(done + 1) % CHECK_EVERY + (CHECK_EVERY - 1) * np.arange(len(checks))
    return np.insert(ranked, np.minimum(places, len(ranked)), checks)
