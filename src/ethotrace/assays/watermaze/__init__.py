"""The Morris water maze: from swim paths to measures and strategies."""

from ethotrace.assays.base import Assay
from ethotrace.assays.watermaze.analysis import analyse
from ethotrace.assays.watermaze.methods import METHODS, train, validate
from ethotrace.assays.watermaze.quality_checks import misplaced_goals
from ethotrace.assays.watermaze.settings import WatermazeSettings, check
from ethotrace.assays.watermaze.vocabulary import LABELS

ASSAY = Assay(
    settings=WatermazeSettings,
    methods=tuple(METHODS),
    vocabulary=LABELS,
    needs_outlines=False,
    hints="\n# [segments]\n# length_cm = 250  # by default 2.5 pool radii\n# overlap = 0.7\n",
    check=check,
    screen=misplaced_goals,
    train=train,
    analyse=analyse,
    validate=validate,
)
