"""The ways of classifying swims, by name."""

from ethotrace.assays.base import Findings
from ethotrace.assays.validation import animal_folds, assess
from ethotrace.assays.watermaze.classification import Maze
from ethotrace.assays.watermaze.default.detector import DEFAULT
from ethotrace.assays.watermaze.roda.detector import RODA
from ethotrace.assays.watermaze.swims import swims_of
from ethotrace.assays.watermaze.vocabulary import LABELS
from ethotrace.model import Bundle

METHODS = {"default": DEFAULT, "roda": RODA}


def train(experiment: Maze, method: str) -> Bundle:
    return METHODS[method].train(experiment, swims_of(experiment))


def validate(experiment: Maze, method: str) -> Findings:
    folds = animal_folds(experiment)
    predicted, own = METHODS[method].held_out(experiment, swims_of(experiment), folds)
    return assess(experiment, method, predicted, folds, own, LABELS)
