"""A study's motifs, or its own classes, as tables and figures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ethotrace.assays import validation
from ethotrace.assays.base import Compared, Experiment, Findings
from ethotrace.assays.layout import design_table
from ethotrace.assays.motifs import figures
from ethotrace.assays.motifs.models import Classes, Clusters, covered, standardised
from ethotrace.assays.motifs.segments import Described, Walk, describe
from ethotrace.assays.motifs.settings import Motifs
from ethotrace.cluster.grouping import stability
from ethotrace.model import Array, Bundle
from ethotrace.stats.comparison import Measure

Walks = Mapping[str, Walk]
FEWEST_ANIMALS = 4  # to resample
_CUTS = {
    "sinuosity": "at stops and where their sinuosity changed",
    "time": "into equal times",
    "length": "into equal lengths",
}
_CLUSTERINGS = {
    "kmeans": "k-means from DKM++ starts (Nidheesh et al. 2017)",
    "bisecting": "bisecting k-means",
    "sparse": "robust sparse k-means (Brodinová et al. 2017)",
}


def train(experiment: Experiment, walks: Walks, settings: Motifs) -> Bundle:
    segments = describe(experiment, walks, settings, _feature_names(experiment, settings))
    return Classes.fit(segments, experiment.labels, experiment.settings.seed).to_bundle()


def validate(experiment: Experiment, walks: Walks, settings: Motifs) -> Findings:
    segments = describe(experiment, walks, settings, _feature_names(experiment, settings))
    labels, folds = experiment.labels, validation.animal_folds(experiment)
    predicted = [""] * len(labels)
    for fold in experiment.runner.each("Validating", np.unique(folds).tolist()):
        model = Classes.fit(
            segments,
            [x for x, its in zip(labels, folds, strict=True) if its != fold],
            experiment.settings.seed,
        )
        answers = model.answer(segments.features)[0]
        for number in np.flatnonzero(folds == fold).tolist():
            for answer, _ in Counter(answers[covered(segments, labels[number])]).most_common(1):
                predicted[number] = model.names[answer]
    return validation.assess(experiment, "the trained model", predicted, folds, Findings({}), ())


def _feature_names(experiment: Experiment, settings: Motifs) -> list[str]:
    return list(dict.fromkeys([*settings.features, *experiment.features]))


def with_motifs(
    findings: Findings,
    experiment: Experiment,
    walks: Walks,
    settings: Motifs,
    trained: Bundle | None,
    prefix: str = "",
) -> Findings:
    """Add the lab's `trained` classes, or else the motifs that it has named, or else motifs found now.

    `prefix` goes before the tables `segments` and `strategies`, for an assay that has its own.
    """
    stored = (
        Classes.from_bundle(trained)
        if trained
        else experiment.motifs and Clusters.from_bundle(experiment.motifs)
    )
    segments = describe(
        experiment, walks, settings, stored.features if stored else _feature_names(experiment, settings)
    )
    if not len(segments.recording):
        return replace(
            findings,
            notes=[*findings.notes, "The paths are too short to cut into segments, so there are no motifs."],
        )
    model = stored or Clusters.find(segments, settings, experiment.settings.seed)
    classes, confidence = model.answer(segments.features)
    table = pd.DataFrame(segments.time_s, columns=["start_s", "end_s"])
    table = table.assign(label=np.array(model.names)[classes], confidence=confidence.round(3))
    table.insert(0, "recording", segments.recording)
    timeline = _timeline(table)
    seconds = (
        (timeline["end_s"] - timeline["start_s"]).groupby([timeline["recording"], timeline["label"]]).sum()
    )
    shares = seconds.unstack(fill_value=0).reindex(columns=model.names, fill_value=0)
    shares = shares.div(shares.sum(axis=1), axis=0).rename(columns=share_column)
    means = pd.DataFrame(segments.features, columns=segments.names).groupby(table["label"]).median()
    summary = means.reindex(model.names).rename_axis("motif").reset_index()
    summary.insert(1, "segments", np.bincount(classes, minlength=len(model.names)))
    tables = {
        "measures": findings.tables["measures"].join(shares, on="recording"),
        f"{prefix}segments": table,
        f"{prefix}strategies": timeline,
        "motifs": summary,
    }
    design = design_table(experiment.recordings)
    plots = figures.all_figures(
        walks, segments, classes, confidence, model.names, design.join(shares, on="recording")
    )
    compared = findings.compared and Compared(
        findings.compared.table.join(shares, on="recording"),
        [*findings.compared.measures, *(Measure(name, family="motifs") for name in shares)],
    )
    notes = [] if stored else _stability(experiment, segments, settings, len(model.names), design)
    if experiment.motifs and not trained:
        notes.append("The motifs are those that were named. Delete models/motifs.npz to find them afresh.")
    return replace(
        findings,
        tables={**findings.tables, **tables},
        plots=[*findings.plots, *plots],
        notes=[*findings.notes, *notes],
        methods=f"{findings.methods} {_methods(settings, segments.names, len(model.names), trained=bool(trained))}",
        compared=compared,
        shown={**findings.shown, "motifs": "The median of each feature, in centimetres and seconds"},
        models={} if trained else {"motifs": model.to_bundle()},
    )


def share_column(name: str) -> str:
    return f"motif_{name.removeprefix('motif_')}_share"


def _timeline(segments: pd.DataFrame) -> pd.DataFrame:
    """Overlapping segments part in the middle of what they share, and neighbours of one kind are joined."""
    name, start_s, end_s, label = (
        segments[x].to_numpy(copy=True) for x in ("recording", "start_s", "end_s", "label")
    )
    touching = (name[1:] == name[:-1]) & (start_s[1:] <= end_s[:-1] + 1e-6)
    meeting_s = ((start_s[1:] + end_s[:-1]) / 2)[touching]
    start_s[1:][touching], end_s[:-1][touching] = meeting_s, meeting_s
    new = np.r_[True, ~touching | (label[1:] != label[:-1])]
    return pd.DataFrame(
        {
            "recording": name[new],
            "start_s": start_s[new],
            "end_s": end_s[np.r_[new[1:], True]],
            "label": label[new],
        }
    )


def _stability(
    experiment: Experiment, segments: Described, settings: Motifs, count: int, design: pd.DataFrame
) -> list[str]:
    animals: Array = design.set_index("recording")["animal"][segments.recording].to_numpy(str)
    if len(set(animals)) < FEWEST_ANIMALS or count < 2:
        return ["There are too few animals or motifs to say how stable the motifs are."]
    points = standardised(
        segments.features, segments.features.mean(axis=0), segments.features.std(axis=0) + 1e-9
    )
    scores = stability(points, animals, settings.clustering, count, experiment.settings.seed)
    return [
        f"Found again from {len(scores)} resamples of the animals, the {count} motifs had a median adjusted Rand index "
        f"of {np.median(scores):.2f} (lowest {scores.min():.2f}) with these; 1 is the same and 0 is chance."
    ]


def _methods(settings: Motifs, features: Sequence[str], count: int, *, trained: bool) -> str:
    grouped = (
        "classified by gradient-boosted trees fitted to our labels"
        if trained
        else (
            f"standardised and grouped into {count} motifs by "
            f"{_CLUSTERINGS[settings.clustering]}, with all groups pooled"
        )
    )
    overlap = f", with {settings.overlap:.0%} overlap" if settings.overlap else ""
    described = ", ".join(features).replace("_", " ")
    return (
        f"Paths were cut {_CUTS[settings.cut]}{overlap}. The segments' features ({described}) were {grouped}."
    )
