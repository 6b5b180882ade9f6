"""Filling in each trial's phase, where folders, file names, other columns or the goals show it."""

import re
from collections.abc import Callable, Mapping, Sequence

from ethotrace.model import Recording
from ethotrace.model.names import simplify
from ethotrace.study.starting.draft import Draft, Entry
from ethotrace.study.starting.naming import folders_of, words_of

_WORDS = {
    "habituation": "habituation|pretraining",
    "cued": "cued|visible",
    "reversal": "reversal",
    "acquisition": "acquisition|hidden",
}
_KINDS_OF_TRIAL = {"stage", "session", "type", "task", "protocol"}


def mark_phases(draft: Draft, derive: Callable[[Sequence[Recording]], Mapping[str, str]]) -> None:
    """`derive` is the assay's way of finding the phases that are not stated."""
    entries = draft.entries
    named = [
        _named(x, folders)
        for x, folders in zip(entries, folders_of([x.source for x in entries]), strict=True)
    ]
    only = next(iter(draft.arenas.values())) if len(draft.arenas) == 1 else None
    recordings = [
        Recording(
            str(number),
            (),
            x.cells | {"phase": x.cell("phase") or name * (len(set(named)) > 1)},
            draft.arenas.get(x.cell("arena"), only),
        )
        for number, (x, name) in enumerate(zip(entries, named, strict=True))
    ]
    derived = derive(recordings) if draft.arenas else {}
    found = [derived.get(r.id, r.design["phase"]) for r in recordings]
    if new := [(x, phase) for x, phase in zip(entries, found, strict=True) if phase and not x.cell("phase")]:
        for entry, phase in new:
            entry.set_cell("phase", phase)
        names = ", ".join(dict.fromkeys(phase for _, phase in new))
        draft.notes.append(f"The trials fall into phases: {names}. Check `phase` in recordings.csv.")


def _named(entry: Entry, folders: Sequence[str]) -> str:
    kinds = [cell for name, cell in entry.cells.items() if _KINDS_OF_TRIAL & {*simplify(name).split("_")}]
    text = "_".join(map(words_of, (*folders, entry.source.name, *kinds)))
    phase = next(
        (name for name, words in _WORDS.items() if re.search(rf"(?<![a-z])({words})(?![a-z])", text)), ""
    )
    if entry.is_probe:
        return "reversal_probe" if phase == "reversal" else ""
    return phase
