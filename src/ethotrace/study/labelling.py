"""Bringing people's labels into a study."""

import dataclasses
import difflib
import glob
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.labels import read_labels
from ethotrace.model import SCORED, Span
from ethotrace.model.names import simplify, suggest
from ethotrace.model.spans import watched_for
from ethotrace.study.folder import StudyFolder
from ethotrace.study.importing import Offer, source_of


@dataclasses.dataclass(frozen=True)
class Imported:
    added: int
    already_there: int
    withdrawn: int
    unfamiliar: tuple[str, ...]  # labels that are not in the assay's own vocabulary
    notes: tuple[str, ...] = ()


def import_labels(
    study: StudyFolder,
    path: Path,
    recording: str | None,
    *,
    replace: bool,
    subject: str | None = None,
    rename: Mapping[str, str] | None = None,
    rater: str | None = None,
) -> Imported:
    """Add all of a file's labels or, if any row is at fault, none."""
    scoring = read_labels(path, recording, subject, rename)
    placed = scoring.placed
    if not placed:
        raise InputError(f"{path} has a header but no labels. Export it again.")
    if other := next(((place, x.rater) for place, x in placed if rater and x.rater not in ("", rater)), None):
        raise InputError(f"{other[0]} is by the rater {other[1]}, not {rater}. Leave out --rater.")
    labels = [dataclasses.replace(label, rater=rater or label.rater) for _, label in placed]
    names, vocabulary = {r.id for r in study.recordings}, study.assay.vocabulary
    behaviours = [simplify(name) for name in study.settings.behaviours.names]
    known = {
        *vocabulary,
        SCORED,
        *map(simplify, study.settings.labels),
        *behaviours,
        *map(watched_for, [*behaviours, *map(simplify, study.settings.labels)]),
    }
    offer = Offer(
        source_of(path, study.folder), labels, replace, rater or "", lambda: _namesakes(path, recording)
    )
    if (
        unlisted := {label.recording for label in labels} - names
    ):  # the file may be from before they were renamed
        names |= study.journal.earlier_names(offer, unlisted)
    unfamiliar = {answer: place for place, label in placed for answer in label.answers if answer not in known}
    strangers = {label.recording: place for place, label in reversed(placed) if label.recording not in names}
    faults = [
        f"{place}: recordings.csv has no recording {name!r}."
        + (suggest(name, names) or " Correct the name, or give the right one with --recording.")
        for name, place in list(strangers.items())[::-1][:10]
    ]
    faults += [
        f"{path}: BORIS played the files of {r.id} end to end, but its `gaps_s` puts time between them. Export "
        "the events, add the gaps to their times, and import that table."
        for r in study.recordings
        if r.id in scoring.joined and any(r.gaps_s)
    ]
    for answer, place in unfamiliar.items():
        for meant in difflib.get_close_matches(answer, vocabulary, 1, 0.8):
            if abs(len(meant) - len(answer)) <= 1:
                faults.append(
                    f"{place}: `{answer}` looks like a slip for `{meant}`. Correct it or "
                    f"use --rename {answer}={meant}."
                )
    if faults:
        raise InputError("\n".join([*faults, "Nothing was imported."]))
    new, gone = study.journal.add_offer(offer)
    if (
        replace
        and not gone
        and any(x.source.bare and x.source.name == path.name for x in study.journal.file.read()[0])
    ):
        scoring.notes.append(
            f"The study has labels from an earlier {path.name}, and nothing shows that it was this file, so they "
            "stand. If it was, give their rows of an export to `ethotrace labels withdraw`."
        )
    return Imported(
        len(new), len(placed) - len(new), len(gone), tuple(sorted(unfamiliar)), tuple(scoring.notes)
    )


def _namesakes(path: Path, recording: str | None) -> Iterator[list[Span]]:
    """The labels of the files of this name in the folders beside its own."""
    path = path.resolve()
    for other in path.parent.parent.glob(f"*/{glob.escape(path.name)}"):
        if other != path:
            with suppress(InputError, OSError):
                yield [label for _, label in read_labels(other, recording).placed]
