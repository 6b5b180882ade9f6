"""Slips in a study's design that would put animals into the wrong comparison, or leave labels unused."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from ethotrace.assays.settings import CompareSettings
from ethotrace.io.parts import part_doubts
from ethotrace.io.video import is_video
from ethotrace.jobs import Cache
from ethotrace.model import Recording, Span, Track
from ethotrace.study.duplicates import same_samples
from ethotrace.vision.hashing import readable_hashes

T = TypeVar("T")


def design_faults(
    recordings: Sequence[Recording], asked: CompareSettings, cache: Cache, tracks: Mapping[str, Track]
) -> list[str]:
    faults = []
    for column in dict.fromkeys(["group", *asked.columns, "phase", "animal"]):
        names = sorted({r.factor(column) for r in recordings})
        for alike in _sharing(names, lambda name: "".join(name.casefold().split())):
            faults.append(
                f"The `{column}` names {' and '.join(map(repr, alike))} differ "
                "only in case or spaces. Spell them alike."
            )
    hashes = readable_hashes(cache, (file for r in recordings for file in r.files))
    present = [r for r in recordings if all(file in hashes for file in r.files)]
    for same in _sharing(present, lambda r: _content(r, hashes)):
        faults.append(
            f"Recordings {' and '.join(r.id for r in same)} are the same data, in {same[0].files[0].name}. "
            "Correct the `file` of the doubled one, or remove it."
        )
    # Rows with the same bytes were judged above, where a window or an arena may set them apart.
    exports = {r.id: r for r in present if r.id in tracks and not is_video(r.files[0])}
    for pair in same_samples({name: tracks[name] for name in exports}):
        a, b = (exports[name] for name in pair)
        if (hashes[a.files[0]], a.read_options) != (hashes[b.files[0]], b.read_options):
            faults.append(
                f"Recordings {a.id} and {b.id} are the same data: {a.files[0].name} and {b.files[0].name} "
                "hold the same samples. Export the doubled one again, or remove it."
            )
    return [
        f"recordings.csv: {fault}" for fault in (*faults, *_in_two_groups(recordings, paired=asked.paired))
    ]


def design_doubts(recordings: Sequence[Recording]) -> list[str]:
    timed = [r for r in recordings if r.animal and r.factor("trial")]
    doubts = [
        f"Recordings {' and '.join(r.id for r in same)} have the same animal, day and trial."
        for same in _sharing(timed, lambda r: (r.animal, r.group, *_occasion(r)))
    ]
    for alike in _sharing(sorted({r.animal for r in recordings if r.animal.isdecimal()}), int):
        doubts.append(
            f"Animals {' and '.join(alike)} count as different. A spreadsheet may have dropped a leading zero."
        )
    return doubts + [f"{r.id}: {doubt}" for r in recordings for doubt in part_doubts(r.files, r.gaps_s)]


def label_doubts(labels: Sequence[Span], ends_s: Mapping[str, float]) -> list[str]:
    late = Counter(x.recording for x in labels if x.start_s > ends_s.get(x.recording, math.inf) + 2)
    return [
        f"{name} ends at {ends_s[name]:,.1f} s, so labels that start later are not used. It has {count} of those."
        for name, count in late.items()
    ]


def _content(recording: Recording, hashes: Mapping[Path, str]) -> Hashable:
    """Several cages may share a video, and several animals or trials an export."""
    return (
        tuple(hashes[file] for file in recording.files),
        recording.arena if is_video(recording.files[0]) else None,
        tuple(sorted(recording.read_options.items())),
        (recording.start_s or 0, recording.end_s),
    )


def _occasion(recording: Recording) -> tuple[str, ...]:
    return tuple(map(recording.factor, ("phase", "day", "trial")))


def _in_two_groups(recordings: Sequence[Recording], *, paired: bool) -> list[str]:
    """A paired animal is in one group at a time. Otherwise, names in several groups are slips, unless most are."""
    animals: dict[str, list[Recording]] = defaultdict(list)
    for recording in recordings:
        if recording.animal and recording.group:
            animals[recording.animal].append(recording)
    mixed = {animal: own for animal, own in animals.items() if len({r.group for r in own}) > 1}
    if paired:
        mixed = {
            animal: same
            for animal, own in mixed.items()
            for same in _sharing([r for r in own if r.factor("day") and r.factor("trial")], _occasion)
            if len({r.group for r in same}) > 1
        }
    elif len(mixed) > max(1, len(animals) / 2):
        return []
    return [
        f"Animal {animal} is in the groups {_with_examples(own)}. "
        "Correct the group or, if they are different animals, give each its own name."
        + " If it had each treatment, write `paired = true` under [compare]."
        * (not paired)
        for animal, own in mixed.items()
    ]


def _with_examples(recordings: Sequence[Recording]) -> str:
    return " and ".join(
        f"{group} ({name})" for group, name in sorted({r.group: r.id for r in recordings}.items())
    )


def _sharing(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    by_key = defaultdict(list)
    for item in items:
        by_key[key(item)].append(item)
    return [same for same in by_key.values() if len(same) > 1]
