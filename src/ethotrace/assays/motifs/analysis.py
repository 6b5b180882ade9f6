"""A study's motifs, or its own classes, as tables and figures."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.experiment import Experiment
from ethotrace.assays.motifs import figures
from ethotrace.assays.motifs.detectors import ClassDetector, SegmentDetector, standardised
from ethotrace.assays.motifs.segments import Described, describe
from ethotrace.assays.motifs.settings import Motifs
from ethotrace.model import Measure, Span, Spans
from ethotrace.scoring import time_shares
from ethotrace.scoring.review import review_order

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


def with_motifs(findings: Findings, experiment: Experiment, detector: SegmentDetector) -> Findings:
    """Add the detector's motifs or classes. If the findings have strategies of their own, they go beside those."""
    settings, segments = experiment.settings.motifs, describe(experiment, detector.features)
    if not segments.spans:
        note = "The paths are too short to cut into segments, so there are no motifs."
        return replace(findings, notes=[*findings.notes, note])
    predicted, trained = detector.predict(experiment), isinstance(detector, ClassDetector)
    observed = {name: path.seen for name, path in experiment.paths.items()}
    timeline = Spans(_timeline(predicted), observed, detector.names)
    table, shares = predicted.to_frame("confidence").round({"confidence": 3}), time_shares(timeline)
    shares = shares.rename(columns=share_column)
    medians = pd.DataFrame(segments.features, columns=segments.names).groupby(table["label"]).median()
    summary = medians.reindex(detector.names).rename_axis("motif").reset_index()
    summary.insert(1, "segments", [len(predicted.labelled(name)) for name in detector.names])
    prefix = "motif_" if "strategies" in findings.tables else ""
    tables = {
        "measures": findings.tables["measures"].join(shares, on="recording"),
        f"{prefix}segments": table,
        f"{prefix}strategies": timeline.to_frame("label"),
        "motifs": summary,
    }
    methods = [findings.methods, _methods(settings, segments.names, len(detector.names), trained=trained)]
    if detector is experiment.models.get("motifs"):
        methods.append("The motifs were those that we had named, in models/motifs.npz.")
    elif not trained:
        methods += _stability(experiment, segments, settings, len(detector.names))
    if not prefix:
        findings = replace(findings, timeline=timeline, to_review=review_order(predicted))
    return replace(
        findings,
        tables={**findings.tables, **tables},
        plots=[*findings.plots, *figures.all_figures(experiment, segments, predicted, shares)],
        methods=" ".join(methods),
        shown={**findings.shown, "motifs": "The median of each feature, in centimetres and seconds"},
        models={} if trained else {"motifs": detector},
    )


def share_column(name: str) -> str:
    return f"motif_{name.removeprefix('motif_')}_share"


def compared(columns: Iterable[str]) -> list[Measure]:
    """The shares of the motifs that a table has."""
    return [Measure(name, family="motifs") for name in columns if re.fullmatch("motif_.+_share", name)]


def _timeline(segments: Spans) -> Spans:
    """Overlapping segments part in the middle of what they share, and neighbours of one kind are joined."""
    timeline: list[Span] = []
    for own in segments.by_recording.values():
        parted = list(own)
        for number, (before, after) in enumerate(pairwise(own)):
            if after.start_s <= before.end_s + 1e-6:
                meeting_s = (after.start_s + before.end_s) / 2
                parted[number] = replace(parted[number], end_s=meeting_s)
                parted[number + 1] = replace(after, start_s=meeting_s)
        timeline += Spans(parted).merge_close(0)
    return Spans(timeline)


def _stability(experiment: Experiment, segments: Described, settings: Motifs, count: int) -> list[str]:
    from ethotrace.cluster.grouping import stability  # slow to load

    animal_of = experiment.animals
    animals = np.array([animal_of[span.recording] for span in segments.spans])
    if len(set(animals)) < FEWEST_ANIMALS or count < 2:
        return ["There were too few animals or motifs to say how stable the motifs are."]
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
        "classified by gradient-boosted trees fitted to labelled segments"
        if trained
        else (
            f"standardised and grouped into {count} motifs by "
            f"{_CLUSTERINGS[settings.clustering]}, with all groups pooled"
        )
    )
    overlap = f", with {settings.overlap:.0%} overlap" if settings.overlap else ""
    described = ", ".join(features).replace("_", " ")
    caveat = (
        "This analysis does not measure the classifier's accuracy; `ethotrace validate` does."
        if trained
        else "Motifs describe this study's paths, and have not been validated as distinct behaviours."
    )
    cut = f"Paths were cut {_CUTS[settings.cut]}{overlap}."
    return f"{cut} The segments' features ({described}) were {grouped}. {caveat}"
