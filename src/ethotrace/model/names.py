"""Names as people type them."""

import re
from collections.abc import Sequence


def simplify(name: str) -> str:
    """A name without its letter case, spaces and punctuation: `Start (s)` becomes `start_s`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def listed(names: Sequence[str], most: int) -> str:
    """The first names, for a message, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
