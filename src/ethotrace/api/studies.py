"""Work on a study folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from threadpoolctl import threadpool_limits

from ethotrace.api.outcome import Outcome, PathLike
from ethotrace.api.publishing import publish
from ethotrace.assays.base import Compared, Findings
from ethotrace.assays.registry import assay_named
from ethotrace.errors import InputError
from ethotrace.io.video import is_video
from ethotrace.jobs import Progress, Runner
from ethotrace.jobs.cluster import Scheduler, connected
from ethotrace.jobs.runner import BATCH
from ethotrace.model.names import plural
from ethotrace.paths.catalogue import Feature
from ethotrace.study import training
from ethotrace.study.analysis import analyse
from ethotrace.study.counting import Labels, absence_notes
from ethotrace.study.folder import StudyFolder
from ethotrace.study.loading import Loaded, load
from ethotrace.study.models import BEHAVIOURS, SHAPE
from ethotrace.study.outlines import outlines_path, train_shape
from ethotrace.study.results import REPORT, VALIDATION
from ethotrace.study.tidying import size_of
from ethotrace.study.training_record import origin_of


def run(
    folder: PathLike,
    *,
    method: str = "default",
    features: Mapping[str, Feature] | None = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Do whatever is out of date, and write the tables, figures and report into the study's `results`.

    Parameters
    ----------
    folder : str or Path
        The study.
    method : str
        `default`, or a published method of the study's assay.
    features : mapping of str to callable, optional
        Your own functions of a piece of path, by name, to describe motifs beside those in `study.toml`.
    workers : int, optional
        Processes to use. By default there is one for each core. The results do not depend on it.
    scheduler : str or Dask cluster, optional
        Its workers take the place of local ones.
    progress : callable, optional
        It is called with a stage, the steps done and the steps in all.

    Returns
    -------
    Outcome
        With every table of `results`. A recording that could not be analysed is among its `problems`.

    Examples
    --------
    >>> et.run("MAZE", workers=1).headline
    'Analysed 16 recordings.'
    """
    study = _open(folder, method, workers, scheduler)

    def work() -> tuple[Loaded, Findings, Compared]:
        labels = Labels.of(study)
        for name in (method, BEHAVIOURS):  # a stale model is refused before hours of tracking
            origin_of(labels, name)
        loaded = _load(study, runner, labels)
        loaded = replace(loaded, experiment=loaded.experiment.completed(features=features or {}))
        findings, compared = analyse(study, loaded, method)
        headline = f"Analysed {plural(len(loaded.experiment.recordings), 'recording')}. {findings.headline}"
        return loaded, replace(findings, headline=headline.strip()), compared

    with _working(study, Runner(workers, progress), scheduler) as runner:
        outcome = publish(study, REPORT, method, runner, work, repeatable=not features)
    where = f"The cache holds {size_of(study.cache)}. The report is {study.results / REPORT.page}"
    return replace(outcome, where=where)


def train(
    folder: PathLike,
    *,
    method: str = "default",
    only: Literal["detector", "shape"] | None = None,
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Fit a method and any behaviours to the study's labels, and the shape model to any placed outlines.

    `run` uses the model from then on, and the one that it replaces is kept as a `.bak` file. Its error on the labels
    that trained it says nothing: see `validate`.

    Parameters
    ----------
    folder, method, workers, scheduler, progress
        As for `run`.
    only : {"detector", "shape"}, optional
        Fit just one of the two.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> et.train("CLASSES", workers=1).problems
    []
    """
    study = _open(folder, method, workers, scheduler)
    with _working(study, Runner(workers, progress), scheduler) as runner:
        saved = []
        if only == "shape" or (not only and outlines_path(study).exists()):
            saved.append(study.save_model(SHAPE, train_shape(study)))
            if only or not study.journal.labels():
                return Outcome(f"Saved {saved[0]}, which `ethotrace run` will use.")
        loaded = _load(study, runner)
        files, count, notes = training.train(loaded, method)
    command = "ethotrace run" if method == "default" else f"ethotrace run --method {method}"
    return Outcome(
        f"Trained on {plural(count, 'label')}.",
        [*loaded.notes, *notes],
        loaded.faults,
        where=f"Saved {' and '.join(map(str, saved + files))}, which `{command}` will use.",
    )


def validate(
    folder: PathLike,
    *,
    method: str = "default",
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Predict each animal's labels with a model that never saw that animal, and write how that went.

    Each model has fewer labels than `train` has, so with few animals the error is a little too high.

    Parameters
    ----------
    folder, method, workers, scheduler, progress
        As for `run`.

    Returns
    -------
    Outcome
        With the table `validation`, which has a row for each label, and the method's own tables.

    Examples
    --------
    >>> list(et.validate("CLASSES", workers=1).tables["validation"])
    ['recording', 'start_s', 'end_s', 'label', 'predicted', 'fold']
    """
    study = _open(folder, method, workers, scheduler)
    labelled = {label.recording for label in study.journal.labels()}
    if not labelled:
        none = f"{study.folder} has no labels to validate against. Add some with `ethotrace labels import`."
        raise InputError("\n".join([none, *absence_notes(study, study.journal.standing())]))
    if nameless := [r.id for r in study.included if r.id in labelled and not r.animal]:
        raise InputError(
            f"{study.folder / 'recordings.csv'}: validation keeps animals apart, but recording {nameless[0]} has "
            "no `animal`. Fill in that column."
        )

    def work() -> tuple[Loaded, Findings, None]:
        loaded = _load(study, runner)
        return loaded, training.validate(loaded, method), None

    with _working(study, Runner(workers, progress), scheduler) as runner:
        outcome = publish(study, VALIDATION, method, runner, work)
    return replace(outcome, where=f"The tables and figures are in {study.results / VALIDATION.page}")


def _open(folder: PathLike, method: str, workers: int | None, scheduler: Scheduler | None) -> StudyFolder:
    if workers and scheduler is not None:
        raise InputError(
            "With --scheduler, the cluster decides how many workers there are. Leave out --workers."
        )
    study = StudyFolder.open(
        Path(folder).absolute() if scheduler is not None else Path(folder)
    )  # workers start in other folders
    study.require_method(method)
    return study


@contextmanager
def _working(study: StudyFolder, local: Runner, scheduler: Scheduler | None) -> Iterator[Runner]:
    with (
        study.exclusive(),
        # The matrices are small, and on a busy computer threads wait for each other.
        threadpool_limits(1, "blas"),
        connected(scheduler, study.cache.folder, study.files)
        if scheduler is not None
        else nullcontext() as cluster,
    ):
        study.journal.tie()
        yield replace(local, cluster=cluster)


def _load(study: StudyFolder, runner: Runner, labels: Labels | None = None) -> Loaded:
    """Exports are read in this process. If they are so many that workers will be needed, those start meanwhile."""
    many = len(study.recordings) > BATCH and not any(is_video(r.files[0]) for r in study.recordings)
    with runner.warming(partial(_warm, study.settings.assay)) if many else nullcontext():
        return load(study, runner, labels)


def _warm(assay: str, _: int) -> None:
    assay_named(assay)
