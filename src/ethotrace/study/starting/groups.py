"""Proposing groups from the folders into which a lab has sorted its files."""

import re
from collections import Counter

from ethotrace.model.names import listed
from ethotrace.study.starting.draft import Draft
from ethotrace.study.starting.naming import ANIMAL_WORDS, folders_of, words_of

_MOST_GROUPS = 8  # more folders than this are animals or sessions
# Folders with these words, or with a date or a bare number, sort files by something else.
_NO_GROUP = re.compile(
    rf"(?<![a-z])({ANIMAL_WORDS}|day|week|trial|session|cohort|batch|cage|run|exp|experiment|probe|training|test|"
    r"acquisition|reversal|cued|habituation|data|raw|export|video|track|old|new|backup|copy)s?(?![a-z])"
    r"|^[a-z]?[\d_]+$|\d{4}"
)


def groups_from_folders(draft: Draft) -> None:
    """Take the first folders that tell the files apart as groups, if nothing else gives any and they can be."""
    entries = draft.entries
    names = [next(iter(folders), "") for folders in folders_of([entry.source for entry in entries])]
    sizes = Counter(names)
    if any(x.cell("group") for x in entries) or "" in sizes or len(sizes) > _MOST_GROUPS:
        return
    if min(sizes.values()) < 2 or any(_NO_GROUP.search(words_of(name)) for name in sizes):
        return
    members = {(name, x.cell("animal")) for name, x in zip(names, entries, strict=True) if x.cell("animal")}
    shared = len({animal for _, animal in members}) < len(members)
    if shared or 1 in Counter(name for name, _ in members).values():
        return
    for name, entry in zip(names, entries, strict=True):
        entry.set_cell("group", name)
    draft.notes.append(
        f"The folders {listed(list(sizes), _MOST_GROUPS)} were taken as the groups. Check them."
    )
