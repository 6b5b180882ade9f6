"""What the assays share whose only classes are motifs, or a lab's own."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import pandas as pd

from ethotrace.assays.base import Assay, Compared, Findings
from ethotrace.assays.experiment import Experiment
from ethotrace.assays.motifs.detectors import ClassDetector, MotifDetector, SegmentDetector
from ethotrace.assays.motifs.settings import RoamingSettings
from ethotrace.assays.validation import FOLDS, assess
from ethotrace.jobs import Runner
from ethotrace.model import ArenaPath, Design, Recording
from ethotrace.scoring.cross_validation import animal_folds, cross_validate

S = TypeVar("S", bound=RoamingSettings)


def assay_of_motifs(
    settings: type[S],
    check: Callable[[Recording], str | None],
    paths: Callable[[Experiment[S]], Mapping[str, ArenaPath]],
    analyse: Callable[[Experiment[S], SegmentDetector], Findings],
    compared: Callable[[pd.DataFrame, Design], Compared],
    arena_parts: tuple[str, ...] = (),
) -> Assay[S]:
    return Assay(
        settings=settings,
        hints='\n# [motifs]\n# cut = "sinuosity"  # or "time", or "length"\n# count = 6  # by default it is chosen\n',
        arena_parts=arena_parts,
        detectors={"default": ClassDetector},
        other_models={"motifs": MotifDetector},
        check=check,
        paths=paths,
        analyse=analyse,
        compared=compared,
        validate=_validate,
    )


def _validate(data: Experiment[S], method: str) -> Findings:
    here = Runner(1, data.runner.progress)
    folds = cross_validate(
        ClassDetector(), data, animal_folds(data, FOLDS), ClassDetector.answer_labels, here
    )
    return assess(data.labels, folds, "the trained model", Findings({}), ())
