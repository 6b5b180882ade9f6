"""Answers for animals that the model never saw. Every method's validation goes through this one loop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.model import Spans
from ethotrace.scoring.detector import Data, Dataset, Detector

D = TypeVar("D", bound=Detector)


@dataclass(frozen=True)
class Fold(Generic[D]):
    number: int  # from 1
    model: D  # fitted without the fold's animals
    labels: Spans  # of the fold's animals
    predicted: Spans


def animal_folds(data: Dataset, count: int | None = None) -> dict[str, int]:
    """A fold for each animal that has labels: one of `count`, dealt at random, or by default one of its own."""
    animals = sorted({data.animals[recording] for recording in data.labels.by_recording})
    if len(animals) < 2:
        raise InputError(
            "Validation leaves out whole animals, so it needs labels for two or more. Label another."
        )
    if count is None:
        return {animal: number for number, animal in enumerate(animals, 1)}
    dealt = np.random.default_rng(data.seed).permutation(len(animals)) % count + 1
    return dict(zip(animals, dealt.tolist(), strict=True))


def cross_validate(
    detector: D,
    data: Data,
    folds: Mapping[str, int],
    answer: Callable[[D, Data], Spans],
    runner: Runner,
    most_labels: int | None = None,
) -> list[Fold[D]]:
    """For each fold, fit the detector without its animals, and have the result `answer` for their recordings.

    The `runner` spreads the folds. With `most_labels`, each fit gets only that many, drawn at random.
    """
    work = partial(_fold, detector, data, folds, answer, most_labels)
    return runner.map("Validating", work, sorted(set(folds.values())))


def _fold(
    detector: D,
    data: Data,
    folds: Mapping[str, int],
    answer: Callable[[D, Data], Spans],
    most_labels: int | None,
    number: int,
) -> Fold[D]:
    unseen = {recording for recording, animal in data.animals.items() if folds.get(animal) == number}
    training, test = data.only(set(data.animals) - unseen), data.only(unseen & set(data.labels.by_recording))
    labels = training.labels
    if most_labels is not None:
        labels = labels[
            np.sort(np.random.default_rng([data.seed, number]).permutation(len(labels))[:most_labels])
        ]
    try:
        model = detector.fit(training, labels)
    except InputError as error:
        raise InputError(
            f"Without the animals of fold {number}, too little is left to fit. {error}"
        ) from None
    return Fold(number, model, test.labels, answer(model, test))
