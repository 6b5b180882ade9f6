"""Boosted trees for each behaviour, which give every frame a chance; and the bouts that follow from those."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from itertools import chain
from typing import Self

import numpy as np
from scipy.special import expit

from ethotrace.assays.ethogram.bodies import Body
from ethotrace.assays.ethogram.dataset import Dataset
from ethotrace.assays.ethogram.features import VERSION, Description
from ethotrace.assays.ethogram.training import Classifier, fit_classifier, lack_in
from ethotrace.assays.ethogram.truth import truth_of
from ethotrace.errors import InputError
from ethotrace.learn.forest import Forest
from ethotrace.model import Array, Bundle, Span, Spans

MODEL = "behaviours"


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
        data = data.with_examples()
        labelled = {name: own for name, own in labels.by_recording.items() if name in data.examples}
        truths = {x: {name: truth_of(own, x) for name, own in labelled.items()} for x in labels.vocabulary}
        unlearned = {name: lack for name, own in truths.items() if (lack := lack_in(own, data))}
        if len(unlearned) == len(truths):
            return type(self)(unlearned=unlearned)
        kinds = data.description.kinds(data.bodies[next(iter(labelled))])
        widths = np.unique(np.cumsum(list(map(len, kinds)))).tolist()
        classifiers = {
            x: fit_classifier(own, data, widths) for x, own in truths.items() if x not in unlearned
        }
        return type(self)(data.description, list(chain(*kinds)), classifiers, unlearned)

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
        return {name: self._joined(own) for name, own in scans.items() if own}

    def _joined(self, scans: Sequence[Array]) -> Chances:
        time_s, *rows = np.concatenate(scans, axis=1)
        each = zip(self.classifiers.items(), rows, strict=True)
        return Chances(
            time_s, {name: own.smoothed(row, self.description.rate_hz) for (name, own), row in each}
        )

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


def _scan(
    description: Description, names: Sequence[str], forests: Sequence[Forest], task: tuple[Body, float, float]
) -> Array:
    """The times of a piece's frames, and then the chances from each forest, as rows."""
    time_s, made, features = description.of(*task)
    if made != list(names):
        raise InputError(f"models/{MODEL}.npz is damaged. Train again with `ethotrace train`.")
    chances = [expit(np.diff(forest.scores(features))[:, 0]) for forest in forests]
    return np.vstack([time_s, *chances])[:, task[0].seen.contains(time_s)]
