"""What the assays share whose only classes are motifs, or a lab's own."""

from collections.abc import Callable
from typing import TypeVar

from ethotrace.assays.base import Assay, Experiment, Findings
from ethotrace.assays.motifs.analysis import Walks, train, validate
from ethotrace.assays.motifs.settings import RoamingSettings
from ethotrace.model import Bundle, Recording

S = TypeVar("S", bound=RoamingSettings)


def assay_of_motifs(
    settings: type[S],
    check: Callable[[S, Recording], str | None],
    walks_of: Callable[[Experiment[S]], Walks],
    analyse: Callable[[Experiment[S], str, Bundle | None], Findings],
) -> Assay[S]:
    return Assay(
        settings=settings,
        methods=("default",),
        vocabulary=(),
        needs_outlines=False,
        hints='\n# [motifs]\n# cut = "sinuosity"  # or "time", or "length"\n# count = 6  # by default it is chosen\n',
        check=check,
        train=lambda experiment, _: train(experiment, walks_of(experiment), experiment.settings.motifs),
        analyse=analyse,
        validate=lambda experiment, _: validate(experiment, walks_of(experiment), experiment.settings.motifs),
    )
