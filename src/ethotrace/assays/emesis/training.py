"""Adapting both stages to what a lab has scored."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit

from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.detection import Subject
from ethotrace.assays.emesis.episode import EMESIS
from ethotrace.assays.emesis.network import EMBEDDING
from ethotrace.errors import InputError
from ethotrace.learn import logistic
from ethotrace.model import Array

LABEL_WEIGHT = 4.0  # of a bout that a person confirmed or rejected; one that they passed over weighs 1
UNSCORED_WEIGHT = 0.1
PRIOR_SD = 0.5  # by about how much a slope of the first stage may move from the built-in one
# The same for each term of the blend. One label can then move its own log odds by about 5, so that it takes several
# to overturn what the network is sure of, and a slip spoils little.
BLEND_SD = np.r_[0.5, 0.03, 0.03, np.full(EMBEDDING, 0.2)]
REJECTED_SHARE = 0.3  # of a bout's time, for a rejection to be about it
HOPELESS_ODDS = -12.0  # a bout with lower log odds in both stages teaches nothing, unless it is an episode


def adapt(model: Cascade, subjects: Sequence[Subject]) -> Cascade:
    """Move the first stage towards the lab's verdicts, and then the blend of the two.

    A bout that nobody looked at is not a negative. It lightly holds on to the confidence that it had, so that
    a few confirmed episodes do not simply make everything an episode.
    """
    numbers, *columns = zip(*(_examples(model, subject) for subject in subjects), strict=True)
    targets, weights = np.hstack(columns[0]), np.hstack(columns[1])
    if not (weights > UNSCORED_WEIGHT).any():
        raise InputError(
            f"No label of this study could be tied to a movement of the animal. Import episodes labelled `{EMESIS}` "
            "with `ethotrace labels import`, and check that their times are seconds on the video's clock."
        )
    bouts = [(subject.candidates, own) for subject, own in zip(subjects, numbers, strict=True)]
    features = np.concatenate([x.features[own] for x, own in bouts])
    model = replace(model, first=model.first.refit(features, targets[0], weights, PRIOR_SD))
    terms = np.concatenate([model.terms(x, own) for x, own in bouts])
    return replace(model, blend=logistic.refit(terms, targets[1], weights, model.blend, BLEND_SD))


def _examples(model: Cascade, subject: Subject) -> tuple[Array, Array, Array]:
    """The numbers of the bouts to learn from, their targets for the first stage and for both, and their weights."""
    bouts, verdicts = subject.candidates, subject.verdicts
    odds = np.array(model.log_odds(bouts))
    targets, weights = expit(odds), np.full(len(bouts), UNSCORED_WEIGHT)
    middle_s = (bouts.start_s + bouts.end_s) / 2
    watched = verdicts.watched.contains(middle_s) & (bouts.count > 2)  # people do not score isolated retches
    targets[:, watched], weights[watched] = 0, 1
    rejected_s = verdicts.rejected.intervals().covered_s(bouts.start_s, bouts.end_s)
    rejected = rejected_s > REJECTED_SHARE * (bouts.end_s - bouts.start_s)
    targets[:, rejected], weights[rejected] = 0, LABEL_WEIGHT
    # Other bouts at the time of an episode are neither right nor wrong, and nor are those in dispute.
    weights[
        (verdicts.episodes.intervals() | verdicts.tied.intervals()).covered_s(bouts.start_s, bouts.end_s) > 0
    ] = 0
    meant = [int(x.values["bout"]) for x in verdicts.episodes if x.values["bout"] >= 0]
    targets[:, meant], weights[meant] = 1, LABEL_WEIGHT
    useful = np.flatnonzero((weights > 0) & (odds.max(axis=0) > HOPELESS_ODDS) | (targets[0] == 1))
    return useful, targets[:, useful], weights[useful]
