"""The Morris water maze: from swim paths to measures and strategies."""

from ethotrace.assays.base import Assay
from ethotrace.assays.motifs.detectors import MotifDetector
from ethotrace.assays.watermaze.analysis import analyse
from ethotrace.assays.watermaze.compared import compared
from ethotrace.assays.watermaze.methods import DETECTORS, training_notes, validate
from ethotrace.assays.watermaze.phases import phases_of
from ethotrace.assays.watermaze.quality_checks import faults_of
from ethotrace.assays.watermaze.settings import WatermazeSettings, check
from ethotrace.assays.watermaze.swims import swims_of
from ethotrace.assays.watermaze.vocabulary import DETAILS, DIRECT_FINDING, LABELS

ASSAY = Assay(
    settings=WatermazeSettings,
    hints="\n# [segments]\n# length_cm = 250  # by default 2.5 pool radii\n# overlap = 0.7\n",
    optional_columns=("probe", "phase"),
    arena_parts=("goal", "old_goal"),
    detectors=DETECTORS,
    other_models={"motifs": MotifDetector},
    training_notes=training_notes,
    vocabulary=LABELS,
    not_offered=(DIRECT_FINDING, *DETAILS),
    check=check,
    check_data=faults_of,
    phases=phases_of,
    paths=swims_of,
    measured_s=lambda experiment, r, _: (experiment.paths[r.id].start_s, experiment.paths[r.id].end_s),
    analyse=analyse,
    compared=compared,
    validate=validate,
)
