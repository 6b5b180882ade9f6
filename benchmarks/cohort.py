"""Cohorts of 6 + 6 simulated shrews over 72 hours, reviewed by a scripted rater who errs 2% of the time.

Each animal is assembled from the bouts of unseen cages: ten-minute pieces with no retching, among which episodes are
put at the paper's rates. The drug removes 70% of them. There are 20 hours of pieces, so each recurs about 43 times.
"""

from functools import cache
from pathlib import Path

import emesis
import numpy as np
import pandas as pd
from harness import main
from reviewing import Animal, progress_of, review
from scipy.stats import gmean

import ethotrace as et
from ethotrace.assays.emesis.candidates import Candidates, find_candidates
from ethotrace.assays.emesis.review import chances
from ethotrace.jobs import Runner
from ethotrace.model import Span, Spans
from ethotrace.scoring.matching import SAME_TIME, matched

HOURS, PIECE_S, AROUND_S = 72, 600, 1
MEAN, SPREAD = 16, 0.8  # episodes, and the SD of their logarithm: the paper's six shrews had from 3 to 52
RATIO = 0.3
COHORTS = 10


def some(bouts: Candidates, kept: np.ndarray, shift_s: float = 0) -> dict:
    fields = {
        name: x[np.repeat(kept, bouts.count) if name == "retches_s" else kept]
        for name, x in vars(bouts).items()
    }
    return fields | {name: fields[name] + shift_s for name in ("start_s", "end_s", "retches_s")}


@cache
def pieces(work: Path):
    """The bouts of each quiet cage; and of each episode, with its duration, from its start."""
    (busy, events), (quiet, _) = emesis.unseen_cages(work)
    model, episodes = emesis.BUILT_IN, []
    for bouts, own in zip(find_candidates(busy, model.band, model.network, Runner()), events, strict=True):
        for _, x in emesis.simulated(own):
            near = (bouts.end_s > x.start_s) & (bouts.start_s < x.end_s)
            episodes.append((Candidates(**some(bouts, near, -x.start_s)), x.duration_s))
    found = find_candidates(quiet, model.band, model.network, Runner())
    # Bouts that both stages find hopeless are never proposed, and only take time.
    return [Candidates(**some(x, np.max(model.log_odds(x), axis=0) > -10)) for x in found], episodes


def animal(work: Path, name: str, mean: float, rng) -> Animal:
    quiet, episodes = pieces(work)
    chosen = [quiet[n] for n in rng.integers(len(quiet), size=HOURS * 3600 // PIECE_S)]
    life = Candidates.join([some(x, np.ones(len(x), bool), PIECE_S * n) for n, x in enumerate(chosen)])
    count = rng.poisson(mean * rng.lognormal(-(SPREAD**2) / 2, SPREAD))
    minutes = np.r_[30:240, 48 * 60 : 72 * 60 : 5]  # an acute phase, and a delayed one on the third day
    parts, truth, clear = [], [], np.ones(len(life), bool)
    for start_s in np.sort(60.0 * rng.choice(minutes, count, replace=False)):
        bouts, duration_s = episodes[rng.integers(len(episodes))]
        parts.append(some(bouts, np.ones(len(bouts), bool), start_s))
        truth.append(Span(name, start_s, start_s + duration_s, "emesis"))
        clear &= (life.end_s < start_s - AROUND_S) | (life.start_s > start_s + duration_s + AROUND_S)
    return Animal(name, Candidates.join([some(life, clear), *parts]), Spans(truth), HOURS)


def ratio(counts) -> tuple[float, float, float]:
    """The drug's rate ratio with its interval, as a study tests it."""
    table = pd.DataFrame(
        {"animal": range(12), "group": ["vehicle"] * 6 + ["drug"] * 6, "episodes": np.array(counts, int)}
    )
    return tuple(et.compare(table, "group").tables["comparisons"].loc[0, ["effect", "ci_low", "ci_high"]])


def state(animals) -> pd.DataFrame:
    progress, rows = progress_of(animals), []
    for x in animals:
        counted = x.judged.verdicts.override(x.pool.proposed.labelled("emesis"))
        proposed, found = (matched(x.truth, own, SAME_TIME) for own in (x.pool.proposed, counted))
        false = (~matched(counted, x.truth, SAME_TIME)).sum()
        rows.append((len(x.truth), len(counted), false, proposed.sum(), (proposed & found).sum()))
    table = pd.DataFrame(rows, columns=["true", "counted", "false", "candidates", "recovered"]).join(
        progress.totals
    )
    covered = (table["estimated_low"] <= table["true"]) & (table["true"] <= table["estimated_high"])
    return table.assign(covered=covered, wait=progress.queue.tests_wait, minutes=progress.queue.minutes)


def one(work: Path, seed: int, at_once: int, learning: bool) -> pd.DataFrame:
    rng, prior = np.random.default_rng(seed), chances.PRIOR_SD
    chances.PRIOR_SD = prior * (1 if learning else 1e-4)
    animals = [animal(work, f"a{n}", MEAN * (1 if n < 6 else RATIO), rng) for n in range(12)]
    before = state(animals).assign(when="before", looks=0)
    looks = review(animals, rng, at_once=at_once)
    after = state(animals).assign(when="after", looks=looks.to_numpy())
    chances.PRIOR_SD = prior
    return pd.concat([before, after]).assign(seed=seed)


def summarise(table: pd.DataFrame) -> None:
    rows = {}
    for when, own in table.groupby("when", sort=False):
        cohorts, sums = own.groupby("seed"), own.sum(numeric_only=True)
        ours, low, high, true = np.array([[*ratio(x["counted"]), ratio(x["true"])[0]] for _, x in cohorts]).T
        rows[when] = {
            "episodes": sums["true"],
            "of them candidates": sums["candidates"],
            "share of those counted": sums["recovered"] / sums["candidates"],
            "least in a cohort": (cohorts["recovered"].sum() / cohorts["candidates"].sum()).min(),
            "counted over true": sums["counted"] / sums["true"],
            "false alarms an animal": own["false"].mean(),
            "looks an animal": own["looks"].mean(),
            "most looks": own["looks"].max(),
            "intervals that cover": own["covered"].mean(),
            "their mean width": (own["estimated_high"] - own["estimated_low"]).mean(),
            "estimated over true": sums["estimated"] / sums["true"],
            "tests wait": own["wait"].mean(),
            "minutes that remain": own["minutes"].mean(),
            "rate ratio": gmean(ours),
            "from the true counts": gmean(true),
            "least over true": (ours / true).min(),
            "most over true": (ours / true).max(),
            "its intervals that cover": np.mean((low < RATIO) & (high > RATIO)),
        }
    print(pd.DataFrame(rows).astype(float).round(3))


def single(data: Path, work: Path) -> None:
    """One cohort, with a new order after every verdict."""
    table = one(work, 0, 1, True)
    print(table.drop(columns="seed").to_string())
    summarise(table)


def many(data: Path, work: Path) -> None:
    """With a new order after every 25 verdicts. Then with no learning, since recurring pieces may flatter that."""
    for learning in (True, False):
        summarise(pd.concat(one(work, seed, 25, learning) for seed in range(1, COHORTS + 1)))


if __name__ == "__main__":
    main(__doc__, single=single, many=many)
