"""The ways of classifying swims, by name."""

from ethotrace.assays.watermaze.classification import Maze
from ethotrace.assays.watermaze.default.method import DEFAULT
from ethotrace.assays.watermaze.roda.method import RODA
from ethotrace.assays.watermaze.swims import swims_of
from ethotrace.model import Bundle

METHODS = {"default": DEFAULT, "roda": RODA}


def train(experiment: Maze, method: str) -> Bundle:
    return METHODS[method].train(experiment, swims_of(experiment))
