"""Making a study."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ethotrace.api.outcome import Outcome, PathLike
from ethotrace.assays.registry import ASSAYS, assay_named
from ethotrace.errors import InputError
from ethotrace.io import boris_project
from ethotrace.io.atomic import replacing
from ethotrace.io.tracks import ReadOptions
from ethotrace.io.video import is_video
from ethotrace.jobs import Progress, Runner
from ethotrace.model.names import plural
from ethotrace.study.columns import headers_by_name
from ethotrace.study.editing import read_cells
from ethotrace.study.folder import StudyFolder
from ethotrace.study.labelling import import_labels
from ethotrace.study.settings import read_settings, validated
from ethotrace.study.starting import geometry, mazes, merging, roda, rtrack, writing
from ethotrace.study.starting.draft import Draft
from ethotrace.study.starting.files import from_files, gather
from ethotrace.study.starting.groups import groups_from_folders
from ethotrace.study.starting.lab_sheet import read_lab_sheets
from ethotrace.study.starting.naming import compile_pattern
from ethotrace.study.starting.phases import mark_phases
from ethotrace.study.starting.probes import mark_probes
from ethotrace.study.starting.settings_file import settings_text


def init(
    folder: PathLike,
    sources: PathLike | Sequence[PathLike],
    *,
    assay: str,
    pattern: str | None = None,
    width_cm: float | None = None,
    fps: float | None = None,
    point: str | None = None,
    individual: str | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Make a study from videos and exports, or from an Rtrack or RODA project; or add files to a study.

    Whatever it proposes, such as an arena or a time limit, is written into the study's files for you to check.

    Parameters
    ----------
    folder : str or Path
        The study.
    sources : str, Path or sequence of them
        Files, or folders that are searched with all that is in them. They stay where they are. A sheet of files or
        animals among them fills in the design.
    assay : str
        One of those that `ethotrace init --help` lists.
    pattern : str, optional
        What the file names hold, as in `{group}_{animal}_d{day}_t{trial}`.
    width_cm : float, optional
        The arena's real extent along x.
    fps, point, individual
        As for `read_track`.
    progress : callable, optional
        As for `run`.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> et.init("new", "FIELD/a.csv", assay=et.Study("FIELD").assay, width_cm=80).headline
    'Added 1 recording to new.'
    """
    root, settings_path = Path(folder), Path(folder) / "study.toml"
    if assay not in ASSAYS:
        raise InputError(f"There is no assay `{assay}`. Choose {' or '.join(ASSAYS)}.")
    if width_cm is not None and not 0 < width_cm < 1e5:
        raise InputError("The width must be above zero, in centimetres.")
    existing = read_settings(settings_path) if settings_path.exists() else None
    if existing and existing.assay != assay:
        raise InputError(f"{root} is already a study of {existing.assay}. Name another folder.")
    given = {
        key: x for key, x in {"fps": fps, "point": point, "individual": individual}.items() if x is not None
    }
    reading = validated(ReadOptions, (existing.tracks.model_dump() if existing else {}) | given)
    named = [Path(source) for source in ([sources] if isinstance(sources, str | os.PathLike) else sources)]
    chosen = assay_named(assay)
    pool, needs_arena = "goal" in chosen.arena_parts, chosen.needs_arena
    draft = _draft(root, named, pattern, reading, Runner(1, progress), only_videos=chosen.needs_outlines)
    if draft.sheets and (root / "recordings.csv").exists():
        writing.include_listed(root, draft)
    if not draft.entries:
        raise InputError(
            "\n".join([*draft.problems, f"No recording was found in {', '.join(map(str, named))}."])
        )
    merging.merge_sheets(draft, chosen.columns, existing.arenas if existing else ())
    if "probe" in chosen.columns:
        mark_probes(draft)
    if not existing:
        groups_from_folders(draft)
    if existing:
        geometry.place_among(draft, existing.arenas)
        for entry in draft.entries:
            entry.cells |= {key: str(value) for key, value in given.items()}
        draft.notes += [f"--width-cm was not used: change `width_cm` in {settings_path}."] if width_cm else []
    elif chosen.template and chosen.template.ordered:
        mazes.propose(draft, chosen.template, width_cm)
    elif needs_arena:
        geometry.propose(draft, width_cm, pool=pool)
    if chosen.phases and not existing:
        mark_phases(draft, chosen.phases)
    added = writing.add_entries(root, draft, chosen.design_columns)
    if not existing:
        with replacing(settings_path) as new:
            new.write_text(
                settings_text(draft, assay, chosen.hints, reading, pool=pool, needs_arena=needs_arena),
                encoding="utf-8",
            )
    if draft.labels:
        StudyFolder.open(root, faults=[]).journal.tie()
    draft.notes += [_import_project(root, path) for path in draft.scored]
    return Outcome(
        f"Added {plural(len(added), 'recording')} to {root}.",
        [*draft.notes, *_unknown(root, draft, pool=pool, arena=needs_arena and not existing)],
        draft.problems,
        where=f"Look over its two files, then: ethotrace check {root}",
    )


def _draft(
    root: Path,
    named: list[Path],
    pattern: str | None,
    reading: ReadOptions,
    runner: Runner,
    *,
    only_videos: bool,
) -> Draft:
    files, others = gather(named, root)
    scored = [path for path in (*files, *others) if path.suffix.lower() == boris_project.SUFFIX]
    files, others = ([path for path in paths if path not in scored] for paths in (files, others))
    designs = {}
    if only_videos:
        designs = {path: own for path in files if not is_video(path) and (own := read_lab_sheets(path))}
        others += [path for path in files if not is_video(path) and path not in designs]
        files = [path for path in files if is_video(path)]
    projects = [path for path in (*files, *others) if path.name == roda.TRAJECTORIES]
    sheets = [(path, table) for path in files if (table := rtrack.experiment_sheet(path))]
    if len(projects) + len(sheets) > 1:
        raise InputError(
            f"{', '.join(map(str, [*projects, *dict(sheets)]))} are each a project. Name one of them."
        )
    if projects and not only_videos:
        home = projects[0].parent
        return roda.from_roda(projects[0], home.parent if home.name == "settings" else home)
    if sheets:
        return replace(rtrack.from_rtrack(*sheets[0], reading), scored=scored)
    draft = from_files(files, compile_pattern(pattern) if pattern else None, reading, runner)
    draft.sheets += [sheet for own in designs.values() for sheet in own]
    if others:
        draft.notes.append(
            f"Passed over {plural(len(others), 'file')} of other kinds, such as {others[0].name}."
        )
    return replace(draft, scored=scored)


def _import_project(root: Path, path: Path) -> str:
    """Import a BORIS project if its observations are named after the recordings, and say what came of it."""
    try:
        imported = import_labels(StudyFolder.open(root), path, None, replace=False)
    except InputError as error:
        return f"{error}\nTo add the labels of {path.name} later: ethotrace labels import {root} {path}"
    return " ".join([f"Imported {plural(imported.added, 'label')} from {path}.", *imported.notes])


def _unknown(root: Path, draft: Draft, *, pool: bool, arena: bool) -> list[str]:
    said, cells = [], read_cells(root / "recordings.csv")
    for column in ("animal", "group"):
        if blank := len(cells) - sum(map(bool, cells.get(headers_by_name(cells).get(column), ()))):
            said.append(
                f"The `{column}` of {plural(blank, 'recording')} is not known. "
                "Comparisons wait for it: fill in recordings.csv, "
                "or run this again with --pattern or your own sheet."
            )
    arenas = list(draft.arenas.values())
    unknown = {
        "the arena's place and size": not arenas,
        "its real width, `width_cm`": not arenas or not all(x.width_cm for x in arenas),
        "the `goal`": pool and not any(x.goal for x in arenas),
        "the time limit, `trial_limit_s`": pool and draft.trial_limit_s is None,
    }
    if arena and any(unknown.values()):
        said.append(
            f"Add to study.toml what the files do not give: {'; '.join(x for x in unknown if unknown[x])}."
        )
    return said
