"""Labels into a study, and out of it."""

from collections.abc import Mapping
from pathlib import Path

from ethotrace.api.outcome import Outcome, PathLike, output_path, written
from ethotrace.errors import InputError
from ethotrace.io.boris import aggregated_table
from ethotrace.io.labels import label_table
from ethotrace.model.names import plural
from ethotrace.study import labelling
from ethotrace.study.folder import StudyFolder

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
    """Add a file's labels to a study: all of them or, if any row is at fault, none.

    Parameters
    ----------
    folder : str or Path
        The study.
    file : str or Path
        A plain table, a BORIS project, or an export from BORIS or The Observer XT. Times are seconds on the
        recording's own clock.
    recording : str, optional
        Whose labels they are, if the file does not say.
    subject : str, optional
        Take only this subject's events.
    rename : mapping of str to str, optional
        From the file's names of behaviours to the study's.
    replace : bool
        Withdraw the labels that an earlier import of this file had, and that it no longer has.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> et.import_labels("STUDY", "scores.csv")
    Imported 1 label.
    """
    study = StudyFolder.open(Path(folder))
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


def export_labels(folder: PathLike, output: PathLike | None = None, *, layout: str = "plain") -> Outcome:
    """Make one table of a study's labels, in the order in which they were given.

    Parameters
    ----------
    folder : str or Path
        The study.
    output : str or Path, optional
        The CSV file to write.
    layout : {"plain", "boris"}
        The second is that of BORIS's aggregated events.

    Returns
    -------
    Outcome
        With the table `labels`, whose times are in seconds.

    Examples
    --------
    >>> list(et.export_labels("STUDY").tables["labels"])[:4]
    ['recording', 'start_s', 'end_s', 'label']
    """
    if layout not in _LAYOUTS:
        raise InputError(f"There is no layout {layout!r} for labels. Choose plain or boris.")
    study = StudyFolder.open(Path(folder))
    inputs = [study.folder / "recordings.csv", *(path for r in study.recordings for path in r.files)]
    path = output_path(output, ".csv", [*inputs, labelling.outlines_path(study)])
    table = _LAYOUTS[layout](study.journal.labels())
    return Outcome(
        f"Exported {plural(len(table), 'label')}.", tables={"labels": table}, where=written(path, table)
    )
