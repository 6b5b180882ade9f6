"""Rebuild the first stage of emesis detection from simulated episodes: in cages, and warped into video of mice."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import examples
import numpy as np
from examples import BAND
from harness import main

from ethotrace.assays import emesis
from ethotrace.assays.emesis.candidates import Candidates, find_candidates
from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.features import FEATURES
from ethotrace.assays.emesis.network import SHAPES, Network
from ethotrace.jobs import Runner
from ethotrace.model import Bundle
from ethotrace.simulate.shrew import Event

CAUTION = 1.5  # divides the odds, since episodes are rarer in a real recording than in these
WARPS = {"round": 14, "box": 10}  # how many of each mouse's warped videos


def verdicts(bouts: Candidates, events: list[Event], *, warped: bool) -> tuple[np.ndarray, np.ndarray]:
    """Whether each bout is retching, and its weight: none if it only partly covers some.

    What a real mouse does by itself has no weight either, and so remains a test of false alarms.
    """
    start, end = np.array([(x.start_s, x.end_s) for x in events]).T[:, :, None]
    shared = np.minimum(bouts.end_s, end) - np.maximum(bouts.start_s, start)
    fits = shared / (np.maximum(bouts.end_s, end) - np.minimum(bouts.start_s, start))
    fit = fits[[bool(x.retches_s) for x in events]].max(axis=0)
    return fit > 0.5, ((fit > 0.5) | (fit <= 0)) & ((fits.max(axis=0) > 0.3) | (not warped))


def silent_network() -> Network:
    """One that proposes nothing, so that the bouts are the first stage's own."""
    weights = {name: np.zeros((ins + 1, outs), np.float32) for name, (ins, outs) in SHAPES.items()}
    weights["answer"][-1, 0] = -99
    return Network.from_bundle(Bundle(weights))


def fit(data: Path, work: Path, mice: Sequence[str]) -> Classifier:
    videos, events = map(list, examples.everyday_cages(work))
    for mouse in mice:
        more_videos, more_events = examples.warped_mouse(data, work, mouse)
        videos += more_videos[: WARPS[mouse]]
        events += more_events[: WARPS[mouse]]
    found = find_candidates(videos, BAND, silent_network(), Runner())
    retching, weights = np.hstack(
        [verdicts(bouts, events[n], warped=n >= len(examples.EVERYDAY)) for n, bouts in enumerate(found)]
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
