"""Active place avoidance: an animal on a turning disc keeps out of a sector that is fixed in the room."""

from ethotrace.assays.avoidance.analysis import AvoidanceSettings, analyse, check, walks_of
from ethotrace.assays.base import Assay
from ethotrace.assays.motifs import analysis as motifs
from ethotrace.assays.motifs.settings import HINTS

AVOIDANCE = Assay(
    settings=AvoidanceSettings,
    methods=("default",),
    vocabulary=lambda settings: (),
    needs_outlines=False,
    hints=HINTS,
    check=check,
    train=lambda experiment, method: motifs.train(
        experiment, walks_of(experiment), experiment.settings.motifs
    ),
    analyse=analyse,
    validate=lambda experiment, method: motifs.validate(
        experiment, walks_of(experiment), experiment.settings.motifs
    ),
)
