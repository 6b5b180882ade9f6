"""Names as people type them."""

import re


def simplify(name: str) -> str:
    """A name without its letter case, spaces and punctuation: `Start (s)` becomes `start_s`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
