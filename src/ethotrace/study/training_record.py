"""Which labels trained a model, and whether they still stand."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ethotrace.errors import InputError
from ethotrace.model import SCORED, Span
from ethotrace.model.names import plural
from ethotrace.scoring.raters import in_force
from ethotrace.study.counting import Labels
from ethotrace.study.journal_file import KEY_DIGITS
from ethotrace.study.models import BEHAVIOURS, trained_on
from ethotrace.study.standing import Standing


class Mark(NamedTuple):
    """One label, as a model remembers it. A new name for its recording or rater, or a shifted clock, changes none."""

    key: str  # in the journal
    verdict: str  # a digest of its name, and of its times in its file
    footage: str


@dataclass(frozen=True)
class Origin:
    """What to tell the reader about a trained model."""

    methods: str = ""
    notes: tuple[str, ...] = ()


def record_of(labels: Labels, recordings: Collection[str], model: str) -> list[Mark]:
    """The labels that count for a model in these recordings."""
    if model == BEHAVIOURS:
        counted = set(labels.behaviours)
    else:
        counted = set(in_force(labels.counted) if labels.study.assay.events else labels.counted)
    return [
        _mark(label, spans[0])
        for label in labels.standing
        if (spans := [x for x in labels.spans_of([label]) if x in counted and x.recording in recordings])
    ]


def _mark(label: Standing, today: Span) -> Mark:
    given, files = label.entry.label, label.entry.clock.files if label.entry.clock else ()
    file = next((x for x in reversed(files) if x.start_s <= given.start_s), None)
    length_s = (given if given.label == SCORED else today).duration_s  # which a new frame rate changes
    times_s = [x - (file.start_s if file else 0) for x in (given.start_s, *given.events_s)]
    verdict = repr([today.label, *(f"{x:.2f}" for x in (length_s, *times_s))])
    footage = file.sha256[:KEY_DIGITS] if file else given.recording
    return Mark(label.entry.key, hashlib.sha256(verdict.encode()).hexdigest()[:KEY_DIGITS], footage)


def _differences(then: Sequence[Mark], now: Sequence[Mark]) -> tuple[int, int]:
    """How many labels were lost, and how many added. One that was withdrawn and given again is neither."""
    same = {(x.key, x.verdict) for x in then} & {(x.key, x.verdict) for x in now}
    old, new = (
        Counter((x.verdict, x.footage) for x in own if (x.key, x.verdict) not in same) for own in (then, now)
    )
    return (old - new).total(), (new - old).total()


def origin_of(labels: Labels, method: str) -> Origin:
    """Raises an InputError if the study's model of this method learned from labels that no longer count."""
    study, path = labels.study, labels.study.model_path(method)
    if not path.exists():
        return Origin()
    command = (
        "`ethotrace train`" if method in ("default", BEHAVIOURS) else f"`ethotrace train --method {method}`"
    )
    stored, name = trained_on(path), f"models/{path.name}"
    if stored is None:
        doubt = f"{name} does not record its labels, so it may be out of date. {command} makes one that does."
        return Origin(
            "The model's file does not record which labels trained it.",
            (doubt,) if study.journal.path.exists() else (),
        )
    then = [Mark(*fields) for fields in stored]
    included = {r.id for r in study.included}
    lost, added = _differences(then, record_of(labels, included, method))
    count = plural(len(then), "label")
    if lost and not study.journal.file.read()[1].intersection(mark.key for mark in then):
        unused = (
            f"{name} is from another study. {command} would replace it with a model of this study's labels."
        )
        return Origin(f"The model was trained on {count} of another study.", (unused,) if added else ())
    if lost:
        raise InputError(
            f"{path} is out of date: {lost:,} of the {count} that trained it were since withdrawn, changed or "
            f"overruled, or their footage was excluded, replaced or removed. Use {command}, or move the file away "
            "to go on without it."
        )
    more = f"The model has not learned from the {plural(added, 'label')} added since it was trained. Use {command}."
    return Origin(
        f"The model was given {len(then):,} of our own labels to learn from.", (more,) if added else ()
    )
