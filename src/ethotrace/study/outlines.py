"""The outlines that a person placed, and the shape model that is learned from them."""

from pathlib import Path

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.outlines import read_outlines
from ethotrace.model import Bundle
from ethotrace.shape.anatomy import ANATOMY, from_anatomy
from ethotrace.shape.landmarks import as_complex
from ethotrace.shape.model import learn
from ethotrace.study.folder import StudyFolder

LEAST_OUTLINES = 5


def outlines_path(study: StudyFolder) -> Path:
    return study.folder / "labels" / "outlines.csv"


def train_shape(study: StudyFolder) -> Bundle:
    """The shape model of the outlines that a person placed."""
    placed = read_outlines(outlines_path(study), ANATOMY)
    if len(placed) < LEAST_OUTLINES:
        raise InputError(
            f"{outlines_path(study)} has {len(placed)} outlines. Place {LEAST_OUTLINES} or more."
        )
    model = learn(np.array([from_anatomy(points) for points in as_complex(placed)]))
    return Bundle(model.arrays(), {"outlines": len(placed)})
