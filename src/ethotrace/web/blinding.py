"""What a rater is shown of a recording. Its name, its files and its animal can each give away the group."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ethotrace.model import Recording

_SAFE_ALONE = re.compile(r"[a-z]{1,3}|\d+|.")  # too like a word or a number to be replaced wherever it stands


def key_of(name: str) -> str:
    """What the page calls a recording or an animal."""
    return hashlib.sha256(name.encode()).hexdigest()[:10]


def _code(recording: Recording) -> str:
    return key_of(recording.individual)[:4].upper()


def shown_as(recordings: Sequence[Recording], *, blind: bool) -> dict[str, dict[str, str]]:
    """By the name of each recording: its `key`, its `animal`, a `title` that no other has, and any further `detail`."""
    found = {}
    for r in sorted(recordings, key=lambda r: key_of(r.id)):
        animal = f"Animal {_code(r)}" if blind else r.individual
        when = [f"{name} {cell}" for name in ("day", "trial") if (cell := r.factor(name))]
        detail = "" if blind else " · ".join(filter(None, [r.group, r.id]))
        found[r.id] = {
            "key": key_of(r.id),
            "animal": animal,
            "title": ", ".join([animal, *when]),
            "detail": detail,
        }
    alike, numbered = Counter(x["title"] for x in found.values()), Counter[str]()
    for name, shown in found.items():
        if alike[title := shown["title"]] > 1:
            numbered[title] += 1
            shown["title"] += f", recording {numbered[title]}" if blind else f", {name}"
    return dict(sorted(((r.id, found[r.id]) for r in recordings), key=lambda x: x[1]["animal"]))


def masked(message: str, recordings: Sequence[Recording]) -> str:
    """A message with codes for the recordings and animals that it names, and without their files and groups."""
    names: dict[str, str] = {}
    for r in recordings:
        names |= {r.group: "(a group)", r.animal: _code(r), r.id: f"(animal {_code(r)})"}
        for file in (*r.files, *filter(None, [r.background])):
            names |= dict.fromkeys([str(file), file.name], f"the file of animal {_code(r)}")
            names |= dict.fromkeys(_own_folder(file), "(a folder)")
    present = sorted((x for x in names if x and x in message), key=len, reverse=True)
    patterns = [
        r"(?:(?<=[Rr]ecording )|(?<=[Aa]nimal )|(?<=group ))" * bool(_SAFE_ALONE.fullmatch(x)) + re.escape(x)
        for x in present
    ]
    return (
        re.sub(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)", lambda x: names[x[0]], message)
        if present
        else message
    )


def _own_folder(file: Path) -> list[str]:
    return [str(file.parent)] * (len(file.parent.parts) > 1)
