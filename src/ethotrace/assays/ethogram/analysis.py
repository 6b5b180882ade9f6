"""A study's behaviours as bouts, measures and figures. Where a person scored, their word counts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ethotrace.assays.base import Assay, Findings
from ethotrace.assays.ethogram import figures, report_text
from ethotrace.assays.ethogram.dataset import Dataset, analysed_times
from ethotrace.assays.ethogram.detector import MODEL, BehaviourDetector
from ethotrace.assays.ethogram.suggestions import suggestions
from ethotrace.assays.ethogram.truth import Truth, rater_agreement, truth_of
from ethotrace.assays.experiment import Experiment
from ethotrace.assays.roaming import released_s
from ethotrace.errors import InputError
from ethotrace.model import Intervals, Measure, Recording, Span, Spans
from ethotrace.model.intervals import time_bins
from ethotrace.scoring.detector import Detector

OBSERVED = "behaviours_observed_s"
WHOLLY = 0.98  # of the observed time must be scored by a person, for a behaviour with no model to be measured


@dataclass(frozen=True)
class Session:
    """The part of one recording that is measured."""

    start_s: float
    seen: Intervals
    bouts: Mapping[str, Intervals]  # of each behaviour that can be measured in it


def with_behaviours(
    findings: Findings, experiment: Experiment, saved: Detector | None, assay: Assay
) -> Findings:
    """Add the behaviours of a study that has any."""
    labels, data = experiment.behaviours, Dataset.of(experiment)
    detector = saved if isinstance(saved, BehaviourDetector) else BehaviourDetector.fallback(data)
    for recording, lack in detector.description.lacks(data.bodies):
        raise InputError(
            f"models/{MODEL}.npz was trained on recordings with {lack}, which {recording} does not have. Train again "
            "with `ethotrace train`, which uses what all recordings share, or exclude that one."
        )
    names = list(dict.fromkeys([*labels.vocabulary, *detector.classifiers]))
    chances = detector.chances(data)
    predicted = detector.bouts(chances, data)
    truths = {  # `scored` says nothing about a behaviour that only a copied model knows
        (x, name): truth_of(labels.of(x) if name in labels.vocabulary else Spans(), name)
        for x in data.bodies
        for name in names
    }
    sessions, spans = {}, []
    for r in experiment.recordings:
        said = {name: truths[r.id, name] for name in names}
        start_s, seen = _measured(experiment, r, assay, data.bodies[r.id].seen, list(said.values()))
        if seen.total_s:
            own = {name: _counted(predicted.of(r.id), x, seen, name, detector) for name, x in said.items()}
            bouts = {name: x for name, x in own.items() if x is not None}
            sessions[r.id] = Session(start_s, seen, bouts)
            spans += [x for name in bouts for x in _spans(r.id, name, bouts[name], said[name])]
    names = [name for name in names if any(name in x.bouts for x in sessions.values())]
    ethogram = Spans(sorted(spans), {name: x.seen for name, x in sessions.items()}, names)
    findings = replace(
        findings,
        ethogram=ethogram,
        clips=suggestions(data, chances, truths),
        notes=[*findings.notes, *report_text.notes(detector, data, saved=saved is not None)],
    )
    return _with_results(findings, experiment, sessions, detector) if names else findings


def _measured(
    experiment: Experiment, recording: Recording, assay: Assay, tracked: Intervals, truths: Sequence[Truth]
) -> tuple[float, Intervals]:
    """When the session starts, and the observed part of it. What a person watched is observed, tracked or not."""
    if not len(tracked):
        return 0.0, tracked
    if (track := experiment.tracks.get(recording.id)) is not None:
        start_s = released_s(track, recording.start_s)
    else:
        start_s = tracked.start_s[0] if recording.start_s is None else recording.start_s
    start_s, end_s = assay.measured_s(experiment, recording, start_s)
    last_s = max(x.end_s.max(initial=0) for x in (tracked, *(truth.present for truth in truths)))
    watched = analysed_times(experiment, recording) & Intervals.of([(tracked.start_s[0], last_s)])
    for truth in truths:
        watched &= truth.known
    observed = tracked | watched if truths else tracked
    return start_s, observed & Intervals.of([(start_s, max(start_s, end_s))])


def _counted(
    predicted: Spans, truth: Truth, seen: Intervals, name: str, model: BehaviourDetector
) -> Intervals | None:
    """A person's bouts, and the model's where no person looked; or None if some time has neither."""
    if name not in model.classifiers:
        return truth.present & seen if (truth.known & seen).total_s >= WHOLLY * seen.total_s else None
    joined = truth.present | (predicted.labelled(name).intervals() - truth.known)
    kept = joined.end_s - joined.start_s >= model.classifiers[name].shortest_s - 1e-6
    kept |= truth.present.covered_s(joined.start_s, joined.end_s) > 0
    return Intervals(joined.start_s[kept], joined.end_s[kept]) & seen


def _spans(recording: str, name: str, bouts: Intervals, truth: Truth) -> Iterable[Span]:
    by_person = truth.present.covered_s(bouts.start_s, bouts.end_s) > 0
    for times_s, labelled in zip(bouts.pairs(), by_person, strict=True):
        yield Span(recording, *times_s, name, model="" if labelled else MODEL)


def _with_results(
    findings: Findings, experiment: Experiment, sessions: Mapping[str, Session], detector: BehaviourDetector
) -> Findings:
    ethogram, bin_s = findings.ethogram, experiment.settings.behaviours.bin_s
    measures = pd.DataFrame({"recording": name, **measure(x)} for name, x in sessions.items())
    bins = pd.DataFrame(
        {"recording": name, **row} for name, x in sessions.items() for row in in_bins(x, bin_s)
    )
    bouts = ethogram.to_frame("label").round(4)
    tables = {
        "measures": findings.tables["measures"].merge(measures, on="recording", how="left"),
        "behaviours": bouts.assign(
            duration_s=(bouts["end_s"] - bouts["start_s"]).round(4),
            scored_by=["model" if x.model else "person" for x in ethogram],
        ),
        "behaviour_bins": bins,
    }
    shown = dict(findings.shown)
    if len(raters := rater_agreement(experiment.behaviours)):
        tables["behaviour_raters"], shown["behaviour_raters"] = (
            raters,
            "Agreement between raters of behaviours",
        )
    return replace(
        findings,
        tables={**findings.tables, **tables},
        plots=[*findings.plots, *figures.all_figures(experiment, ethogram, measures, bins)],
        methods=f"{findings.methods}\n\n{report_text.methods(detector, ethogram.vocabulary)}".strip(),
        shown=shown,
    )


def measure(session: Session) -> dict[str, float]:
    """If a behaviour never occurred, its latency is the session's length: a lower bound."""
    row = _between(session, session.start_s, np.inf)
    for name, bouts in session.bouts.items():
        first_s = bouts.start_s.min(initial=session.seen.end_s[-1])
        row[f"behaviour_{name}_mean_bout_s"] = bouts.total_s / len(bouts) if len(bouts) else np.nan
        row[f"behaviour_{name}_occurred"] = int(len(bouts) > 0)
        row[f"behaviour_{name}_latency_s"] = first_s - session.start_s
    return row


def in_bins(session: Session, bin_s: float) -> list[dict[str, float]]:
    """A row for each bin of time from the session's start. A bout counts in the bin in which it starts."""
    return [
        {"from_s": from_s, **_between(session, session.start_s + from_s, session.start_s + to_s)}
        for from_s, to_s in time_bins(session.seen.end_s[-1] - session.start_s, bin_s)
    ]


def _between(session: Session, from_s: float, to_s: float) -> dict[str, float]:
    row = {OBSERVED: (observed_s := float(session.seen.covered_s(from_s, to_s)))}
    for name, bouts in session.bouts.items() if observed_s else ():
        row[f"behaviour_{name}_s"] = seconds = float(bouts.covered_s(from_s, to_s))
        row[f"behaviour_{name}_share"] = seconds / observed_s
        row[f"behaviour_{name}_bouts"] = int(np.sum((bouts.start_s >= from_s) & (bouts.start_s < to_s)))
    return row


def compared(columns: Sequence[str]) -> list[Measure]:
    """The measures of each behaviour that a table has."""
    stems = [found[1] for name in columns if (found := re.fullmatch(r"(behaviour_.+)_occurred", name))]
    return [
        own
        for stem in stems
        for own in (
            Measure(f"{stem}_share", family="behaviours"),
            Measure(f"{stem}_bouts", "count", exposure=OBSERVED, family="behaviours"),
            Measure(f"{stem}_mean_bout_s", family="behaviours"),
            Measure(f"{stem}_latency_s", "censored", event=f"{stem}_occurred", family="behaviours"),
        )
    ]
