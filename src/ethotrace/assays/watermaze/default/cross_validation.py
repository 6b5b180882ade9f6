"""The default method's answers for animals that it has never seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, ScalarFormatter

from ethotrace.assays.base import Findings
from ethotrace.assays.validation import FOLDS, assess, held_out, is_right
from ethotrace.assays.watermaze.default.classifying import timelines_of
from ethotrace.assays.watermaze.default.detector import StrategyDetector
from ethotrace.assays.watermaze.default.model import StrategyModel
from ethotrace.assays.watermaze.default.training import BAGS, examples_of
from ethotrace.assays.watermaze.settings import Segmentation
from ethotrace.assays.watermaze.swims import Maze, Swims
from ethotrace.assays.watermaze.timeline import while_swimming
from ethotrace.assays.watermaze.vocabulary import LABELS
from ethotrace.errors import InputError
from ethotrace.model import Array, Intervals, Span, Spans
from ethotrace.plot.style import INK, Plot, panels
from ethotrace.scoring.cross_validation import Fold, animal_folds, cross_validate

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
    found = assess(labels, folds, "default", Findings(tables, [plot], notes, methods), LABELS)
    return _with_timeline(found, data, folds)


def _with_timeline(found: Findings, data: Maze, folds: Sequence[Fold[StrategyDetector]]) -> Findings:
    """Add what the timeline of an unseen animal says in each label's span."""
    tasks = [(x.model.model, {name: data.paths[name] for name in x.labels.by_recording}) for x in folds]
    parts = data.runner.map("Validating the timeline", partial(_timelines, data.settings.segments), tasks)
    timeline, commonest, allowed = Spans(span for part in parts for span in part), [], []
    for label in data.labels:
        seconds = defaultdict[str, float](float)
        for span in timeline.of(label.recording).intersect(Intervals.of([(label.start_s, label.end_s)])):
            seconds[span.label] += span.duration_s
        commonest.append(max(seconds, key=seconds.__getitem__, default=""))
        allowed.append(sum(seconds[x] for x in label.answers) / (sum(seconds.values()) or 1))
    table = found.tables["validation"].assign(on_timeline=commonest, timeline_agreement=np.round(allowed, 3))
    error = np.mean([name not in label.answers for name, label in zip(commonest, data.labels, strict=True)])
    return replace(
        found,
        tables={**found.tables, "validation": table},
        headline=f"{found.headline} On the timeline it was {error:.1%}.",
        methods=f"{found.methods} On the timeline, the answer was the strategy that took most of the label's time.",
    )


def _timelines(segments: Segmentation, task: tuple[StrategyModel, Swims]) -> list[Span]:
    model, swims = task
    return list(while_swimming(timelines_of(model, swims, segments), swims))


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
