"""Adapting the classifier of bouts to what a lab has scored."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ethotrace.assays.emesis.classifier import Classifier
from ethotrace.assays.emesis.detection import Subject
from ethotrace.assays.emesis.episode import EMESIS
from ethotrace.errors import InputError
from ethotrace.model import Array

LABEL_WEIGHT = 4.0  # of a bout that a person confirmed or rejected; one that they passed over weighs 1
UNSCORED_WEIGHT = 0.1
PRIOR_SD = 0.5  # by about how much a slope may move from the built-in one
REJECTED_SHARE = 0.3  # of a bout's time, for a rejection to be about it
HOPELESS_ODDS = -12.0  # a bout with lower log odds teaches nothing, unless it is an episode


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
    bouts, verdicts = subject.candidates, subject.verdicts
    odds = classifier.log_odds(bouts.features)
    targets, weights = expit(odds), np.full(len(bouts), UNSCORED_WEIGHT)
    middle_s = (bouts.start_s + bouts.end_s) / 2
    watched = verdicts.watched.contains(middle_s) & (bouts.count > 2)  # people do not score isolated retches
    targets[watched], weights[watched] = 0, 1
    rejected_s = verdicts.rejected.intervals().covered_s(bouts.start_s, bouts.end_s)
    rejected = rejected_s > REJECTED_SHARE * (bouts.end_s - bouts.start_s)
    targets[rejected], weights[rejected] = 0, LABEL_WEIGHT
    # Other bouts at the time of an episode are neither right nor wrong, and nor are those in dispute.
    weights[
        (verdicts.episodes.intervals() | verdicts.tied.intervals()).covered_s(bouts.start_s, bouts.end_s) > 0
    ] = 0
    meant = [int(x.values["bout"]) for x in verdicts.episodes if x.values["bout"] >= 0]
    targets[meant], weights[meant] = 1, LABEL_WEIGHT
    useful = (weights > 0) & (odds > HOPELESS_ODDS) | (targets == 1)
    return bouts.features[useful], targets[useful], weights[useful]
