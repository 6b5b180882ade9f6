"""An emesis study's tables, figures and notes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.emesis import figures, report_text
from ethotrace.assays.emesis.candidates import size_fault
from ethotrace.assays.emesis.clips import clips
from ethotrace.assays.emesis.detection import Cages, Subject, subjects_of, window_of
from ethotrace.assays.emesis.detectors import EpisodeDetector, HuangDetector
from ethotrace.assays.emesis.episode import EMESIS, NOT_EMESIS, episode_table
from ethotrace.assays.emesis.review import text as review_text
from ethotrace.assays.emesis.review.study import Review
from ethotrace.assays.emesis.tally import (
    Animals,
    Tally,
    animal_summary,
    episode_summary,
    injection_s,
    microstructure,
)
from ethotrace.assays.roaming import walked_path
from ethotrace.model import ArenaPath, Design, Recording, Span, Spans
from ethotrace.model.levels import natural_key
from ethotrace.model.names import listed, natural_order
from ethotrace.scoring import agreement

USUAL_CAGE_CM = (
    30  # stands in for a width that is not given; it only sets how far a zone's edge must be passed
)
UNPLACED = (
    "The time since the injection is unknown in {}, so their episodes are in the totals but in no latency, phase or "
    "time course. Fill in `injection_s` in recordings.csv: 0 for one at the start, or -24:00:00 for a day after one."
)


def check(recording: Recording) -> str | None:
    try:
        injection_s(recording)
    except ValueError as error:
        return f"its `injection_s` in recordings.csv {error}."
    return None


def check_data(experiment: Cages) -> dict[str, str]:
    too_small = {name: fault for name, video in experiment.videos.items() if (fault := size_fault(video))}
    return too_small | late_injections(experiment)


def late_injections(experiment: Cages) -> dict[str, str]:
    """A recording may end before the injection, as a baseline does, but not all those of an animal."""
    recordings, ends_s = experiment.recordings, experiment.ends_s
    followed = {(r.group, r.individual) for r in recordings if injection_s(r) < ends_s[r.id]}
    return {
        r.id: f"it ends at {ends_s[r.id]:,.0f} s, before its `injection_s` of {injection_s(r):,.0f} s. In "
        "recordings.csv, give the time since the video's start, and not the time of day."
        for r in recordings
        if (r.group, r.individual) not in followed
    }


def paths_of(experiment: Cages) -> dict[str, ArenaPath]:
    """The paths after the injection, in the cages that have zones."""
    paths = {}
    for r in experiment.recordings:
        if r.arena and r.arena.zones:
            track = experiment.videos[r.id].track(points=any(x.by != "centre" for x in r.arena.zones))
            track = track.transformed(experiment.projections[r.id], track.unit)
            cage = r.arena.model_copy(update={"width_cm": r.arena.width_cm or USUAL_CAGE_CM})
            if (
                after := track[
                    (track.time_s >= injection_s(r)) & window_of(experiment, r).contains(track.time_s)
                ]
            ).seen.sum() > 1:
                paths[r.id] = walked_path(after, cage)
    return paths


def analyse(experiment: Cages, detector: EpisodeDetector) -> Findings:
    settings, design = experiment.settings.emesis, experiment.design
    classifier, predicted = detector.classifier(settings), detector.predict(experiment)
    huang = detector.model if isinstance(detector, HuangDetector) else None
    subjects, groups = (
        subjects_of(experiment, experiment.labels, classifier),
        experiment.layout["group"].tolist(),
    )
    detected = [predicted.of(s.recording.id).labelled(EMESIS) for s in subjects]
    counted = [subject.verdicts.override(found) for subject, found in zip(subjects, detected, strict=True)]

    progress = Review(experiment, classifier, predicted).progress(subjects, experiment.imported)

    acute_s = 3600 * settings.acute_hours
    tallies = _tallies(subjects, counted, acute_s, expulsions=progress.expulsions)
    animals = _by_animal(subjects, groups, tallies, design)
    sources = {
        "counted": tallies,
        "detected": _tallies(subjects, detected, acute_s),
        "scored": _tallies(subjects, [s.verdicts.episodes for s in subjects], acute_s),
    }
    every = pd.concat(
        tally.episodes.assign(source=source, group=group, animal=subject.animal)
        for source, own in sources.items()
        for subject, group, tally in zip(subjects, groups, own, strict=True)
    )
    films = clips(subjects, counted, classifier.band)
    filmed = every[every["source"] == "counted"].assign(clip=[x.name for x in films])
    totals = pd.DataFrame({"animal": a, "group": g, **x.measures(acute_s)} for (g, a), x in animals.items())
    numbers = {(g, s.animal): n for s, g, n in zip(subjects, groups, progress.chances.animal_of, strict=True)}
    totals = totals.join(progress.totals.iloc[[numbers[key] for key in animals]].reset_index(drop=True))
    if huang:  # what it fails to propose is unknown, and large
        totals[["estimated", "estimated_low", "estimated_high"]] = np.nan
    every = every.sort_values("group", key=lambda x: x.map(design.shown_levels.index), kind="stable")
    tables = {
        "measures": pd.DataFrame(
            {"recording": s.recording.id, **tally.measures(acute_s)}
            for s, tally in zip(subjects, tallies, strict=True)
        ).assign(expected_false_alarms=progress.expected_false_alarms.round(3)),
        "animals": totals,
        "animal_summary": animal_summary(totals, filmed),
        "episodes": pd.concat(tally.episodes for tally in tallies).assign(clip=[x.name for x in films]),
        "retches": _retches(subjects, counted),
        "candidates": _candidates(subjects, predicted.labelled(NOT_EMESIS)),
        "review": review_text.queue_table(progress.queue),
        "time_course": pd.concat(
            {key: x.time_course() for key, x in animals.items()}, names=["group", "animal"]
        ).reset_index(["animal", "group"]),
        "microstructure": microstructure(every),
    }
    tables["episode_summary"] = episode_summary(tables["microstructure"])
    shown = {
        "animal_summary": "Each animal, with its estimated total and 95% interval. One with no episode has no latency"
    }
    if len(tables["episode_summary"]):
        shown["episode_summary"] = "Episodes, as the mean of animals' means ± SEM"
    if len(raters := agreement([x for s in subjects for x in s.verdicts.located], rejection=NOT_EMESIS)):
        tables["raters"] = raters
    if disputes := [s.verdicts.disputes for s in subjects if len(s.verdicts.disputes)]:
        tables["disputes"] = pd.concat(disputes, ignore_index=True)
    for name in ("animals", "animal_summary", "time_course", "microstructure", "episode_summary"):
        known = tables[name]["group"].isin(design.levels)
        tables[name] = (
            tables[name]
            .assign(group=tables[name]["group"].where(known, ""))
            .rename(columns={"group": design.by})
        )
    unplaced = _unplaced(experiment.recordings)
    waiting = progress.queue.items.labelled(EMESIS, NOT_EMESIS)
    return Findings(
        tables,
        figures.all_figures(
            subjects, counted, animals, totals, every, acute_s, classifier.band, huang, design
        ),
        report_text.notes(tables)
        + review_text.notes(progress)
        + [UNPLACED.format(listed(unplaced, 5))] * bool(unplaced),
        report_text.methods(
            settings,
            classifier.band,
            "huang" if huang else "default",
            trained=detector.trained,
            delayed=bool(totals["delayed_observed_s"].any()),
            taught={name in experiment.taught for name in experiment.videos},
        )
        + f"\n\n{review_text.methods(progress, estimated=not huang)}",
        films,
        timeline=predicted.with_spans(span for own in counted for span in own),
        to_review=predicted.with_spans(dict.fromkeys([*waiting, *predicted])),
        headline=f"{report_text.headline(tables, adapted=detector.trained)} {review_text.remaining(progress.queue)}",
        shown=shown,
    )


def _tallies(
    subjects: Sequence[Subject],
    episodes: Sequence[Sequence[Span]],
    acute_s: float,
    *,
    expulsions: bool = False,
) -> list[Tally]:
    unplaced = _unplaced([subject.recording for subject in subjects])
    return [
        Tally.of(
            s.recording,
            own,
            (s.video.observed & s.window) | s.watched,
            acute_s,
            placed=s.recording.id not in unplaced,
            expulsions=expulsions,
        )
        for s, own in zip(subjects, episodes, strict=True)
    ]


def _unplaced(recordings: Sequence[Recording]) -> list[str]:
    """Recordings that state no time of injection, where it may not be their start.

    That is so if other videos start before theirs, and for an animal's later recordings, which may follow the first.
    """
    animals, found = set[tuple[str, str]](), []
    with_baseline = any(injection_s(r) > 0 for r in recordings)
    for r in sorted(recordings, key=lambda r: [natural_order(r.factor(name)) for name in ("day", "trial")]):
        found += [r.id] * (
            (with_baseline or (r.group, r.individual) in animals) and not r.factor("injection_s")
        )
        animals.add((r.group, r.individual))
    return found


def _by_animal(
    subjects: Sequence[Subject], groups: Sequence[str], tallies: Sequence[Tally], design: Design
) -> Animals:
    """A tally for each animal in each of its groups, in the design's order."""
    courses: dict[tuple[str, str], list[Tally]] = {}
    for subject, group, tally in zip(subjects, groups, tallies, strict=True):
        courses.setdefault((group, subject.animal), []).append(tally)
    order = sorted(courses, key=lambda key: (design.shown_levels.index(key[0]), natural_key(key[1])))
    return {key: Tally.join(courses[key]) for key in order}


def _retches(subjects: Sequence[Subject], counted: Sequence[Sequence[Span]]) -> pd.DataFrame:
    rows = [
        (subject.recording.id, number, retch, round(time_s, 3), round(1000 * interval_s, 1))
        for subject, episodes in zip(subjects, counted, strict=True)
        for number, episode in enumerate(episodes, 1)
        for retch, (time_s, interval_s) in enumerate(
            zip(episode.events_s, np.diff([np.nan, *episode.events_s]), strict=True), 1
        )
    ]
    return pd.DataFrame(rows, columns=["recording", "episode", "retch", "time_s", "interval_ms"])


def _candidates(subjects: Sequence[Subject], doubtful: Spans) -> pd.DataFrame:
    """What did not count and has not been looked at."""
    tables = {
        s.recording.id: episode_table(s.verdicts.undecided(doubtful.of(s.recording.id))) for s in subjects
    }
    return pd.concat(tables, names=["recording"]).reset_index("recording")
