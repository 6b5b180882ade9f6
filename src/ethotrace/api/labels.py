"""Labels into a study, and out of it."""

from collections.abc import Mapping
from pathlib import Path

from ethotrace.api.outcome import Outcome, PathLike, output_path, written
from ethotrace.errors import InputError
from ethotrace.io.boris import aggregated_table
from ethotrace.io.labels import label_table
from ethotrace.model.names import plural
from ethotrace.study import labelling
from ethotrace.study.attaching import attach
from ethotrace.study.counting import absence_notes, naming_remedy, waiting_label
from ethotrace.study.folder import StudyFolder
from ethotrace.study.outlines import outlines_path
from ethotrace.study.withdrawing import withdraw_listed

_LAYOUTS = {"plain": label_table, "boris": aggregated_table}


def import_labels(
    folder: PathLike,
    file: PathLike,
    *,
    recording: str | None = None,
    subject: str | None = None,
    rename: Mapping[str, str] | None = None,
    rater: str | None = None,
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
    rater : str, optional
        Who scored them, if the file does not say.
    replace : bool
        Withdraw the labels that an earlier import of this file had, and that it no longer has. A file of
        the same name in another folder is another file.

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
        study,
        Path(file),
        recording,
        subject=subject,
        rename=rename,
        rater=(rater or "").strip(),
        replace=replace,
    )
    summary = f"Imported {plural(imported.added, 'label')}."
    if imported.already_there:
        summary += f" The study already had the other {imported.already_there:,}."
    if replace:
        summary += f" Withdrew {imported.withdrawn:,} of the earlier file's."
    notes = [*imported.notes, *absence_notes(study, study.journal.standing())]
    if imported.unfamiliar and study.assay.events:
        notes.append(
            f"Kept {', '.join(imported.unfamiliar)} too. {naming_remedy(study, imported.unfamiliar)}"
        )
    elif imported.unfamiliar and study.assay.vocabulary:
        known = ", ".join(study.assay.vocabulary)
        notes.append(
            f"Kept {', '.join(imported.unfamiliar)} too, although this assay's own labels are {known}. To count "
            "one as ours, import the file again with --rename OLD=NEW --replace."
        )
    return Outcome(summary, notes)


def export_labels(folder: PathLike, output: PathLike | None = None, *, layout: str = "plain") -> Outcome:
    """Make one table of a study's labels, in the order in which they were given.

    Names and times are today's. Labels whose footage is not in the study are as they were given, with
    `(absent footage)` after the recording's name if that name now stands for other footage.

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
    path = output_path(output, ".csv", [*inputs, outlines_path(study)])
    standing, names = study.journal.standing(), {r.id for r in study.recordings}
    table = _LAYOUTS[layout]([span for x in standing for span in x.spans or [waiting_label(x, names)]])
    return Outcome(
        f"{'Wrote' if path else 'Found'} {plural(len(table), 'label')}.",
        absence_notes(study, standing),
        tables={"labels": table},
        where=written(path, table),
    )


def attach_labels(
    folder: PathLike, recording: str, *, to: str | None = None, keep_times: bool = False
) -> Outcome:
    """Say that a recording's new file shows the same as the one on which its labels were given.

    Labels are tied to the content of a file, so they wait for this after it is encoded or exported again.

    Parameters
    ----------
    folder : str or Path
        The study.
    recording : str
        The name under which the labels were given.
    to : str, optional
        Today's name of the recording, if it has changed too.
    keep_times : bool
        Put all of its labels on today's clock at the times that were given, wherever they were moved since.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> et.attach_labels("STUDY", "026").headline
    'Attached 0 labels to 026.'
    """
    study = StudyFolder.open(Path(folder))
    count = attach(study, recording, to or recording, keep_times=keep_times)
    return Outcome(
        f"Attached {plural(count, 'label')} to {to or recording}.",
        absence_notes(study, study.journal.standing()),
    )


def withdraw_labels(folder: PathLike, file: PathLike) -> Outcome:
    """Withdraw the labels that a table lists, whichever file they came from. The journal keeps them.

    Parameters
    ----------
    folder : str or Path
        The study.
    file : str or Path
        Some rows of an export of the study's labels.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> _ = et.import_labels("STUDY", "scores.csv")
    >>> et.withdraw_labels("STUDY", "scores.csv")
    Withdrew 1 label.
    """
    count = withdraw_listed(StudyFolder.open(Path(folder)), Path(file))
    return Outcome(f"Withdrew {plural(count, 'label')}.")
