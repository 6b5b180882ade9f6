"""A lab's own behaviours and nothing else, from video or poses. It needs no arena."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ethotrace.assays.base import Assay, Compared, Findings
from ethotrace.assays.experiment import Experiment
from ethotrace.assays.roaming import check_arena, released_s, walked_path
from ethotrace.assays.settings import Settings
from ethotrace.model import ArenaPath, Recording
from ethotrace.model.path import LONG_GAP_S


def check(recording: Recording) -> str | None:
    return check_arena(recording) if recording.arena and recording.arena.zones else None


def paths(experiment: Experiment) -> Mapping[str, ArenaPath]:
    zoned = [(r, r.arena) for r in experiment.recordings if r.arena and r.arena.zones]
    return {r.id: walked_path(experiment.tracks[r.id], arena, r.start_s) for r, arena in zoned}


def analyse(experiment: Experiment, _: None) -> Findings:
    """The study adds the behaviours, as it does to every assay."""
    rows = []
    for r in experiment.recordings:
        track = experiment.tracks[r.id].observed()
        steps_s = np.diff(track.time_s)
        rows.append(
            (r.id, track.time_s[-1] - released_s(track, r.start_s), steps_s[steps_s <= LONG_GAP_S].sum())
        )
    return Findings({"measures": pd.DataFrame(rows, columns=["recording", "duration_s", "observed_s"])})


ASSAY = Assay(
    settings=Settings,
    hints="\n# [behaviours]\n# bin_s = 60\n",
    needs_arena=False,
    check=check,
    paths=paths,
    analyse=analyse,
    compared=lambda measures, _: Compared(measures, []),
)
