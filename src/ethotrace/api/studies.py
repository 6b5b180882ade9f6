"""Work on a study folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from ethotrace.api.outcome import Outcome, PathLike, plural
from ethotrace.assays.base import Findings
from ethotrace.errors import InputError
from ethotrace.io.tables import write_table
from ethotrace.io.workbook import write_workbook
from ethotrace.jobs import Progress, Runner
from ethotrace.jobs.cluster import Scheduler, connected
from ethotrace.paths.catalogue import Feature
from ethotrace.report.page import write_report
from ethotrace.report.prism import prism_sheets
from ethotrace.scoring.agreement import rater_agreement
from ethotrace.study import labelling
from ethotrace.study.attachments import contact_sheets, write_attachments
from ethotrace.study.comparing import with_comparisons
from ethotrace.study.experiment import Loaded, load
from ethotrace.study.folder import Study
from ethotrace.study.models import write_model
from ethotrace.study.provenance import outdated, provenance
from ethotrace.study.results import REPORT, VALIDATION, Publication, with_design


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

    `features` are your own functions of a piece of path, by name, to describe motifs beside those in study.toml.
    `scheduler` is a Dask scheduler's address or a Dask cluster, whose workers take the place of local ones.
    """
    study = _open(folder, method, workers, scheduler)
    with _working(study, Runner(workers, progress), scheduler) as runner:
        REPORT.begin(study.results)
        record = provenance(study, method, REPORT, runner)
        loaded = load(study, runner)
        findings = study.assay.analyse(
            replace(loaded.experiment, features=features or {}), method, study.model(method)
        )
        tables = {
            **findings.tables,
            "measures": with_design(study, findings.tables["measures"], loaded.problems),
        }
        if len(agreement := rater_agreement(loaded.experiment.labels)):
            tables["raters"] = agreement
            findings = replace(findings, shown={**findings.shown, "raters": "Agreement between raters"})
        attachments = [*contact_sheets(loaded.experiment.videos), *findings.attachments]
        findings = replace(findings, tables=tables, attachments=attachments)
        if loaded.design_faults:
            findings = replace(
                findings, notes=[*findings.notes, "Groups are not compared until the design is put right."]
            )
        else:
            findings = with_comparisons(study, findings)
        notes = _publish(study, loaded, findings, record, REPORT)
    done = plural(len(loaded.experiment.recordings), "recording")
    summary = f"Analysed {done}. The report is {study.results / REPORT.page}"
    return Outcome(summary, notes, loaded.faults, findings.tables)


def train(
    folder: PathLike,
    *,
    method: str = "default",
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Fit a method to the study's labels, and the shape model to its placed outlines if it has any."""
    study = _open(folder, method, workers, scheduler)
    with _working(study, Runner(workers, progress), scheduler) as runner:
        saved = []
        if labelling.outlines_path(study).exists():
            saved.append(study.save_model("shape", labelling.train_shape(study)))
            if not study.journal.labels():
                return Outcome(f"Saved {saved[0]}, which `ethotrace run` will use.")
        loaded = load(study, runner)
        saved.append(study.save_model(method, study.assay.train(loaded.experiment, method)))
    command = "ethotrace run" if method == "default" else f"ethotrace run --method {method}"
    return Outcome(
        f"Trained on {plural(len(loaded.experiment.labels), 'label')}. Saved {' and '.join(map(str, saved))}, which "
        f"`{command}` will use.",
        loaded.notes,
        loaded.faults,
    )


def validate(
    folder: PathLike,
    *,
    method: str = "default",
    workers: int | None = None,
    scheduler: Scheduler | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Predict each animal's labels with a model that never saw that animal, and write how that went."""
    study = _open(folder, method, workers, scheduler)
    labelled = {label.recording for label in study.journal.labels()}
    if not labelled:
        raise InputError(
            f"{study.folder} has no labels to validate against. Add some with `ethotrace labels import`."
        )
    if nameless := [r.id for r in study.recordings if r.id in labelled and not r.animal and not r.exclusion]:
        raise InputError(
            f"{study.folder / 'recordings.csv'}: validation keeps animals apart, but recording {nameless[0]} has "
            "no `animal`. Fill in that column."
        )
    with _working(study, Runner(workers, progress), scheduler) as runner:
        VALIDATION.begin(study.results)
        record = provenance(study, method, VALIDATION, runner)
        loaded = load(study, runner)
        findings = study.assay.validate(loaded.experiment, method)
        notes = _publish(study, loaded, findings, record, VALIDATION)
    summary = f"{findings.headline} The tables and figures are in {study.results / VALIDATION.page}"
    return Outcome(summary, notes, loaded.faults, findings.tables)


def _open(folder: PathLike, method: str, workers: int | None, scheduler: Scheduler | None) -> Study:
    if workers and scheduler is not None:
        raise InputError(
            "With --scheduler, the cluster decides how many workers there are. Leave out --workers."
        )
    study = Study.open(
        Path(folder).absolute() if scheduler is not None else Path(folder)
    )  # workers start in other folders
    study.require_method(method)
    return study


@contextmanager
def _working(study: Study, local: Runner, scheduler: Scheduler | None) -> Iterator[Runner]:
    with (
        study.exclusive(),
        connected(scheduler, study.cache.folder, study.files)
        if scheduler is not None
        else nullcontext() as cluster,
    ):
        yield replace(local, cluster=cluster)


def _publish(
    study: Study, loaded: Loaded, findings: Findings, record: dict[str, Any], kind: Publication
) -> list[str]:
    """Returns all that the user should be told."""
    with kind.publishing(study.results, record) as draft:
        for name, table in findings.tables.items():
            write_table(draft / f"{name}.csv", table)
        if findings.compared:
            wide = (
                prism_sheets(findings.compared, study.settings.compare.by)
                if "comparisons" in findings.tables
                else {}
            )
            write_workbook(draft / "results.xlsx", {**findings.tables, **wide})
        for name, model in findings.models.items():
            write_model(draft / f"{name}.npz", study.settings.assay, name, model)
        write_attachments(draft, findings.attachments, study.cache, loaded.experiment.runner)
        findings = replace(findings, notes=[*loaded.notes, *findings.notes])
        write_report(draft / kind.page, study, findings, loaded, record)
    notes = [*findings.notes, *outdated(study, loaded.experiment.runner)]
    if (kept := kind.kept(study.results, record)).exists():
        notes.append(f"Earlier results that had been edited, or whose record was lost, are in {kept}.")
    return notes
