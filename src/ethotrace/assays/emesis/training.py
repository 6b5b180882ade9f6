"""Fitting either method to what a lab has scored."""

from collections.abc import Sequence, Set
from functools import cache

import numpy as np
from scipy.special import expit

from ethotrace.assays.base import Experiment
from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.detection import Subject, classifier_for, subjects_of
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.rates import learn_band
from ethotrace.assays.emesis.settings import EmesisSettings
from ethotrace.assays.emesis.verdicts import EMESIS
from ethotrace.errors import InputError
from ethotrace.model import Array, Bundle, Intervals

LABEL_WEIGHT = 4.0
UNSCORED_WEIGHT = 0.1
PRIOR_SD = 0.5


def train(experiment: Experiment[EmesisSettings], method: str) -> Bundle:
    trainer, everyone = Trainer(experiment), {recording.id for recording in experiment.recordings}
    return (trainer.huang(everyone) if method == "huang" else trainer.default(everyone)).to_bundle()


class Trainer:
    """Fits either method to the labels of some of a study's recordings, always starting from the built-in classifier."""

    def __init__(self, experiment: Experiment[EmesisSettings]) -> None:
        self.experiment, self.start = experiment, classifier_for(experiment.settings.emesis)
        self.subjects = cache(lambda band: subjects_of(experiment, self.start.at(band)))
        self._band = cache(self._learn_band)

    def default(self, recordings: Set[str]) -> Classifier:
        band = self._band(frozenset(recordings))
        return adapt(self.start.at(band), [x for x in self.subjects(band) if x.recording.id in recordings])

    def huang(self, recordings: Set[str]) -> Huang:
        spans = [
            (subject.video, scored.episode)
            for subject in self.subjects(self._band(frozenset(recordings)))
            for scored in subject.scoring.episodes
            if subject.recording.id in recordings and scored.episode.end_s > scored.episode.start_s
        ]
        if not spans:
            raise InputError(
                f"Method huang learns from scored episodes, and the study has none. Import some labelled `{EMESIS}` "
                "with `ethotrace labels import`, or use the default method, which needs none."
            )
        return Huang.train(
            [video.outlines(episode.start_s, episode.end_s + 1e-3) for video, episode in spans]
        )

    def _learn_band(self, recordings: frozenset[str]) -> Band:
        videos, labels = self.experiment.videos, self.experiment.labels
        scored = [(videos[x.recording], x) for x in labels if x.label == EMESIS and x.recording in recordings]
        return (
            learn_band(self.start, scored)
            if scored and not self.experiment.settings.emesis.rate_hz
            else self.start.band
        )


def adapt(classifier: Classifier, subjects: Sequence[Subject]) -> Classifier:
    """Move the classifier towards the lab's verdicts.

    A bout that nobody looked at is not a negative. It lightly holds on to the confidence that it had, so that
    a few confirmed episodes do not simply make everything an episode.
    """
    features, targets, weights = (
        np.concatenate(part) for part in zip(*(_examples(classifier, s) for s in subjects), strict=True)
    )
    if not (weights > UNSCORED_WEIGHT).any():
        raise InputError(
            f"No label of this study could be tied to a movement of the animal. Import episodes labelled `{EMESIS}` "
            "with `ethotrace labels import`, and check that their times are seconds on the video's clock."
        )
    return classifier.refit(features, targets, weights, PRIOR_SD)


def _examples(classifier: Classifier, subject: Subject) -> tuple[Array, Array, Array]:
    bouts, scoring = subject.candidates, subject.scoring
    targets, weights = expit(classifier.log_odds(bouts.features)), np.full(len(bouts), UNSCORED_WEIGHT)
    middle_s = (bouts.start_s + bouts.end_s) / 2
    watched = scoring.watched.contains(middle_s) & (bouts.count > 2)  # people do not score isolated retches
    targets[watched], weights[watched] = 0, 1
    rejected = scoring.rejected.covered_s(bouts.start_s, bouts.end_s) > 0.3 * (bouts.end_s - bouts.start_s)
    targets[rejected], weights[rejected] = 0, LABEL_WEIGHT
    episodes = Intervals.of((x.episode.start_s, x.episode.end_s) for x in scoring.episodes)
    weights[episodes.covered_s(bouts.start_s, bouts.end_s) > 0] = 0  # other readings of a true episode
    meant = [x.bout for x in scoring.episodes if x.bout is not None]
    targets[meant], weights[meant] = 1, LABEL_WEIGHT
    useful = (weights > 0) & (classifier.log_odds(bouts.features) > -12) | (targets == 1)
    return bouts.features[useful], targets[useful], weights[useful]
