"""Looking a study over."""

from pathlib import Path

from ethotrace.api.outcome import Outcome, PathLike
from ethotrace.errors import InputError
from ethotrace.jobs import Progress, Runner
from ethotrace.model.names import plural
from ethotrace.study.folder import StudyFolder
from ethotrace.study.loading import inspect
from ethotrace.study.models import BEHAVIOURS, SHAPE
from ethotrace.study.provenance import outdated
from ethotrace.study.rigs import pointing_notes
from ethotrace.study.tidying import size_of
from ethotrace.study.trackers import pointed
from ethotrace.study.training_record import origin_of


def check(folder: PathLike, *, progress: Progress | None = None) -> Outcome:
    """Find every problem in a study's settings, design, geometry, tracks and models. Videos are opened, not tracked.

    Parameters
    ----------
    folder : str or Path
        The study.
    progress : callable, optional
        As for `run`.

    Returns
    -------
    Outcome
        Its `problems` are what `run` could not get past, and its `notes` what is only doubtful.

    Examples
    --------
    >>> et.check("MAZE").problems
    []
    """
    faults: list[str] = []
    study = StudyFolder.open(Path(folder), faults)
    loaded = inspect(study, Runner(1, progress), "open")
    faults += loaded.faults
    of_models = list[str]()
    for name in (SHAPE, *study.assay.detectors, BEHAVIOURS):
        try:
            study.shape() if name == SHAPE else study.detector(name)
            of_models += () if name == SHAPE else origin_of(loaded.labels, name).notes
        except InputError as error:
            faults.append(str(error))
    try:
        pointed(study, study.recordings)
        of_models += pointing_notes(study)
    except InputError as error:
        faults.append(str(error))
    stale = outdated(study, Runner(1, progress))
    notes = [*stale, *loaded.notes, *of_models]
    for column in ("animal", *study.settings.compare.columns):
        if blank := sum(not r.factor(column) for r in loaded.experiment.recordings):
            notes.append(
                f"Groups cannot be compared yet: `{column}` is empty for {plural(blank, 'recording')}."
            )
    summary = (
        f"Checked {plural(len(study.recordings), 'recording')}: {plural(len(faults), 'problem')} "
        f"and {plural(len(notes), 'note')}."
    )
    if excluded := len(study.recordings) - len(study.included):
        summary += f" recordings.csv excludes {excluded:,} of the recordings."
    return Outcome(summary, notes, faults, where=f"The cache holds {size_of(study.cache)}.", outdated=stale)
