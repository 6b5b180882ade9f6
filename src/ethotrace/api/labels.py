"""Labels into a study, and out of it."""

from collections.abc import Mapping
from pathlib import Path

from ethotrace.api.outcome import Outcome, PathLike, output_path, plural
from ethotrace.errors import InputError
from ethotrace.io.boris import aggregated_table
from ethotrace.io.labels import label_table
from ethotrace.io.tables import write_table
from ethotrace.study import labelling
from ethotrace.study.folder import Study

_LAYOUTS = {"plain": label_table, "boris": aggregated_table}


def import_labels(
    folder: PathLike,
    file: PathLike,
    *,
    recording: str | None = None,
    subject: str | None = None,
    rename: Mapping[str, str] | None = None,
    replace: bool = False,
) -> Outcome:
    """Add the labels of a plain table, a BORIS project, or an export from BORIS or The Observer XT to the study.

    `rename` maps the file's names of behaviours to the study's. With `replace`, the labels supersede those
    of an earlier file of the same name.
    """
    study = Study.open(Path(folder))
    imported = labelling.import_labels(
        study, Path(file), recording, subject=subject, rename=rename, replace=replace
    )
    summary = f"Imported {plural(imported.added, 'label')}."
    if imported.already_there:
        summary += f" The study already had the other {imported.already_there:,}."
    if replace:
        summary += f" Withdrew {imported.withdrawn:,} of the earlier file's."
    notes = list(imported.notes)
    if imported.unfamiliar:
        known = ", ".join(study.assay.vocabulary)
        notes.append(
            f"Kept {', '.join(imported.unfamiliar)} too, although this assay's own labels are {known}. To count "
            "one as ours, import the file again with --rename OLD=NEW --replace."
        )
    return Outcome(summary, notes)


def export_labels(folder: PathLike, output: PathLike, *, layout: str = "plain") -> Outcome:
    """Write the study's labels as one table, in the order in which they were given."""
    if layout not in _LAYOUTS:
        raise InputError(f"There is no layout {layout!r} for labels. Choose plain or boris.")
    study = Study.open(Path(folder))
    inputs = [study.folder / "recordings.csv", *(path for r in study.recordings for path in r.files)]
    path = output_path(output, ".csv", [*inputs, labelling.outlines_path(study)])
    table = _LAYOUTS[layout](study.journal.labels())
    write_table(path, table)
    return Outcome(f"Wrote {plural(len(table), 'label')} to {path}", tables={"labels": table})
