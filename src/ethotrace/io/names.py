"""File names made from what users typed."""

import hashlib
import re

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
