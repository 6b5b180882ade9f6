"""Emesis: from a body's outline to episodes and their retches."""

from math import inf

from ethotrace.assays.base import Assay, Events
from ethotrace.assays.emesis.analysis import analyse, check, check_data, paths_of
from ethotrace.assays.emesis.compared import compared
from ethotrace.assays.emesis.detectors import DETECTORS
from ethotrace.assays.emesis.episode import EMESIS, EXPULSION, NOT_EMESIS, VOCABULARY
from ethotrace.assays.emesis.settings import EmesisSettings
from ethotrace.assays.emesis.tally import injection_s
from ethotrace.assays.emesis.validation import validate
from ethotrace.assays.emesis.viewer import RetchViewer

ASSAY = Assay(
    settings=EmesisSettings,
    hints="\n# [emesis]\n# threshold = 0.5\n# rate_hz = [3.5, 8]  # slowest and fastest retching\n# acute_hours = 24\n",
    design_columns=("injection_s",),
    needs_outlines=True,
    needs_arena=False,
    detectors=DETECTORS,
    vocabulary=VOCABULARY,
    events=Events(EMESIS, NOT_EMESIS, "retch", RetchViewer.of, EXPULSION),
    check=check,
    check_data=check_data,
    paths=paths_of,
    measured_s=lambda _, recording, start_s: (max(start_s, injection_s(recording)), inf),
    analyse=analyse,
    compared=compared,
    validate=validate,
)
