"""Reading the design out of file names."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.model.names import simplify

ANIMAL_WORDS = "animal|rat|mouse|shrew|subject"
# Without a pattern, only whole words are believed: `t3` could be anything.
_WORDS = {"animal": ANIMAL_WORDS, "day": "day", "trial": "trial", "part": "part"}


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """`{group}/{animal}_d{day}` matches the end of a path without its ending. `*` is anything in one name."""
    pieces = re.split(r"\{(\w+)\}", pattern.replace("\\", "/"))
    names = pieces[1::2]
    if not names or len(set(names)) < len(names) or not all(map(str.isidentifier, names)):
        raise InputError(
            f"The pattern {pattern!r} must name each column once, as in {{group}}_{{animal}}_d{{day}}_t{{trial}}."
        )
    parts = [
        f"(?P<{piece}>[0-9]+)" if piece in ("day", "trial", "part") and index % 2
        else f"(?P<{piece}>[^/]+?)" if index % 2
        else re.escape(piece).replace(r"\*", "[^/]*")
        for index, piece in enumerate(pieces)
    ]  # fmt: skip
    return re.compile("(?:^|/)" + "".join(parts) + r"(?:\.\w+)*$", re.IGNORECASE)


def read_name(path: Path, pattern: re.Pattern[str] | None) -> tuple[dict[str, str], Path] | None:
    """The columns in a file's name, and its path with `*` for any part number. None if the pattern does not fit."""
    text = path.absolute().as_posix()
    if pattern:
        if (match := pattern.search(text)) is None:
            return None
        spans = {name: match.span(name) for name in match.groupdict()}
    else:
        start = len(text) - len(path.name)
        found = {
            name: re.compile(rf"(?<![a-z])(?:{words})[ _-]*([0-9]+)", re.I).search(text, start)
            for name, words in _WORDS.items()
        }
        spans = {name: match.span(1) for name, match in found.items() if match}
    cells = {name: text[slice(*span)] for name, span in spans.items() if name != "part"}
    cells |= {name: str(int(cells[name])) for name in ("day", "trial") if name in cells}
    if "part" not in spans:
        return cells, path.absolute()
    first, last = spans["part"]
    return cells, Path(f"{text[:first]}*{text[last:]}")


def words_of(name: str) -> str:
    """A name in lower case with `_` between its words, which capitals may have set apart."""
    return simplify(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name))


def folders_of(paths: Sequence[Path]) -> list[tuple[str, ...]]:
    """For each path, its folders below those that all share."""
    folders = [path.absolute().parent.parts for path in paths]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))
    return [own[shared:] for own in folders]


def read_folders(folders: Sequence[str]) -> dict[str, str]:
    """The columns that folders such as `day3` and `rat12` give."""
    return {
        name: match[1] if name == "animal" else str(int(match[1]))
        for folder in folders
        for name, words in _WORDS.items()
        if name != "part" and (match := re.fullmatch(rf"(?:{words})[ _-]*([0-9]+)", folder, re.I))
    }
