"""The default method's answers for animals that it has never seen."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from ethotrace.assays.base import Findings
from ethotrace.assays.watermaze.classification import Maze, Swims
from ethotrace.assays.watermaze.default.model import Examples, StrategyModel
from ethotrace.assays.watermaze.default.training import BAGS, class_names, examples_of, fit
from ethotrace.assays.watermaze.vocabulary import DIRECT_FINDING
from ethotrace.errors import InputError
from ethotrace.model import Array
from ethotrace.plot.style import INK, Plot, panels

SIZES = (10, 30, 100, 300, 1000)  # of the learning curve, in labels


def held_out(experiment: Maze, swims: Swims, folds: Array) -> tuple[Sequence[str], Findings]:
    settings, labels, names = experiment.settings, experiment.labels, class_names(experiment)
    examples = examples_of(experiment, swims)
    start = StrategyModel.built_in() if settings.strategies.validate_built_in else None
    own_folds = folds[examples.label]
    if len(np.unique(own_folds)) < 2:
        raise InputError(
            "Only one animal has labels that cover a stretch of swimming. Label some of another."
        )
    fewest = min(examples[own_folds != fold].labels for fold in np.unique(own_folds))
    sizes = [*(size for size in SIZES if size < 0.8 * fewest), None]
    work = partial(_fold, start, names, settings.seed, examples, own_folds, sizes)
    probabilities = np.zeros((len(sizes), len(labels), len(names)))
    for fold, found in zip(
        np.unique(own_folds),
        experiment.runner.map("Validating", work, np.unique(own_folds).tolist()),
        strict=True,
    ):
        test = examples[own_folds == fold]
        np.add.at(probabilities.swapaxes(0, 1), test.label, (found * test.weights[:, None]).swapaxes(0, 1))

    answers = np.where(probabilities.any(axis=2), np.array(names, object)[probabilities.argmax(axis=2)], "")
    answers[:, [_is_direct(experiment, swims, label.recording) for label in labels]] = DIRECT_FINDING
    right = np.array(
        [[answer in x.answers for answer, x in zip(row, labels, strict=True)] for row in answers]
    )
    trained_on = round(examples.labels * (1 - 1 / len(np.unique(own_folds))))
    curve = pd.DataFrame({"labels": [*sizes[:-1], trained_on], "error": 1 - right.mean(axis=1)})
    calibration = _calibration(probabilities[-1].max(axis=1), right[-1])
    caption = (
        "Left, the error with fewer labels, drawn at random. Right, how often answers were right against how "
        "sure the model was; the diagonal is perfect calibration."
    )
    plot = Plot(
        "validation-learning", "Learning curve and calibration", caption, partial(_draw, curve, calibration)
    )
    methods = "In each fold, " + (
        "the built-in model was adapted." if start else "a model was fitted from nothing."
    )
    notes = [] if start else [_FROM_NOTHING]
    tables = {"validation_learning": curve, "validation_calibration": calibration}
    return answers[-1].tolist(), Findings(tables, [plot], notes, methods)


_FROM_NOTHING = (
    "The built-in model was not used, in case these are the animals that it was fitted to. With few labels "
    "that makes the error far higher than that of `run`. If these are not the EPFL rats, set "
    "`validate_built_in = true` under [strategies] to validate what `train` really does."
)


def _is_direct(experiment: Maze, swims: Swims, recording: str) -> bool:
    swim = swims[recording]
    return bool(swim.found) and swim.length_cm <= experiment.settings.segments.length_in(swim.pool_radius_cm)


def _fold(
    start: StrategyModel | None,
    names: tuple[str, ...],
    seed: int,
    examples: Examples,
    folds: Array,
    sizes: list[int | None],
    fold: int,
) -> Array:
    """Probabilities for the fold's spans, (sizes, spans, classes), from that many of the other folds' labels."""
    others = examples[folds != fold]
    order = np.random.default_rng([seed, fold]).permutation(np.unique(others.label))
    models = [
        fit(start, names, seed, others[np.isin(others.label, order[:size])], 1 if size else BAGS)
        for size in sizes
    ]
    return np.stack([model.probabilities(examples.views[0, folds == fold]) for model in models])


def _calibration(confidence: Array, right: Array) -> pd.DataFrame:
    table = pd.DataFrame({"confidence": confidence, "right": right})[confidence > 0]
    bins = table.groupby(np.digitize(table["confidence"], [0.5, 0.6, 0.7, 0.8, 0.9, 0.95]))
    return bins.agg(
        labels=("right", "size"), confidence=("confidence", "mean"), right=("right", "mean")
    ).reset_index(drop=True)


def _draw(curve: pd.DataFrame, calibration: pd.DataFrame) -> Figure:
    figure, ((learning, trust),) = panels(1, 2, 2.6)
    learning.semilogx(curve["labels"], curve["error"], "o-", color=INK, markersize=3)
    learning.set(xlabel="Labels for training", ylabel="Error", ylim=0)
    learning.xaxis.set_major_formatter(ScalarFormatter())
    learning.minorticks_off()
    learning.set_xticks(curve["labels"])
    trust.plot([0, 1], [0, 1], ":", color="grey")
    trust.plot(calibration["confidence"], calibration["right"], "o-", color=INK, markersize=3)
    trust.set(xlabel="Confidence", ylabel="Answers that were right", xlim=(0, 1.02), ylim=(0, 1.02))
    for axis in (learning.yaxis, trust.xaxis, trust.yaxis):
        axis.set_major_formatter(PercentFormatter(1, 0))
    return figure
