"""From what users typed to the names of files."""

import glob
import hashlib
import re
from pathlib import Path

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.IGNORECASE)  # on Windows


def file_stems(names: list[str]) -> dict[str, str]:
    """For each name, one that is safe on every system and unlike the others even where letter case is ignored."""
    folded = [name.casefold() for name in names]
    stems = {}
    for name in names:
        safe = re.sub(r"[^\w-]+", "_", name)[:60]
        plain = safe == name and folded.count(name.casefold()) == 1 and not _RESERVED.fullmatch(name)
        stems[name] = name if plain else f"{safe}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    return stems


def find_parts(folder: Path, written: str) -> tuple[Path, ...]:
    """The file that is named or else those that match the pattern, with part2 before part10."""
    name = written.replace("\\", "/")
    if (folder / name).exists():
        return (folder / name,)
    matches = glob.glob(name, root_dir=folder)  # noqa: PTH207 - Path.glob takes no absolute pattern
    return tuple(folder / match for match in sorted(matches, key=natural_order)) or (folder / name,)


def natural_order(name: str) -> list[object]:
    """A key that sorts the digits in a name by their value."""
    parts = re.split(r"(\d+)", re.sub(r"\.\w+$", "", name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
