"""Marking the trials that a lab's files call probes."""

import re
from collections.abc import Mapping

from ethotrace.model.names import listed, plural, simplify
from ethotrace.model.occasions import ONLY_A_PROBE
from ethotrace.study.columns import calls_a_probe
from ethotrace.study.starting.draft import Draft
from ethotrace.study.starting.naming import folders_of, words_of

_WORD = re.compile(
    r"(?<![a-z])(?<!no_)(?<!non_)(?<!pre_)(?<!post_)(?<!before_)(?<!after_)probe(s|trials?|tests?)?(?![a-z])"
)
_GOAL = re.compile(r"(goal|platform)(_(position|location|quadrant))?")
_ABSENT = ("none", "removed", "absent", "no_platform")


def mark_probes(draft: Draft) -> None:
    """Fill in `probe` from file names, folders and other columns, wherever it is not stated."""
    named = [
        any(_WORD.search(words_of(x)) for x in (*folders, entry.source.name))
        for entry, folders in zip(draft.entries, folders_of([x.source for x in draft.entries]), strict=True)
    ]
    marked = []
    for entry, by_name in zip(draft.entries, named, strict=True):
        alone = ONLY_A_PROBE.fullmatch(words_of(entry.source.parent.name))
        if not entry.listed and not entry.cell("probe") and (by_name or alone or _stated(entry.cells)):
            entry.set_cell("probe", "yes")
            marked.append(entry.name)
    if marked:
        draft.notes.append(f"The files call {plural(len(marked), 'trial')} a probe: {listed(marked, 3)}.")


def _stated(cells: Mapping[str, str]) -> bool:
    return any(
        calls_a_probe(name, value) or (_GOAL.fullmatch(simplify(name)) and simplify(value) in _ABSENT)
        for name, value in cells.items()
    )
