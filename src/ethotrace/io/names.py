"""From what users typed to the names of files."""

import glob
import hashlib
import re
import unicodedata
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from ethotrace.io.access import is_missing
from ethotrace.model.names import natural_order

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)  # on Windows


def file_stems(names: list[str]) -> dict[str, str]:
    """For each name, one that is safe on every system and unlike the others even where letter case is ignored."""
    folded = Counter(name.casefold() for name in names)
    stems = {}
    for name in names:
        safe = re.sub(r"[^\w-]+", "_", name)[:60]
        plain = safe == name and folded[name.casefold()] == 1 and not _RESERVED.fullmatch(name)
        stems[name] = name if plain else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return stems


def find_parts(folder: Path, written: str) -> tuple[Path, ...]:
    """The file that is named or else those that match the pattern, with part2 before part10."""
    name = written.replace("\\", "/")
    for spelling in (name, unicodedata.normalize("NFD", name)):
        if not is_missing(folder / spelling):
            return (folder / spelling,)
    try:
        # Brackets are first taken as such.
        matches = _matching(folder, name.replace("[", "[[]")) or _matching(folder, name)
    except PermissionError as error:
        return (Path(error.filename or folder / name),)  # opening it says why, and costs only this recording
    return tuple(sorted(matches, key=lambda path: file_order(str(path)))) or (folder / name,)


def _matching(folder: Path, pattern: str) -> list[Path]:
    """Like a glob, but an accented letter matches itself whether it is stored as one character or, by a Mac, as two."""
    found = [folder]
    for part in Path(pattern).parts:
        if part.isascii() and not glob.has_magic(part):
            found = [path / part for path in found]
        else:
            found = [
                child
                for path in found
                for child in (path.iterdir() if path.is_dir() else ())
                if fnmatch(_composed(child.name), _composed(part)) and child.name[0] != "."
            ]
    return [path for path in found if path.exists()]


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def file_order(name: str) -> list[object]:
    """The `natural_order` of a file's name, without its ending."""
    return natural_order(re.sub(r"\.\w+$", "", name))
