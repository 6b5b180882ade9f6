"""Rebuild the built-in emesis judge from simulated cages alone.

usage: python benchmarks/fit_emesis.py WORK_FOLDER
"""

import json
import sys
from pathlib import Path

import numpy as np
from cages import record_all

from ethotrace.assays import emesis
from ethotrace.assays.emesis.candidates import Candidates, find_candidates
from ethotrace.assays.emesis.judge import Judge
from ethotrace.assays.emesis.traits import TRAITS
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Recording
from ethotrace.simulate.shrew import Event
from ethotrace.vision.pipeline import track_videos

BAND = (3.5, 8.0)  # the paper's mean is 5.4 Hz, its example 7.5 Hz, and anaesthetised shrews' 4 Hz
SEEDS = range(52)  # the accuracy benchmark uses others
FREEDOM = 1.0
HEAD_ONLY = 0.03  # the trunk's share of the movement
MISS_COST = 3  # in false alarms, which a person can reject at a glance


def verdicts(bouts: Candidates, events: list[Event]) -> tuple[np.ndarray, np.ndarray]:
    """Whether each bout is retching, and its weight: none if it only partly covers some."""
    start, end = np.array([(x.start_s, x.end_s) for x in events if x.retches_s]).T[:, :, None]
    shared = np.minimum(bouts.end_s, end) - np.maximum(bouts.start_s, start)
    fit = (shared / (np.maximum(bouts.end_s, end) - np.minimum(bouts.start_s, start))).max(axis=0)
    return fit > 0.5, (fit > 0.5) | (fit <= 0)


def examples(folder: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    cages = record_all(folder, SEEDS, minutes=3, share=0.2)
    videos = track_videos(
        [Recording("", (path,), {}) for path, _ in cages], Cache(folder / "cache"), Runner()
    )
    found = find_candidates(videos, BAND, Runner())
    retching, weights = np.hstack(
        [verdicts(bouts, events) for bouts, (_, events) in zip(found, cages, strict=True)]
    )
    return np.concatenate([bouts.traits for bouts in found]), retching.astype(float), weights.astype(float)


def fit(traits: np.ndarray, retching: np.ndarray, weights: np.ndarray) -> Judge:
    # A retch in which only the head is seen to move looks just like grooming, and must not teach otherwise.
    retching = retching * (traits[:, list(TRAITS).index("trunk_share")] > np.log(HEAD_ONLY))
    weights = weights * np.where(retching, MISS_COST, 1)
    directed = traits * np.array(list(TRAITS.values()))
    # The knots follow the retching bouts, and reach out to where the others lie.
    knots = np.quantile(directed[retching > 0], [0.01, 0.04, 0.12, 0.3, 0.7], axis=0)
    beyond = knots[0] - np.maximum(directed.std(axis=0), 0.02) * np.array([[2], [0.7]])
    return Judge(BAND, np.vstack([beyond, knots]).T, np.zeros((len(TRAITS), 6)), 0).refit(
        traits, retching, weights, FREEDOM
    )


if __name__ == "__main__":
    bundle = fit(*examples(Path(sys.argv[1]))).bundle()
    stored = {**bundle.facts, **{name: array.round(4).tolist() for name, array in bundle.arrays.items()}}
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in stored.items())
    Path(emesis.__file__).with_name("built_in.json").write_text(f"{{\n{lines}\n}}\n")
