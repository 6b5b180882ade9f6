"""Rebuild the built-in emesis classifier from simulated episodes: in simulated cages, and warped into video of mice."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cages
import numpy as np
import warping
from harness import main

from ethotrace.assays import emesis
from ethotrace.assays.emesis.candidates import Candidates, find_candidates
from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.features import FEATURES
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Recording
from ethotrace.simulate.shrew import Event
from ethotrace.vision.pipeline import track_videos

BAND = (3.5, 8.0)  # the paper's mean is 5.4 Hz, its example 7.5 Hz, and anaesthetised shrews' 4 Hz
CAUTION = 1.5  # divides the odds, since episodes are rarer in a real recording than in these
CAGES = range(76)  # the accuracy benchmark uses other seeds
WARPS = {"round": range(300, 314), "box": range(320, 330)}  # by mouse


def tracked(work: Path, paths):
    return track_videos([Recording("", (path,), {}) for path in paths], Cache(work / "cache"), Runner())


def verdicts(bouts: Candidates, events: list[Event], *, warped: bool) -> tuple[np.ndarray, np.ndarray]:
    """Whether each bout is retching, and its weight: none if it only partly covers some.

    What a real mouse does by itself has no weight either, and so remains a test of false alarms.
    """
    start, end = np.array([(x.start_s, x.end_s) for x in events]).T[:, :, None]
    shared = np.minimum(bouts.end_s, end) - np.maximum(bouts.start_s, start)
    fits = shared / (np.maximum(bouts.end_s, end) - np.minimum(bouts.start_s, start))
    fit = fits[[bool(x.retches_s) for x in events]].max(axis=0)
    return fit > 0.5, ((fit > 0.5) | (fit <= 0)) & ((fits.max(axis=0) > 0.3) | (not warped))


def _warp(work: Path, source, seed: int) -> tuple[Path, list[Event]]:
    return warping.record_drawn(source, work / f"drawn-{seed}.mp4", seed)


def fit(data: Path, work: Path, mice: Sequence[str]) -> Classifier:
    made = cages.record_all(work, CAGES, minutes=3, share=0.2)
    for mouse in mice:
        made += Runner().map(
            "Warping", partial(_warp, work, *tracked(work, [data / f"video/{mouse}.mp4"])), WARPS[mouse]
        )
    found = find_candidates(tracked(work, [path for path, _ in made]), BAND, Runner())
    retching, weights = np.hstack(
        [verdicts(bouts, made[n][1], warped=n >= len(CAGES)) for n, bouts in enumerate(found)]
    )
    features, retching = np.concatenate([bouts.features for bouts in found])[weights], retching[weights]
    directed = features * np.array(list(FEATURES.values()))
    # The knots follow the retching bouts, and reach out to where the others lie.
    knots = np.quantile(directed[retching], [0.01, 0.04, 0.12, 0.3, 0.7], axis=0)
    beyond = knots[0] - np.maximum(directed.std(axis=0), 0.02) * np.array([[2], [0.7]])
    blank = Classifier(BAND, np.vstack([beyond, knots]).T, np.zeros((len(FEATURES), 6)), 0)
    classifier = blank.refit(features, retching.astype(float), np.ones(len(features)), prior_sd=1)
    return replace(classifier, bias=classifier.bias - np.log(CAUTION))


def rebuild(data: Path, work: Path) -> None:
    bundle = fit(data, work, list(WARPS)).to_bundle()
    stored = {**bundle.facts, **{name: array.round(4).tolist() for name, array in bundle.arrays.items()}}
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in stored.items())
    Path(emesis.__file__).with_name("built_in.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main(__doc__, rebuild=rebuild)
