"""A classifier's held-out answers against people's labels of stretches of path."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace.assays.base import Findings
from ethotrace.model import Array, Span, Spans
from ethotrace.plot.style import Plot, panels
from ethotrace.scoring.cross_validation import Fold

FOLDS = 10
NO_ANSWER = "no answer"


def held_out(labels: Spans, folds: Sequence[Fold]) -> tuple[Spans, Array]:
    """The answer for each label, and its fold. Each fold must have answered each of its labels, in order."""
    found: dict[Span, tuple[Span, int]] = {
        label: (answer, fold.number)
        for fold in folds
        for label, answer in zip(fold.labels, fold.predicted, strict=True)
    }
    return Spans(found[label][0] for label in labels), np.array([found[label][1] for label in labels])


def answered(label: Span, answer: str, model: str, confidence: float = np.nan) -> Span:
    """A model's answer for the span of a label."""
    return Span(label.recording, label.start_s, label.end_s, answer, model=model, confidence=confidence)


def is_right(labels: Spans, answers: Spans) -> Array:
    return np.array([answer.label in x.answers for answer, x in zip(answers, labels, strict=True)])


def assess(
    labels: Spans, folds: Sequence[Fold], method: str, own: Findings, usual: Sequence[str]
) -> Findings:
    """Set held-out answers against the labels. `own` is what the method adds, and `usual` its classes in order."""
    found, numbers = held_out(labels, folds)
    predicted, right = [x.label for x in found], is_right(labels, found)
    table = labels.to_frame("label").assign(predicted=predicted, fold=numbers)
    # A label that allows two answers counts under the one that was given, or else under its first.
    truth = np.where(right, predicted, [label.answers[0] for label in labels])
    answers = table["predicted"].replace("", NO_ANSWER)
    order = list(dict.fromkeys([*usual, *sorted({*truth, *answers} - {NO_ANSWER}), NO_ANSWER]))
    confusion = pd.crosstab(truth, answers).reindex(
        index=[x for x in order if x in truth],
        columns=[x for x in order if x in {*truth, *answers}],
        fill_value=0,
    )
    recall = pd.DataFrame({"labels": confusion.sum(axis=1), "recall": pd.Series(right).groupby(truth).mean()})
    recall = recall.loc[confusion.index].rename_axis("label").reset_index()
    tables = {
        "validation": table,
        "validation_recall": recall,
        "validation_confusion": confusion.rename_axis(index="label", columns=None).reset_index(),
    }
    caption = "Each row is one label, and its shades are shares of the row. Numbers are counts."
    methods = (
        f"The animals were dealt into {len(folds)} folds, and each fold's labels were answered by a model that "
        "had seen none of its animals. An answer was right if the label allowed it; "
        "a label left unanswered counted as wrong."
    )
    return replace(
        own,
        tables=tables | dict(own.tables),
        plots=[
            Plot("validation-confusion", "Labels against answers", caption, partial(_draw, confusion)),
            *own.plots,
        ],
        methods=f"{methods} {own.methods}",
        headline=f"On unseen animals, {method} got {1 - right.mean():.1%} of {len(right):,} labels wrong.",
        shown={"validation_recall": "Recall for each class", **own.shown},
    )


def _draw(confusion: pd.DataFrame) -> Figure:
    figure, ((axes,),) = panels(1, 1, 1.5 + 0.33 * len(confusion))
    shares = confusion.div(confusion.sum(axis=1), axis=0).to_numpy()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect=0.6)
    for (row, column), count in np.ndenumerate(confusion.to_numpy()):
        axes.text(
            column,
            row,
            count or "",
            ha="center",
            va="center",
            color="white" if shares[row, column] > 0.55 else "black",
        )
    axes.set_xticks(
        range(confusion.shape[1]), confusion.columns.str.replace("_", " "), rotation=35, ha="right"
    )
    axes.set_yticks(range(len(confusion)), confusion.index.str.replace("_", " "))
    axes.set(xlabel="Answer", ylabel="Label")
    return figure
