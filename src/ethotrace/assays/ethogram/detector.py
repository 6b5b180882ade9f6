"""Boosted trees for each behaviour, which give every frame a chance; and the bouts that follow from those."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from ethotrace.assays.ethogram.bodies import Body
from ethotrace.assays.ethogram.dataset import Dataset
from ethotrace.assays.ethogram.features import VERSION, Description
from ethotrace.assays.ethogram.truth import Truth, truth_of
from ethotrace.errors import InputError
from ethotrace.learn.forest import Forest, Recipe, fit_forest
from ethotrace.model import SCORED, Array, Bundle, Intervals, Span, Spans
from ethotrace.model.names import plural

MODEL = "behaviours"
# Neighbouring frames are nearly one example, so leaves are held back far more than for independent ones.
RECIPE = Recipe(rounds=120, depth=5, bins=63, features=0.05, penalty=50)
EXAMPLES_PER_S = 10  # that a second of labels counts as, whatever the frame rate
FEWEST_BOUTS, LEAST_ABSENT_S = 3, 10.0  # from which a behaviour is learned
SMOOTHING_S = 0.05
THRESHOLD = 0.4  # F1 is highest at about half of its own value, and totals then come out about right
BRIEF = 0.5  # of the first decile of the labelled bouts' lengths: a briefer bout is dropped, and a briefer gap closed


@dataclass(frozen=True, eq=False)
class Classifier:
    """For one behaviour."""

    forest: Forest
    shortest_s: float
    longest_gap_s: float  # inside a bout

    def bouts(self, time_s: Array, chances: Array, frame_s: float) -> Intervals:
        above_s = time_s[chances > THRESHOLD]
        frames = Intervals.of(np.c_[above_s, above_s + frame_s]).merge_close(
            self.longest_gap_s + frame_s / 10
        )
        return frames.drop_short(self.shortest_s)


@dataclass(frozen=True, eq=False)
class Chances:
    """Of each behaviour, in each frame of one recording in which the animal was seen."""

    time_s: Array
    of: Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class BehaviourDetector:
    description: Description = field(default_factory=lambda: Description(0))
    features: Sequence[str] = ()
    classifiers: Mapping[str, Classifier] = field(default_factory=dict)
    unlearned: Mapping[str, str] = field(
        default_factory=dict
    )  # for each other behaviour, what its labels lack

    @classmethod
    def fallback(cls, data: Dataset) -> "BehaviourDetector":
        """Fitted on the way, to whatever labels there are."""
        return cls().fit(data, data.labels)

    def fit(self, data: Dataset, labels: Spans) -> Self:
        data, classifiers, unlearned = data.with_examples(), {}, {}
        for name in labels.vocabulary:
            truths = {x: truth_of(own, name) for x, own in labels.by_recording.items() if x in data.examples}
            if lack := _lack(truths, data):
                unlearned[name] = lack
            else:
                classifiers[name] = _fitted(truths, data)
        if not classifiers:
            return type(self)(unlearned=unlearned)
        return type(self)(data.description, data.description.names(_any_of(data)), classifiers, unlearned)

    def chances(self, data: Dataset) -> dict[str, Chances]:
        if not self.classifiers:
            return {}
        description = self.description.extended_to(data.bodies.values())
        tasks = [(name, piece) for name, body in data.bodies.items() for piece in body.pieces(body.seen)]
        work = partial(_scan, description, self.features, [x.forest for x in self.classifiers.values()])
        scans: dict[str, list[Array]] = {name: [] for name in data.bodies}
        scanned = data.runner.map("Scoring", work, [(data.bodies[name].around(*x), *x) for name, x in tasks])
        for (name, _), scan in zip(tasks, scanned, strict=True):
            scans[name].append(scan)
        whole = {name: np.concatenate(own, axis=1) for name, own in scans.items() if own}
        return {
            name: Chances(x[0], dict(zip(self.classifiers, x[1:], strict=True))) for name, x in whole.items()
        }

    def predict(self, data: Dataset) -> Spans:
        return self.bouts(self.chances(data), data)

    def bouts(self, chances: Mapping[str, Chances], data: Dataset) -> Spans:
        """Each with the mean chance of its frames as its confidence."""
        spans, frame_s = [], 1 / (self.description.rate_hz or 1)
        for recording, own in chances.items():
            for name, classifier in self.classifiers.items():
                found = classifier.bouts(own.time_s, own.of[name], frame_s) & data.bodies[recording].seen
                for start_s, end_s in found.pairs():
                    first, after = np.searchsorted(own.time_s, [start_s - frame_s / 2, end_s - frame_s / 2])
                    sure = float(own.of[name][first : max(after, first + 1)].mean())
                    spans.append(Span(recording, start_s, end_s, name, model=MODEL, confidence=sure))
        return Spans(sorted(spans), {name: x.seen for name, x in data.bodies.items()}, list(self.classifiers))

    def to_bundle(self) -> Bundle:
        each = list(self.classifiers.values())
        arrays = {f"{n}.{key}": array for n, x in enumerate(each) for key, array in vars(x.forest).items()}
        facts = {
            "version": VERSION,
            "description": asdict(self.description),
            "features": self.features,
            "behaviours": [[name, x.shortest_s, x.longest_gap_s] for name, x in self.classifiers.items()],
            "unlearned": self.unlearned,
        }
        return Bundle(arrays, facts)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        facts, classifiers = bundle.facts, {}
        if facts["version"] != VERSION:
            raise ValueError("its features are those of another release")
        for number, (name, shortest_s, longest_gap_s) in enumerate(facts["behaviours"]):
            own = Bundle({key.removeprefix(f"{number}."): x for key, x in bundle.arrays.items()})
            own.array("prior", 2)
            forest = Forest.from_bundle(own, len(facts["features"]))
            classifiers[name] = Classifier(forest, float(shortest_s), float(longest_gap_s))
        return cls(Description(**facts["description"]), facts["features"], classifiers, facts["unlearned"])


def _any_of(data: Dataset) -> Body:
    return next(iter(data.bodies.values()))


def _lack(truths: Mapping[str, Truth], data: Dataset) -> str | None:
    bouts = sum(len(x.present & data.bodies[name].seen) for name, x in truths.items())
    if bouts < FEWEST_BOUTS:
        return f"it has {plural(bouts, 'labelled bout')} with a start and an end, and needs {FEWEST_BOUTS} or more"
    if sum((x.absent & data.bodies[name].seen).total_s for name, x in truths.items()) < LEAST_ABSENT_S:
        return (
            f"its labels do not show when it did not happen. For each span that was watched throughout, add the "
            f"label `{SCORED}`"
        )
    return None


def _fitted(truths: Mapping[str, Truth], data: Dataset) -> Classifier:
    rows = []
    for name, truth in truths.items():
        own = data.examples[name]
        middle_s = own.time_s + 0.5 / data.description.rate_hz
        known = truth.known.contains(middle_s)
        rows.append((own.features[known], truth.present.contains(middle_s)[known], own.seconds[known]))
    features, present, seconds = map(np.concatenate, zip(*rows, strict=True))
    forest = fit_forest(features, np.c_[~present, present], seconds * EXAMPLES_PER_S, data.seed, RECIPE)
    bouts = [x.present for x in truths.values()]
    shortest_s = BRIEF * np.quantile(np.concatenate([x.end_s - x.start_s for x in bouts]), 0.1)
    gaps_s = np.concatenate([[shortest_s / BRIEF], *(x.start_s[1:] - x.end_s[:-1] for x in bouts)])
    return Classifier(forest, float(shortest_s), float(min(shortest_s, BRIEF * np.quantile(gaps_s, 0.1))))


def _scan(
    description: Description, names: Sequence[str], forests: Sequence[Forest], task: tuple[Body, float, float]
) -> Array:
    """The times of a piece's frames, and then the chances from each forest, as rows."""
    time_s, made, features = description.of(*task)
    if made != list(names):
        raise InputError(f"models/{MODEL}.npz is damaged. Train again with `ethotrace train`.")
    chances = [expit(np.diff(forest.scores(features))[:, 0]) for forest in forests]
    smooth = gaussian_filter1d(np.array(chances), SMOOTHING_S * description.rate_hz, mode="nearest")
    return np.vstack([time_s, smooth])[:, task[0].seen.contains(time_s)]
