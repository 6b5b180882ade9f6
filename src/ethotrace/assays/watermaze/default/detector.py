"""The default as one of the water maze's methods."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.assays.watermaze.classification import Classification, Maze, Method, Swims
from ethotrace.assays.watermaze.default import report_text
from ethotrace.assays.watermaze.default.cross_validation import held_out
from ethotrace.assays.watermaze.default.features import SHORTEST, Windows, course_of
from ethotrace.assays.watermaze.default.model import StrategyModel
from ethotrace.assays.watermaze.default.training import train
from ethotrace.assays.watermaze.segments import Segments
from ethotrace.assays.watermaze.swims import Swim
from ethotrace.assays.watermaze.vocabulary import DIRECT_FINDING, LABELS
from ethotrace.learn.choosing import most_useful
from ethotrace.model import Array, Bundle, Intervals
from ethotrace.paths.course import Course

VERSION = 1  # of the cached answers
STEP = 0.35  # pool radii between the windows that vote on the timeline
CELL = 0.25  # the timeline's grain
SIGMA = 0.6  # how far along the path a window's vote reaches
JUMP = 0.3  # a long gap in which the animal moved farther than this cuts the path in two
LEAST_SEEN = 0.5  # of a segment's length, for it to get an answer
SUGGESTIONS = 100


class _Reading(NamedTuple):
    features: Array  # of the swim's segments
    probabilities: Array  # zeros for a segment that gets no answer
    edges_s: Array
    strategies: Array


def classify(experiment: Maze, swims: Swims, segments: Segments, trained: Bundle | None) -> Classification:
    model = StrategyModel.from_bundle(trained) if trained else StrategyModel.built_in()
    names = (*LABELS, *(name for name in model.names if name not in LABELS))
    places = np.array([*map(names.index, model.names), -1])
    length_in = experiment.settings.segments.length_in
    work = [
        (x, segments.time_s[segments.rows(name)], length_in(x.pool_radius_cm)) for name, x in swims.items()
    ]

    def read_all() -> Bundle:
        found = experiment.runner.map_small("Classifying", partial(_read, model), work)
        joined = dict(zip(_Reading._fields, map(np.concatenate, zip(*found, strict=True)), strict=True))
        return Bundle(joined | {"cells": np.array([len(x.strategies) for x in found])})

    stored = experiment.cache.get(experiment.cache.key("strategies", VERSION, model, work), read_all).arrays
    features, probabilities = stored["features"], stored["probabilities"]
    answered = probabilities.any(axis=1)
    edges_s = np.split(stored["edges_s"], np.cumsum(stored["cells"] + 1)[:-1])
    classes = np.split(places[stored["strategies"]], np.cumsum(stored["cells"])[:-1])
    timelines = dict(zip(swims, zip(edges_s, classes, strict=True), strict=True))
    for (name, swim), (_, spans_s, _) in zip(swims.items(), work, strict=True):
        if swim.found and len(swim.track) > 1 and not len(spans_s):
            timelines[name] = swim.track.time_s[[0, -1]], np.array([names.index(DIRECT_FINDING)])
    strange = model.strangeness(features[answered]) > model.unusual
    findings = Findings(
        {"to_label": _to_label(experiment, segments, model, features, probabilities)},
        notes=report_text.notes(experiment, swims, strange, trained=trained is not None),
        methods=report_text.methods(model, experiment.settings),
    )
    answers = places[np.where(answered, probabilities.argmax(axis=1), -1)]
    confidence = np.where(answered, probabilities.max(axis=1).round(3), np.nan)
    return Classification(names, answers, confidence, timelines, findings)


def _read(model: StrategyModel, task: tuple[Swim, Array, float]) -> _Reading:
    """Classify a swim's segments, and its timeline from windows that do not depend on their overlap."""
    swim, spans_s, length_cm = task
    length = length_cm / swim.pool_radius_cm
    blank = (
        np.zeros((len(spans_s), len(model.centre)), np.float32),
        np.zeros((len(spans_s), len(model.names))),
    )
    if (found := course_of(swim)) is None or found[0].length < SHORTEST:
        return _Reading(*blank, np.zeros(1), np.empty(0, int))
    course, spans = found[0], found[0].distance_at(spans_s)
    seen = _seen(swim, course)
    windows = np.concatenate([np.empty((0, 2)), *(_windows(*stretch, length) for stretch in seen.pairs())])
    if not len(windows):
        return _Reading(*blank, np.zeros(1), np.empty(0, int))
    features = Windows.of(*found, np.concatenate([spans, windows])).features()
    own, votes = np.split(model.probabilities(features), [len(spans)])
    own[seen.covered_s(*spans.T) < np.maximum(LEAST_SEEN * np.diff(spans)[:, 0], SHORTEST)] = 0
    edges = np.linspace(0, course.length, round(course.length / CELL) + 1)
    middles = (edges[1:, None] + edges[:-1, None]) / 2
    reach = (
        np.exp(-0.5 * ((middles - windows.mean(axis=1)) / SIGMA) ** 2)
        * (windows[:, 0] <= middles)
        * (middles <= windows[:, 1])
    )
    strategies = np.where(reach.any(axis=1), (reach @ votes).argmax(axis=1), -1)
    return _Reading(features[: len(spans)], own, course.time_at(edges), _without_flickers(strategies))


def _seen(swim: Swim, course: Course) -> Intervals:
    """The stretches of the course, by distance, between the gaps in which the animal got far."""
    gaps = np.flatnonzero(swim.in_gap & (np.diff(swim.distance_cm) > JUMP * swim.pool_radius_cm))
    cuts = course.distance_at(swim.track.time_s[np.c_[gaps, gaps + 1]])
    return Intervals.of(np.r_[0, cuts.ravel(), course.length].reshape(-1, 2))


def _windows(start: float, end: float, length: float) -> Array:
    if end - start <= length:
        return np.array([[start, end]] if end - start >= SHORTEST else []).reshape(-1, 2)
    starts = np.linspace(start, end - length, int(np.ceil((end - start - length) / STEP)) + 1)
    return np.c_[starts, starts + length]


def _without_flickers(strategies: Array) -> Array:
    """Give a single cell between two strategies to the one before it: it is where they meet, not a third."""
    steady = strategies.copy()
    for first, after in pairwise(np.flatnonzero(np.diff(np.r_[-2, strategies, -2]))):
        if after - first == 1 and first > 0 and min(steady[first - 1 : after]) >= 0:
            steady[first] = steady[first - 1]
    return steady


def _to_label(
    experiment: Maze, segments: Segments, model: StrategyModel, features: Array, probabilities: Array
) -> pd.DataFrame:
    """The segments whose labels would help most, best first, with an empty column for the label."""
    labelled = np.zeros(len(segments), bool)
    for label in experiment.labels:
        rows = segments.rows(label.recording)
        middle_s = segments.time_s[rows].mean(axis=1)
        labelled[rows] |= (
            np.abs(middle_s - (label.start_s + label.end_s) / 2) <= (label.end_s - label.start_s) / 4
        )
    free, points = np.flatnonzero(probabilities.any(axis=1) & ~labelled), model.standardised(features)
    rng = np.random.default_rng(experiment.settings.seed)
    rows = (
        free[most_useful(points[free], probabilities[free], points[labelled], SUGGESTIONS, rng)]
        if len(free)
        else free
    )
    start_s, end_s = segments.time_s[rows].T
    return pd.DataFrame(
        {
            "recording": segments.recording[rows],
            "start_s": start_s,
            "end_s": end_s,
            "label": "",
            "usefulness_rank": np.arange(len(rows)) + 1,
        }
    )


DEFAULT = Method(train, classify, held_out)
