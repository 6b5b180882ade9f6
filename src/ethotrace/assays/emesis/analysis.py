"""An emesis study's tables, figures and notes."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ethotrace.assays.base import Compared, Experiment, Findings
from ethotrace.assays.emesis import figures, report_text
from ethotrace.assays.emesis.clips import clips
from ethotrace.assays.emesis.detection import Subject, classifier_for, detect, subjects_of
from ethotrace.assays.emesis.episode import Episode, episode_table
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.settings import EmesisSettings
from ethotrace.assays.emesis.tally import MICROSTRUCTURE, Tally, episode_summary, injection_s, microstructure
from ethotrace.assays.emesis.training import train
from ethotrace.model import Bundle, Intervals, Recording
from ethotrace.stats.comparison import Measure


def check(settings: EmesisSettings, recording: Recording) -> str | None:
    try:
        injection_s(recording)
    except ValueError as error:
        return f"its `injection_s` in recordings.csv {error}."
    return None


def late_injections(experiment: Experiment[EmesisSettings]) -> dict[str, str]:
    """A recording may end before the injection, as a baseline does, but not all those of an animal."""
    recordings, ends_s = experiment.recordings, experiment.ends_s
    followed = {(r.group, r.animal or r.id) for r in recordings if injection_s(r) < ends_s[r.id]}
    return {
        r.id: f"it ends at {ends_s[r.id]:,.0f} s, before its `injection_s` of {injection_s(r):,.0f} s. In "
        "recordings.csv, give the time since the video's start, and not the time of day."
        for r in recordings
        if (r.group, r.animal or r.id) not in followed
    }


def analyse(experiment: Experiment[EmesisSettings], method: str, trained: Bundle | None) -> Findings:
    settings = experiment.settings.emesis
    classifier = classifier_for(settings, trained if method == "default" else None)
    subjects = subjects_of(experiment, classifier)
    detected, doubtful = map(
        list, zip(*(detect(s.candidates, classifier, settings) for s in subjects), strict=True)
    )
    huang = None
    if method == "huang":
        huang = Huang.from_bundle(trained or train(experiment, method))
        detected, doubtful = (
            huang.detect_in([s.video for s in subjects], experiment.runner),
            [[] for _ in subjects],
        )
    counted = [subject.scoring.override(found) for subject, found in zip(subjects, detected, strict=True)]

    acute_s = 3600 * settings.acute_hours
    tallies = _tallies(subjects, counted, acute_s)
    animals = _by_animal(subjects, tallies)
    sources = {
        "counted": tallies,
        "detected": _tallies(subjects, detected, acute_s),
        "scored": _tallies(subjects, [[x.episode for x in s.scoring.episodes] for s in subjects], acute_s),
    }
    every = pd.concat(
        tally.episodes.assign(source=source, group=subject.recording.group, animal=subject.animal)
        for source, own in sources.items()
        for subject, tally in zip(subjects, own, strict=True)
    )
    films = clips(subjects, counted, classifier.band)
    tables = {
        "measures": pd.DataFrame(
            {"recording": s.recording.id, **tally.measures(acute_s)}
            for s, tally in zip(subjects, tallies, strict=True)
        ),
        "animals": pd.DataFrame(
            {"animal": a, "group": g, **x.measures(acute_s)} for (g, a), x in animals.items()
        ),
        "episodes": pd.concat(tally.episodes for tally in tallies).assign(clip=[x.name for x in films]),
        "retches": _retches(subjects, counted),
        "candidates": _candidates(subjects, doubtful),
        "time_course": pd.concat(
            {key: x.time_course() for key, x in animals.items()}, names=["group", "animal"]
        ).reset_index(["animal", "group"]),
        "microstructure": microstructure(every),
    }
    plots = figures.all_figures(subjects, counted, animals, every, acute_s, classifier.band, huang)
    notes = report_text.notes(
        tables["episodes"], tables["candidates"], adapted=trained is not None or huang is not None
    )
    methods = report_text.methods(settings, classifier.band, method, trained=trained is not None)
    tables["episode_summary"] = episode_summary(tables["microstructure"])
    shown = (
        {"episode_summary": "Episodes, as the mean of animals' means ± SEM"}
        if len(tables["episode_summary"])
        else {}
    )
    return Findings(tables, plots, notes, methods, films, compared=_compared(animals, acute_s), shown=shown)


def _compared(animals: Mapping[tuple[str, str], Tally], acute_s: float) -> Compared:
    table = pd.DataFrame(
        {"recording": tally.recording, **tally.measures(acute_s)} for tally in animals.values()
    )
    measures = [Measure("latency_s", "censored", event="had_emesis", family="emesis")]
    measures += [
        Measure(name, "count", exposure="observed_s", family="emesis") for name in ("episodes", "retches")
    ]
    if table["delayed_observed_s"].any() and table["acute_observed_s"].any():
        measures += [
            Measure(f"{x}_episodes", "count", exposure=f"{x}_observed_s", family="phases")
            for x in ("acute", "delayed")
        ]
    measures += [Measure(f"mean_{name}", family="microstructure") for name in MICROSTRUCTURE]
    numbers = table.columns.drop("recording")
    return Compared(table.assign(**{name: pd.to_numeric(table[name]) for name in numbers}), measures)


def _tallies(
    subjects: Sequence[Subject], episodes: Sequence[Sequence[Episode]], acute_s: float
) -> list[Tally]:
    return [
        Tally.of(s.recording, own, Intervals.of([*s.video.observed.pairs(), *s.watched.pairs()]), acute_s)
        for s, own in zip(subjects, episodes, strict=True)
    ]


def _by_animal(subjects: Sequence[Subject], tallies: Sequence[Tally]) -> Mapping[tuple[str, str], Tally]:
    """Tallies by group and animal. Recordings that share time since an injection are not parts of one course."""
    courses: dict[tuple[str, str], list[Tally]] = {}
    for subject, tally in zip(subjects, tallies, strict=True):
        courses.setdefault((subject.recording.group, subject.animal), []).append(tally)
    joined = {}
    for (group, animal), own in courses.items():
        whole = Tally.join(own)
        if whole.observed.total_s >= 0.99 * sum(tally.observed.total_s for tally in own):
            joined[group, animal] = whole
        else:
            joined |= {(group, f"{animal} ({tally.recording})"): tally for tally in own}
    return dict(sorted(joined.items()))


def _retches(subjects: Sequence[Subject], counted: Sequence[Sequence[Episode]]) -> pd.DataFrame:
    rows = [
        (subject.recording.id, number, retch, round(time_s, 3), round(1000 * interval_s, 1))
        for subject, episodes in zip(subjects, counted, strict=True)
        for number, episode in enumerate(episodes, 1)
        for retch, (time_s, interval_s) in enumerate(
            zip(episode.retches_s, np.diff([np.nan, *episode.retches_s]), strict=True), 1
        )
    ]
    return pd.DataFrame(rows, columns=["recording", "episode", "retch", "time_s", "interval_ms"])


def _candidates(subjects: Sequence[Subject], doubtful: Sequence[Sequence[Episode]]) -> pd.DataFrame:
    """What did not count and has not been looked at."""
    tables = {
        s.recording.id: episode_table([x for x in own if not s.scoring.rules_out(x)])
        for s, own in zip(subjects, doubtful, strict=True)
    }
    return pd.concat(tables, names=["recording"]).reset_index("recording")
