"""Both methods against people's scores, each animal judged by models that never saw it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ethotrace.assays.base import Findings
from ethotrace.assays.emesis.detection import Cages, Subject, subjects_of
from ethotrace.assays.emesis.detectors import DETECTORS, BoutDetector, EpisodeDetector
from ethotrace.assays.emesis.episode import EMESIS, EXPULSION, NOT_EMESIS
from ethotrace.assays.emesis.tally import injection_s
from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.model import SCORED, Array, Intervals, Span, Spans
from ethotrace.model.names import plural
from ethotrace.plot.style import GROUP_COLOURS, Plot, panels
from ethotrace.scoring.cross_validation import animal_folds, cross_validate
from ethotrace.scoring.matching import DETECTION, LATEST_PRESS_S, SAME_EVENT, match, matched, same_times

THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
WRITTEN_S = 1e-3  # to which episodes.csv gives times


@dataclass(frozen=True)
class _Trial:
    """What one method, trained on the other animals, found in one recording at the lowest threshold."""

    method: str
    fold: int
    subject: Subject
    imported: Sequence[Span]  # its episodes that came from files
    detected: Spans

    def above(self, threshold: float) -> Spans:
        return self.detected[self.detected.confidence >= threshold]

    def at(self, threshold: float) -> tuple[list[bool], Spans]:
        """Whether each scored episode was found; and the detections that match none, and are not in dispute."""
        detected, verdicts = self.above(threshold), self.subject.verdicts
        partners = match(verdicts.episodes, detected)
        spare = ~np.isin(np.arange(len(detected)), [n for n in partners if n is not None])
        return [n is not None for n in partners], detected[
            spare & ~matched(detected, verdicts.tied, SAME_EVENT)
        ]

    @cached_property
    def testing(self) -> list[bool]:
        """Which scored episodes can show recall.

        A review of the detector's candidates cannot: it never meets what the detector missed. So outside the
        watched time, an episode needs a label that was imported and does not have the very span of a bout.
        """
        bouts, verdicts = self.subject.candidates, self.subject.verdicts
        independent = [
            x for x in self.imported if not same_times(x, bouts.start_s, bouts.end_s, WRITTEN_S).any()
        ]
        fair = self.subject.watched | Intervals.of(
            (x.start_s - LATEST_PRESS_S, x.end_s + WRITTEN_S) for x in independent
        )
        return [
            verdicts.label_of(x) in independent or bool(fair.contains(x.middle_s)) for x in verdicts.episodes
        ]


def validate(experiment: Cages, method: str) -> Findings:
    settings = experiment.settings.emesis
    trials = list(_trials(experiment))
    thresholds = {"default": settings.threshold, "huang": 0.0}
    by_day = pd.concat(_by_day(trial, thresholds[trial.method]) for trial in trials)
    curve = pd.concat(
        _summed(pd.concat(_by_day(x, threshold) for x in trials if x.method == "default"), ["method"]).assign(
            threshold=threshold
        )
        for threshold in sorted({*THRESHOLDS, settings.threshold})
    )
    summary = _summed(by_day, ["method"])
    rows = [row for x in trials if x.method == method for row in _labels(x, thresholds[method])]
    tables = {
        "validation": pd.DataFrame(
            rows, columns=["recording", "start_s", "end_s", "label", "predicted", "fold"]
        ),
        "validation_summary": summary,
        "validation_by_animal": _summed(by_day, ["method", "animal"]),
        "validation_by_day": _summed(by_day, ["method", "animal", "day"]),
        "validation_thresholds": curve.drop(columns="method").set_index("threshold").reset_index(),
    }
    titles = (
        "Both methods",
        "By animal",
        "By animal and day, where day 1 starts at the injection",
        "The default method by threshold",
    )
    notes, plots = _cautions([x for x in trials if x.method == method]), []
    if summary["watched_h"].sum():
        caption = (
            "The line is the default method as its threshold moves; dots are the methods as they are set."
        )
        plots.append(
            Plot("validation-curve", "Recall against false alarms", caption, partial(_curve, curve, summary))
        )
    else:
        notes.append(
            f"False alarms are unknown, since no span is marked as watched throughout. Label such spans `{SCORED}`."
        )
    methods = (
        "Each animal in turn was left out, and both methods were trained on the labels of the others. A detection "
        f"matched a scored episode if they overlapped for {DETECTION.of_both:.0%} of the time that they covered. Any "
        "other detection was a false alarm if it fell in a span that was scored throughout, and was ignored if not."
    )
    own = summary.set_index("method").loc[method]
    alarms = (
        f", with {own['false_alarms']:.0f} false alarms in {own['watched_h']:.3g} h"
        if own["watched_h"]
        else ""
    )
    if own["rejected_elsewhere"]:
        alarms += (
            f". Outside the watched time, a person rejected {own['rejected_elsewhere']:.0f} of its detections"
        )
    headline = f"Method {method} found {own['detected']:.0f} of {own['scored']:.0f} scored episodes{alarms}."
    if not own["scored"]:
        headline = (
            "Recall is unknown, since the labels only confirm what the detector proposed. Watch some spans "
            f"throughout, label every episode in them, and mark them as `{SCORED}`."
        )
    return Findings(
        tables,
        plots,
        notes,
        methods,
        headline=headline,
        shown=dict(zip(list(tables)[1:], titles, strict=True)),
    )


def _cautions(trials: Sequence[_Trial]) -> list[str]:
    left_out = sum(x.testing.count(False) for x in trials)
    unwatched = (
        sum(np.sum(~x.subject.watched.contains(x.subject.verdicts.episodes.middle_s)) for x in trials)
        - left_out
    )
    tied = sum(len(x.subject.verdicts.tied) for x in trials)
    said = {
        f"Recall leaves out {plural(tied, 'episode')} on which the raters are evenly split. `ethotrace run` lists the "
        "disputes. If one person gave both labels, import the file again with `--rater` and `--replace`.": tied,
        f"Episodes from a review of the detector's own candidates cannot show what it misses. Recall leaves out the "
        f"{left_out:,} outside `{SCORED}` spans.": left_out,
        f"Recall includes {unwatched:,} outside `{SCORED}` spans. It is too high if they were found with the "
        "detector's help.": unwatched,
    }
    return [note for note, count in said.items() if count]


def _trials(data: Cages) -> Iterator[_Trial]:
    if len({data.animals[name] for name in data.labels.labelled(EMESIS, EXPULSION).by_recording}) < 2:
        raise InputError(
            f"Validation leaves out one animal at a time, so it needs `{EMESIS}` labels for two or more."
        )
    here, settings = Runner(1, data.runner.progress), data.settings.emesis  # each fold spreads its own video
    methods = {
        name: cross_validate(kind(), data, animal_folds(data), _leniently, here)
        for name, kind in DETECTORS.items()
    }
    for folds in zip(*methods.values(), strict=True):
        # Both methods are set against the same episodes: the labels, tied to bouts at the rates that were learned.
        classifier = BoutDetector().model.at(folds[0].model.classifier(settings).band)
        for subject in subjects_of(data.only(set(folds[0].labels.by_recording)), folds[0].labels, classifier):
            name = subject.recording.id
            imported = [x for x in folds[0].labels.of(name).labelled(EMESIS, EXPULSION) if x in data.imported]
            for method, fold in zip(methods, folds, strict=True):
                yield _Trial(method, fold.number, subject, imported, fold.predicted.of(name).labelled(EMESIS))


def _leniently(model: EpisodeDetector, data: Cages) -> Spans:
    lenient = data.settings.emesis.model_copy(update={"threshold": min(THRESHOLDS)})
    return model.predict(replace(data, settings=data.settings.model_copy(update={"emesis": lenient})))


def _labels(trial: _Trial, threshold: float) -> list[tuple[object, ...]]:
    """A row for each scored episode and each rejection."""
    verdicts, detected = trial.subject.verdicts, trial.above(threshold).intervals()
    rows = [
        (label.start_s, label.end_s, EMESIS, EMESIS if found else None)
        for label, found in zip(
            map(verdicts.label_of, verdicts.episodes), trial.at(threshold)[0], strict=True
        )
    ]
    for times_s in verdicts.rejected.intervals().pairs():
        rows.append((*times_s, NOT_EMESIS, EMESIS if detected.covered_s(*times_s) > 0 else NOT_EMESIS))
    return [(trial.subject.recording.id, *row, trial.fold) for row in sorted(rows, key=lambda row: row[0])]


def _by_day(trial: _Trial, threshold: float) -> pd.DataFrame:
    subject = trial.subject
    zero_s = injection_s(subject.recording)
    days = np.arange(-zero_s // 86400, (subject.video.footage.duration_s - zero_s + 3) // 86400 + 1)
    edges_s = zero_s + 86400 * np.append(days, days[-1] + 1)
    found, unmatched = trial.at(threshold)

    def count(episodes: Sequence[Span]) -> Array:
        return np.histogram([x.start_s for x in episodes], edges_s)[0]

    scored = list(compress(subject.verdicts.episodes, trial.testing))
    found = list(compress(found, trial.testing))
    unwatched = unmatched[~subject.watched.contains(unmatched.middle_s)]
    table = pd.DataFrame(
        {
            "method": trial.method,
            "animal": subject.animal,
            "day": days.astype(int) + 1,
            "scored": count(scored),
            "detected": count([x for x, detection in zip(scored, found, strict=True) if detection]),
            "false_alarms": count(unmatched) - count(unwatched),
            "rejected_elsewhere": count(unwatched.centred_in(subject.verdicts.rejected.intervals())),
            "watched_h": subject.watched.covered_s(edges_s[:-1], edges_s[1:]) / 3600,
        }
    )
    labelled = count(subject.verdicts.episodes)
    return table[labelled + table["watched_h"] + table["rejected_elsewhere"] > 0]


def _summed(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    sums = (
        table.groupby(by)[["scored", "detected", "false_alarms", "watched_h", "rejected_elsewhere"]]
        .sum()
        .reset_index()
    )
    sums.insert(len(by) + 2, "recall", sums["detected"] / sums["scored"])
    sums["false_alarms"] = sums["false_alarms"].astype("Int64").where(sums["watched_h"] > 0)
    return sums.assign(false_alarms_per_hour=sums["false_alarms"].astype(float) / sums["watched_h"])


def _curve(curve: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    figure, ((axes,),) = panels(1, 1, 2.8)
    axes.plot(curve["false_alarms_per_hour"], curve["recall"], color=GROUP_COLOURS[0], clip_on=False)
    for row, colour in zip(summary.itertuples(), GROUP_COLOURS, strict=False):
        axes.plot(row.false_alarms_per_hour, row.recall, "o", color=colour, label=row.method, clip_on=False)
    most = max(1, curve["false_alarms_per_hour"].max(), summary["false_alarms_per_hour"].max())
    axes.set(xlabel="False alarms per hour", ylabel="Share of scored episodes found", ylim=(0, 1.02))
    axes.set_xlim(-0.02 * most, 1.05 * most)
    figure.legend(loc="outside upper right", ncols=2)
    return figure
