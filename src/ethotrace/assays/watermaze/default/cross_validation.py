"""The default method's answers for animals that it has never seen."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from ethotrace.assays.base import Findings
from ethotrace.assays.validation import FOLDS, assess, held_out, is_right
from ethotrace.assays.watermaze.default.detector import StrategyDetector
from ethotrace.assays.watermaze.default.training import BAGS, examples_of
from ethotrace.assays.watermaze.swims import Maze
from ethotrace.assays.watermaze.vocabulary import LABELS
from ethotrace.errors import InputError
from ethotrace.model import Array
from ethotrace.plot.style import INK, Plot, panels
from ethotrace.scoring.cross_validation import animal_folds, cross_validate

SIZES = (10, 30, 100, 300, 1000)  # of the learning curve, in labels


def validate(data: Maze) -> Findings:
    labels, dealt, adapting = (
        data.labels,
        animal_folds(data, FOLDS),
        data.settings.strategies.validate_built_in,
    )
    usable, animals = labels[np.unique(examples_of(data, labels).label)], data.animals
    in_folds = np.unique([dealt[animals[label.recording]] for label in usable], return_counts=True)[1]
    if len(in_folds) < 2:
        raise InputError(
            "Only one animal has labels that cover a stretch of swimming. Label some of another."
        )
    sizes, errors = [size for size in SIZES if size < 0.8 * (len(usable) - in_folds.max())], []
    for size in (*sizes, None):
        detector = StrategyDetector(from_nothing=not adapting, bags=1 if size else BAGS)
        folds = cross_validate(detector, data, dealt, StrategyDetector.answer_labels, data.runner, size)
        answers = held_out(labels, folds)[0]
        errors.append(1 - is_right(labels, answers).mean())
    curve = pd.DataFrame({"labels": [*sizes, round(len(usable) * (1 - 1 / len(in_folds)))], "error": errors})
    calibration = _calibration(answers.confidence, is_right(labels, answers))
    caption = (
        "Left, the error with fewer labels, drawn at random. Right, how often answers were right against how "
        "sure the model was; the diagonal is perfect calibration."
    )
    plot = Plot(
        "validation-learning", "Learning curve and calibration", caption, partial(_draw, curve, calibration)
    )
    methods = "In each fold, " + (
        "the built-in model was adapted." if adapting else "a model was fitted from nothing."
    )
    notes = [] if adapting else [_FROM_NOTHING]
    tables = {"validation_learning": curve, "validation_calibration": calibration}
    return assess(labels, folds, "default", Findings(tables, [plot], notes, methods), LABELS)


_FROM_NOTHING = (
    "The built-in model was not used, in case these are the animals that it was fitted to. With few labels "
    "that makes the error far higher than that of `run`. If these are not the EPFL rats, set "
    "`validate_built_in = true` under [strategies] to validate what `train` really does."
)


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
