"""What a method of classifying swims gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ethotrace.assays.base import Experiment, Findings
from ethotrace.assays.watermaze.segments import Segments
from ethotrace.assays.watermaze.settings import WatermazeSettings
from ethotrace.assays.watermaze.swims import Swim
from ethotrace.model import Array, Bundle

Maze = Experiment[WatermazeSettings]
Swims = Mapping[str, Swim]


@dataclass(frozen=True, eq=False)
class Classification:
    """In the arrays, a class is its place in `names`, and -1 is no answer."""

    names: Sequence[str]  # starts with `vocabulary.LABELS`, and goes on with any that the lab added
    classes: Array  # (segments,)
    confidence: Array  # (segments,)
    timelines: Mapping[
        str, tuple[Array, Array]
    ]  # by recording: edges in seconds, and the class between each pair
    findings: Findings  # the method's own tables, figures, notes and paragraph


@dataclass(frozen=True)
class Method:
    train: Callable[[Maze, Swims], Bundle]
    classify: Callable[[Maze, Swims, Segments, Bundle | None], Classification]
    held_out: Callable[[Maze, Swims, Array], tuple[Sequence[str], Findings]]
    """Given a fold for each of the experiment's labels, the answer for each label ("" for none) from a model
    that was fitted from scratch without that fold's animals; and what else the method has to show."""
