"""The open field: how far an animal goes in an arena of any shape, and where."""

from ethotrace.assays.base import Assay
from ethotrace.assays.motifs import analysis as motifs
from ethotrace.assays.motifs.settings import HINTS, RoamingSettings
from ethotrace.assays.openfield.analysis import analyse, walks_of
from ethotrace.assays.roaming import check_arena

OPENFIELD = Assay(
    settings=RoamingSettings,
    methods=("default",),
    vocabulary=lambda settings: (),
    needs_outlines=False,
    hints=HINTS,
    check=check_arena,
    train=lambda experiment, method: motifs.train(
        experiment, walks_of(experiment), experiment.settings.motifs
    ),
    analyse=analyse,
    validate=lambda experiment, method: motifs.validate(
        experiment, walks_of(experiment), experiment.settings.motifs
    ),
)
