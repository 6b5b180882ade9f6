"""Each animal's behaviours as a model that never saw it scores them, against people's labels."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace.assays.base import Findings
from ethotrace.assays.ethogram.dataset import Dataset
from ethotrace.assays.ethogram.detector import BehaviourDetector
from ethotrace.assays.ethogram.figures import MOST_ROWS, draw_ethogram
from ethotrace.assays.ethogram.truth import Truth, truth_of
from ethotrace.assays.experiment import Experiment
from ethotrace.errors import InputError
from ethotrace.model import SCORED, Intervals, Span, Spans
from ethotrace.model.names import plural, words
from ethotrace.plot.style import FAINT, INK, Plot, panels
from ethotrace.scoring.cross_validation import Fold, animal_folds, cross_validate
from ethotrace.scoring.matching import match

FOLDS = 5
FEW_ANIMALS = 5  # with fewer, the figures say little about the next one
_SUMS = [
    "scored_s",
    "labelled_s",
    "predicted_s",
    "shared_s",
    "labelled_bouts",
    "predicted_bouts",
    "matched_bouts",
]


def validate(experiment: Experiment) -> Findings:
    data = Dataset.of(experiment).with_examples()
    numbers = animal_folds(data, FOLDS)
    folds = cross_validate(BehaviourDetector(), data, numbers, BehaviourDetector.predict, experiment.runner)
    if not any(fold.model.classifiers for fold in folds):
        name, lack = next(iter(folds[0].model.unlearned.items()), ("a behaviour", "none is labelled"))
        raise InputError(f"With some animals left out, `{name}` cannot be learned, because {lack}.")
    held_out = Spans(
        sorted(span for fold in folds for span in fold.predicted),
        {name: seen for fold in folds for name, seen in fold.predicted.observed.items()},
        data.labels.vocabulary,
    )
    truths = {
        (x, name): truth_of(own, name)
        for x, own in data.labels.by_recording.items()
        for name in held_out.vocabulary
    }
    totals = _totals(truths, held_out, data.animals)
    summary = _summary(totals)
    tables = {
        "held_out": held_out.to_frame("confidence").round(4),
        "validation": pd.DataFrame(_answers(folds)),
        "validation_behaviours": summary,
        "validation_animals": totals.drop(columns=["shared_s", "matched_bouts"]),
    }
    results = ", ".join(f"{row.frame_f1:.2f} for {words(row.behaviour)}" for row in summary.itertuples())
    methods = (
        f"The {len(numbers)} labelled animals were dealt into {len(folds)} folds, and each fold's behaviours were "
        "scored by a model that had seen none of its animals. Only time that a person had scored was compared. A bout "
        "was found if it shared 30% of the time that it covered with one labelled bout."
    )
    return Findings(
        tables,
        _plots(totals, truths, held_out),
        _notes(folds, len(numbers)),
        methods,
        headline=f"On unseen animals, the frame F1 was {results}.",
        shown={"validation_behaviours": "Each behaviour", "validation_animals": "Each animal's total"},
    )


def _totals(
    truths: Mapping[tuple[str, str], Truth], held_out: Spans, animals: Mapping[str, str]
) -> pd.DataFrame:
    """A row for each behaviour and animal, over the time that a person scored."""
    rows = []
    for (recording, name), truth in truths.items():
        seen = held_out.observed[recording]
        known = truth.known & seen.merge_close(np.inf)  # a bout in which the animal was lost counts as missed
        labelled, found = truth.present & known, held_out.of(recording).labelled(name).intervals() & known
        theirs, ours = ([Span("", *x, name) for x in own.pairs()] for own in (labelled, found))
        seconds = (x.total_s for x in (known, labelled, found, labelled & found))
        matched = sum(x is not None for x in match(theirs, ours))
        rows.append((name, animals[recording], *seconds, len(labelled), len(found), matched))
    table = pd.DataFrame(rows, columns=["behaviour", "animal", *_SUMS]).groupby(["behaviour", "animal"]).sum()
    table = table[table["scored_s"] > 0].reset_index()
    return table.assign(error_s=table["predicted_s"] - table["labelled_s"], **_f1(table))


def _f1(sums: pd.DataFrame) -> dict[str, pd.Series]:
    return {
        "frame_f1": 2 * sums["shared_s"] / (sums["labelled_s"] + sums["predicted_s"]),
        "bout_f1": 2 * sums["matched_bouts"] / (sums["labelled_bouts"] + sums["predicted_bouts"]),
    }


def _summary(totals: pd.DataFrame) -> pd.DataFrame:
    each = totals.groupby("behaviour")
    sums = each[_SUMS].sum()
    table = {
        "animals": each.size(),
        "labelled_bouts": sums["labelled_bouts"],
        **_f1(sums),
        "precision": sums["shared_s"] / sums["predicted_s"],
        "recall": sums["shared_s"] / sums["labelled_s"],
        "mean_labelled_s": each["labelled_s"].mean(),
        "mean_error_s": each["error_s"].mean(),
        "mean_absolute_error_s": totals["error_s"].abs().groupby(totals["behaviour"]).mean(),
    }
    return pd.DataFrame(table)[sums["labelled_bouts"] > 0].reset_index()


def _answers(folds: Sequence[Fold]) -> Iterator[dict[str, object]]:
    """A row for each labelled bout. It counts as predicted if the model covers half of it."""
    for fold in folds:
        for label in (x for x in fold.labels if not x.label.startswith(SCORED)):
            own = fold.predicted.of(label.recording)
            covered_s = {
                x: own.labelled(x).intervals().covered_s(label.start_s, label.end_s) for x in label.answers
            }
            answer = next((x for x, seconds in covered_s.items() if seconds > label.duration_s / 2), "")
            yield {
                "recording": label.recording,
                "start_s": label.start_s,
                "end_s": label.end_s,
                "label": label.label,
                "predicted": answer,
                "fold": fold.number,
            }


def _notes(folds: Sequence[Fold[BehaviourDetector]], animals: int) -> list[str]:
    lacks = {name: lack for fold in folds for name, lack in fold.model.unlearned.items()}
    notes = [
        f"With some animals left out, `{name}` could not be learned, because {lack}. Its bouts in them count as missed."
        for name, lack in lacks.items()
    ]
    few = f"Only {plural(animals, 'animal')} have labels, which says little about how the model will do on others."
    return notes + [few] * (animals < FEW_ANIMALS)


def _plots(totals: pd.DataFrame, truths: Mapping[tuple[str, str], Truth], held_out: Spans) -> list[Plot]:
    rows = {}
    for recording in list(dict.fromkeys(x for x, _ in truths))[: MOST_ROWS // 2]:
        own = {name: truths[recording, name] for name in held_out.vocabulary}
        spans = [Span(recording, *x, name) for name, truth in own.items() for x in truth.present.pairs()]
        known = Intervals.of(x for truth in own.values() for x in truth.known.pairs())
        rows[f"{recording}: person"] = Spans(spans, {recording: known}, held_out.vocabulary)
        rows[f"{recording}: model"] = held_out.of(recording)
    return [
        Plot(
            "validation-totals",
            "Each animal's total",
            "Each dot is an animal, over the time that a person scored. On the line, the model and the person agree.",
            partial(_draw_totals, totals),
        ),
        Plot(
            "validation-ethogram",
            "Labels against the model",
            f"Grey is what the person scored, or the model saw. At most {MOST_ROWS // 2} recordings are shown.",
            partial(draw_ethogram, rows),
        ),
    ]


def _draw_totals(totals: pd.DataFrame) -> Figure:
    each = list(totals.groupby("behaviour"))
    rows = -(-len(each) // 3)
    figure, grid = panels(rows, 3, 2.4 * rows, used=len(each))
    for axes, (name, own) in zip(grid.flat, each, strict=False):
        most_s = 1.08 * max(1, own[["labelled_s", "predicted_s"]].to_numpy().max())
        axes.plot([0, most_s], [0, most_s], color=FAINT)
        axes.plot(own["labelled_s"], own["predicted_s"], "o", color=INK, markersize=3, clip_on=False)
        axes.set(xlim=(0, most_s), ylim=(0, most_s), aspect="equal", title=words(str(name)).capitalize())
        axes.set(xlabel="Person (s)", ylabel="Model (s)")
    return figure
