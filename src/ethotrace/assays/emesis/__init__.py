"""Emesis: from a body's outline to episodes and their retches."""

from ethotrace.assays.base import Assay
from ethotrace.assays.emesis.analysis import analyse, check, late_injections
from ethotrace.assays.emesis.settings import EmesisSettings
from ethotrace.assays.emesis.training import train
from ethotrace.assays.emesis.validation import validate
from ethotrace.assays.emesis.verdicts import VOCABULARY

ASSAY = Assay(
    settings=EmesisSettings,
    methods=("default", "huang"),
    vocabulary=VOCABULARY,
    needs_outlines=True,
    hints="\n# [emesis]\n# threshold = 0.5\n# rate_hz = [3.5, 8]  # slowest and fastest retching\n# acute_hours = 24\n",
    check=check,
    screen=late_injections,
    train=train,
    validate=validate,
    analyse=analyse,
)
