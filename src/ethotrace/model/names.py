"""Names as people type them."""

import difflib
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache


@lru_cache(4096)
def simplify(name: str) -> str:
    """A name without its letter case, spaces and punctuation: `Start (s)` becomes `start_s`."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def natural_order(name: str, *, decimals: bool = False) -> list[object]:
    """A key under which `day 2` comes before `day 10`. It holds text and numbers in turn, with text first.

    With `decimals`, a point joins two runs of digits into one number, as in a dose but not in a file's name.
    """
    parts = re.split(r"(\d+(?:\.\d+)?)" if decimals else r"(\d+)", name.casefold())
    return [(float(part) if decimals else int(part)) if n % 2 else part for n, part in enumerate(parts)]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int) -> str:
    """The first names, for a message, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def suggest(word: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(word, list(known), 1, 0.55)
    return f" Did you mean `{nearest[0]}`?" if nearest else ""


def words(name: str) -> str:
    return name.replace("_", " ")
