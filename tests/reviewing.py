"""Cohorts with known episodes, and a scripted rater who works through their queue."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.detection import detect
from ethotrace.assays.emesis.review.chances import Chances
from ethotrace.assays.emesis.review.pool import Judged, Pool
from ethotrace.assays.emesis.review.study import Progress
from ethotrace.assays.emesis.settings import Detection
from ethotrace.assays.emesis.verdicts import Verdicts
from ethotrace.model import Intervals, Span, Spans
from ethotrace.scoring.matching import SAME_TIME, matched


@dataclass
class Animal:
    name: str
    bouts: object
    truth: Spans
    hours: float
    injection_s: float = 0
    model: Cascade = field(default_factory=Cascade)
    labels: list = field(default_factory=list)

    def __post_init__(self):
        found = (replace(x, recording=self.name) for x in detect(self.bouts, self.model, Detection()))
        proposed = Spans(found, {self.name: Intervals.of([(0, 3600 * self.hours)])})
        self.pool = Pool.of(self.name, self.name, proposed, self.injection_s, self.bouts, self.model)
        self.say()

    def say(self, *labels, imported=frozenset()):
        self.labels += labels
        self.judged = Judged.of(self.pool, Verdicts.of(Spans(self.labels), self.bouts, self.model), imported)

    def answer(self, item, *, slip=False):
        """The labels that a rater would give in the app."""
        said = Span(self.name, item.start_s, item.end_s, "scored", "rater")
        if item.label == "scored":
            seen = [replace(x, rater="rater") for x in self.truth if item.start_s < x.middle_s < item.end_s]
            imagined = replace(said, start_s=item.middle_s, end_s=item.middle_s + 1, label="emesis")
            return [said, *(seen if not slip else [] if seen else [imagined])]
        if matched([item], self.truth, SAME_TIME)[0] != slip:
            return [replace(said, label="emesis", events_s=item.events_s)]
        return [replace(said, label="not_emesis")]


def progress_of(animals, seed=0):
    return Progress(Chances([x.judged for x in animals]), seed)


def review(animals, rng, *, slips=0.02, at_once=1, most=np.inf):
    """Judge until it is safe to stop, asking for a new order after every few. Returns each animal's looks."""
    by_name, looks = {x.name: x for x in animals}, pd.Series(0, [x.name for x in animals])
    while (queue := progress_of(animals).queue).needed and looks.sum() < most:
        said = {}
        for item in queue.items[: min(at_once, queue.needed)]:
            said.setdefault(item.recording, []).extend(
                by_name[item.recording].answer(item, slip=rng.random() < slips)
            )
            looks[item.recording] += 1
        for name, labels in said.items():
            by_name[name].say(*labels)
    return looks
