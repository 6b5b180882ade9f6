"""Finding the recordings that a row of a lab's sheet is about."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import PurePosixPath

from ethotrace.io.names import find_parts
from ethotrace.study.starting.draft import Entry
from ethotrace.study.starting.naming import ANIMAL_WORDS, folders_of

_OCCASION = ("day", "trial", "file_trial")


def plain(name: str) -> str:
    """A name without what a spreadsheet or a typist changes: `Rat 026` and `26` are the same."""
    name = re.sub(rf"^({ANIMAL_WORDS})[ _#-]*(?=\d)", "", _folded(name))
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", name)


class Finder:
    """Looks up entries, which it gives by their places in the list."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._folders = folders_of([entry.source for entry in entries])
        self._by_name: dict[str, set[int]] = defaultdict(set)
        self._by_stem: dict[str, set[int]] = defaultdict(set)
        for number, entry in enumerate(entries):
            for part in (entry.source, *find_parts(entry.source.parent, entry.source.name)):
                self._by_name[_folded(part.name)].add(number)
                # DeepLabCut adds its network's name to that of the video.
                for stem in (part.stem, part.stem.partition("DLC")[0], entry.name):
                    self._by_stem[plain(stem)].add(number)

    def by_file(self, written: str, cells: Mapping[str, str]) -> list[int]:
        """Those with this name or stem, narrowed down by the row's folders and then by its design."""
        path = PurePosixPath(_folded(written).replace("\\", "/"))
        stem = re.sub(r"\.[a-z]\w{1,3}$", "", path.name)
        found = (
            self._by_name.get(path.name)
            or self._by_stem.get(plain(path.name))
            or self._by_stem.get(plain(stem))
        )
        shared = {number: self._shared_folders(number, path) for number in sorted(found or ())}
        best = [number for number, count in shared.items() if count == max(shared.values())]
        return best if len(best) < 2 else [n for n in best if self._agrees(n, cells, ("animal", *_OCCASION))]

    def by_animal(self, cells: Mapping[str, str]) -> list[int]:
        """Those of the row's animal, and of its day and trial if it has them."""
        animal = cells.get("animal", "")
        own = [number for number in range(len(self._entries)) if animal and self._is_of(number, animal)]
        return [number for number in own if self._agrees(number, cells, _OCCASION)]

    def _shared_folders(self, number: int, path: PurePosixPath) -> int:
        pairs = zip(
            reversed(self._entries[number].source.parent.parts), reversed(path.parent.parts), strict=False
        )
        return len(list(takewhile(lambda pair: _folded(pair[0]) == pair[1], pairs)))

    def _agrees(self, number: int, cells: Mapping[str, str], columns: Sequence[str]) -> bool:
        pairs = [(self._entries[number].cell(column), cells.get(column, "")) for column in columns]
        return all(plain(ours) == plain(theirs) for ours, theirs in pairs if ours and theirs)

    def _is_of(self, number: int, animal: str) -> bool:
        entry = self._entries[number]
        if known := entry.cell("animal"):
            return plain(known) == plain(animal)
        # A bare number counts only at the start of a name, since later it may be a trial.
        start = "^0*" if _folded(animal).isdecimal() else r"(?<![^\W_])"
        wanted = plain(animal) if _folded(animal).isdecimal() else _folded(animal)
        word = re.compile(rf"{start}{re.escape(wanted)}(?![^\W_])")
        return any(word.search(_folded(name)) for name in (*self._folders[number], entry.source.stem))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
