"""What importing a file changes: which earlier import it continues, and which of its rows are new."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ethotrace.model import SCORED, Span, Spans
from ethotrace.scoring.matching import SAME_TIME, matched
from ethotrace.study.clocks import Clock
from ethotrace.study.journal_file import Entry, Source
from ethotrace.study.placing import Placer
from ethotrace.study.standing import Standing, are_two_raters

KEPT_SHARE = 0.5  # of an earlier import's rows, that a file must still have to be known by its content
Times = set[tuple[str, float, float]]


@dataclass(frozen=True)
class Offer:
    """A file's labels, to be imported."""

    source: Source
    labels: Sequence[Span]
    replace: bool = False
    rater: str = ""  # given for the whole file
    namesakes: Callable[[], Iterable[Sequence[Span]]] = (
        tuple  # the files of its name in the folders beside its own
    )


def source_of(path: Path, study: Path) -> Source:
    path, study = path.resolve(), study.resolve()
    if path.is_relative_to(study):
        return Source(path.relative_to(study).as_posix())
    relative = Path(os.path.relpath(path, study)) if path.drive == study.drive else path
    return Source(relative.as_posix(), path.as_posix())


def plan_import(
    offer: Offer, standing: Sequence[Standing], placer: Placer, study: Path
) -> tuple[list[Entry], list[Entry], list[Entry]]:
    """The entries to add, those to withdraw, and those whose file has moved.

    A file that was imported before, even if it has since grown or been renamed, adds only its new rows. Two separate
    scorings that agree on a span both count. With `replace`, labels that this file had and now lacks are withdrawn.
    A file about one recording withdraws none of another's, since each recording's may be saved under one name.
    """
    own = _own(offer, standing, study)
    earlier = earlier_clocks(offer, standing, study)
    clocks = {name: earlier.get(name) or placer.clock(name) for name in {x.recording for x in offer.labels}}
    entries = [Entry(x, offer.source, clocks[x.recording]) for x in dict.fromkeys(offer.labels)]
    rows = [Standing(entry, placer.place(entry.label, entry.clock).spans, ()) for entry in entries]
    offered, known = _contents(rows), _contents(own) | _known_elsewhere(offer, rows, standing, own)
    about = {span.recording for row in rows for span in row.spans} | set(clocks)
    gone = [x for x in own if not _contents([x]) <= offered and not _shown([x]) <= offered]
    if len(clocks) == 1:
        gone = [x for x in gone if (x.spans[0] if x.spans else x.entry.label).recording in about]
    if offer.rater:
        gone = [x for x in gone if x.entry.label.rater in ("", offer.rater)]
    if not offer.replace:  # but rows that only gain their rater's name are not doubled
        unnamed = [x for x in gone if offer.rater and not x.entry.label.rater]
        gone = unnamed if _contents(unnamed, offer.rater) <= offered else []
    known |= _shown(own)
    new = [row.entry for row in rows if not _contents([row]) <= known]
    moved = [replace(x.entry, source=offer.source) for x in own if x.entry.source != offer.source]
    return new, [x.entry for x in gone], moved


def _contents(labels: Iterable[Standing], rater: str | None = None) -> set[Hashable]:
    """What labels say, with the rater that was given for them or else this one."""
    found = set[Hashable]()
    for x in labels:
        who = x.entry.label.rater if rater is None else rater
        found.update([replace(span, rater=who) for span in x.spans] or [(x.entry.label, x.entry.clock)])
    return found


def _shown(labels: Iterable[Standing]) -> set[Hashable]:
    """The same, as an export has them."""
    return {span for x in labels for span in x.spans or [(x.entry.label, x.entry.clock)]}


def _known_elsewhere(
    offer: Offer, rows: Sequence[Standing], standing: Sequence[Standing], own: Sequence[Standing]
) -> set[Hashable]:
    """What the study has from copies of the file, from its shorter versions, or altogether if it is an export."""
    offered, mine, by_source = _contents(rows), {x.entry.key for x in own}, defaultdict(list)
    if offered == _shown(standing):
        return offered
    for x in standing:
        if x.entry.key not in mine:
            by_source[x.entry.source].append(x)
    ours, parts, every = _unnamed(rows), set[Hashable](), _contents(own)
    for source, labels in by_source.items():
        contents, theirs = _contents(labels), _unnamed(labels)
        if contents == offered:
            return offered
        every |= _shown(labels)
        versions = source.name != offer.source.name and _one_continues_the_other(ours, theirs)
        if (
            source.path
            and not versions
            and any(
                are_two_raters(offer.source, ours[name], source, theirs[name])
                for name in ours.keys() & theirs
            )
        ):
            every -= contents - _contents(own)
            continue
        every |= contents
        if contents <= offered:
            parts |= contents
    return every if offered <= every else parts


def _one_continues_the_other(ours: Mapping[str, Spans], theirs: Mapping[str, Spans]) -> bool:
    """Whether one file has all of the other's rows, and more only outside the time that the other scored."""
    rows = ({replace(x, rater="") for own in file.values() for x in own} for file in (ours, theirs))
    shorter, longer = sorted(rows, key=len)
    scored = [x for x in shorter if x.label == SCORED]
    return shorter <= longer and not matched(list(longer - shorter), scored, SAME_TIME).any()


def _unnamed(labels: Iterable[Standing]) -> dict[str, Spans]:
    return Spans(span for x in labels if not x.entry.label.rater for span in x.spans).by_recording


def _own(offer: Offer, standing: Sequence[Standing], study: Path) -> list[Standing]:
    """The labels of this file's earlier imports: by its place or, if that has changed or is unknown, by content."""
    here, imports = offer.source, defaultdict(list)
    for x in standing:
        if (source := x.entry.source).name == here.name:
            imports[source, x.entry.line if source.bare else 0].append(x)
    found = [key for key in imports if _same_place(key[0], here)]
    unsure = [key for key in imports if key[0].bare or not (found or _exists(key[0], study))]
    if unsure:
        others = [_times(labels) for labels in offer.namesakes()]
        fits = {key: _fit(offer, imports[key], others) for key in unsure}
        found += [key for key, fit in fits.items() if fit and (key[0].bare or fit == max(fits.values()))]
    return [x for key in found for x in imports[key]]


def _same_place(source: Source, other: Source) -> bool:
    return not source.bare and (source.path == other.path or source.outside == other.outside != "")


def _exists(source: Source, study: Path) -> bool:
    return any(os.path.isfile(x) for x in (study / source.path, source.outside))  # noqa: PTH113 (Path's can raise)


def _fit(offer: Offer, earlier: Sequence[Standing], others: Sequence[Times]) -> float:
    """How surely an earlier import of this name was of this file; 0 if nothing shows that it was."""
    source, given = earlier[0].entry.source, [x.entry.label for x in earlier]
    theirs, ours = ({x.rater for x in labels} - {""} for labels in (given, offer.labels))
    if theirs and not theirs & ours:
        return 0
    times, rows = _times(given), _times(offer.labels)
    share = len(times & rows) / len(times)
    same_recordings = bool({x.recording for x in given} & {x.recording for x in offer.labels})
    folder, ours_now = (x.path.split("/")[-2:-1] for x in (source, offer.source))
    if same_recordings and (theirs or (folder and folder == ours_now)):
        return 1 + share
    if any(len(times & other) / len(times) > share for other in others):
        return 0
    return share if share >= KEPT_SHARE or (share and rows <= times) else 0


def _times(labels: Iterable[Span]) -> Times:
    """Two raters' `scored` spans are often equal, so they show whose a file is only if it has nothing else."""
    labels = list(labels)
    return {(x.recording, x.start_s, x.end_s) for x in [x for x in labels if x.label != SCORED] or labels}


def earlier_clocks(offer: Offer, standing: Sequence[Standing], study: Path) -> dict[str, Clock]:
    """For the recordings whose name or clock has changed since the file was written: the clock that it means."""
    own, rows = _own(offer, standing, study), Spans(offer.labels).by_recording
    return {name: clock for name in rows if (clock := _earlier_clock(rows[name], own, standing))}


def _earlier_clock(rows: Spans, own: Sequence[Standing], standing: Sequence[Standing]) -> Clock | None:
    """The clock of a file's rows about one recording, if they still have the times from before it changed."""
    times = _times(rows)
    for labels in (own, standing):
        by_clock = defaultdict(list)
        for x in labels:
            if x.entry.label.recording == rows[0].recording:
                by_clock[x.entry.clock].append(x)
        for clock, earlier in reversed(by_clock.items()):
            given = _times(x.entry.label for x in earlier)
            then, now = len(times & given), len(times & _times(span for x in earlier for span in x.spans))
            enough = then >= KEPT_SHARE * len(given) and labels is own
            if then > now and (then == len(times) or enough):
                return clock
    return None
