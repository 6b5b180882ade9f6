"""A method's answers against people's labels, in folds of whole animals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace.assays.base import Experiment, Findings
from ethotrace.errors import InputError
from ethotrace.io.labels import label_table
from ethotrace.model import Array
from ethotrace.plot.style import Plot, panels

FOLDS = 10
NO_ANSWER = "no answer"


def animal_folds(experiment: Experiment) -> Array:
    """A fold for each label, from 1. All of one animal's labels share theirs."""
    animal_of = {recording.id: recording.animal for recording in experiment.recordings}
    animals, which = np.unique(
        [animal_of[label.recording] for label in experiment.labels], return_inverse=True
    )
    if len(animals) < 2:
        raise InputError(
            "Validation leaves out whole animals, so it needs labels for two or more. Label another."
        )
    return np.random.default_rng(experiment.settings.seed).permutation(len(animals))[which] % FOLDS + 1


def assess(
    experiment: Experiment,
    method: str,
    predicted: Sequence[str],
    folds: Array,
    own: Findings,
    usual: Sequence[str],
) -> Findings:
    """Set held-out answers against the labels. `own` is what the method adds, and `usual` its classes in order."""
    table = label_table(experiment.labels).iloc[:, :4].assign(predicted=predicted, fold=folds)
    right = np.array([answer in x.answers for answer, x in zip(predicted, experiment.labels, strict=True)])
    # A label that allows two answers counts under the one that was given, or else under its first.
    truth = np.where(right, predicted, [label.answers[0] for label in experiment.labels])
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
        f"The animals were dealt into {len(set(folds))} folds, and each fold's labels were answered by a model that "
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
