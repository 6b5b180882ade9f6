"""The labels that stand, each where it lies today and with its rater."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from ethotrace.model import SCORED, Span, Spans
from ethotrace.scoring.raters import ARBITER
from ethotrace.study.journal_file import Entry, Source
from ethotrace.study.placing import Placer

SAME_WATCH = 0.5  # of the shorter of two files' scored time; spans that only meet at their ends share less


@dataclass(frozen=True)
class Standing:
    entry: Entry
    spans: tuple[Span, ...]  # none if its footage is not in the study
    absent: tuple[str, ...]  # the files that it was given on and that no recording has


def standing_of(entries: Sequence[Entry], placer: Placer) -> list[Standing]:
    placed = [placer.place(entry.label, entry.clock) for entry in entries]
    unnamed = defaultdict[str, dict[Source, list[Span]]](dict)
    for entry, own in zip(entries, placed, strict=True):
        if entry.source.path and not entry.label.rater:
            for span in own.spans:
                unnamed[span.recording].setdefault(entry.source, []).append(span)
    raters = {
        (recording, source): rater
        for recording, files in unnamed.items()
        for source, rater in _raters_of(files).items()
    }

    def named(span: Span, source: Source) -> Span:
        rater = not span.rater and raters.get((span.recording, source))
        return replace(span, rater=rater) if rater else span

    return [
        Standing(entry, tuple(named(span, entry.source) for span in own.spans), own.absent)
        for entry, own in zip(entries, placed, strict=True)
    ]


def _raters_of(files: Mapping[Source, Sequence[Span]]) -> dict[Source, str]:
    """Names for the files about one recording that name no rater, if they show that there were several.

    Any other file is by the rater whose folder it is in or, if it came later, corrects them all.
    """
    rivals = [(a, b) for a, b in permutations(files, 2) if are_two_raters(a, files[a], b, files[b])]
    if not rivals:
        return {}
    folders = {source: posixpath.dirname(source.path) for source in files}
    shared = {a for a, b in rivals if folders[a] == folders[b]}
    paths = {
        a: posixpath.splitext(a.path)[0] if a in shared or not folders[a] else folders[a] for a, _ in rivals
    }
    if len(set(paths.values())) == 1:  # scores.csv and scores.xlsx
        paths = {source: source.path for source in paths}
    common = len(posixpath.commonprefix([path.split("/")[:-1] for path in paths.values()]))
    names = {source: "/".join(path.split("/")[common:]) for source, path in paths.items()}
    by_folder = {path: names[source] for source, path in paths.items()}
    first = min(map(list(files).index, names))
    return {
        source: names.get(source) or by_folder.get(folders[source]) or (ARBITER if number > first else "")
        for number, source in enumerate(files)
    }


def are_two_raters(first: Source, ours: Sequence[Span], second: Source, theirs: Sequence[Span]) -> bool:
    """Whether two files about one recording have one name in two folders, or both scored the same time."""
    if first.name == second.name and not (first.bare or second.bare):
        return True
    if not all(any(x.label == SCORED for x in own) for own in (ours, theirs)):
        return False
    a, b = (Spans(x for x in own if x.label == SCORED).intervals() for own in (ours, theirs))
    return (a & b).total_s > SAME_WATCH * min(a.total_s, b.total_s)
