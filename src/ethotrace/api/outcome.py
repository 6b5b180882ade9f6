"""What a piece of work gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from ethotrace.errors import InputError

PathLike = str | Path


@dataclass(frozen=True)
class Outcome:
    summary: str  # what was done, and where it is
    notes: Sequence[str] = ()  # what to know before trusting it
    problems: Sequence[str] = ()  # work that could not be done; the rest was
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)


def output_path(output: PathLike, suffix: str, inputs: Iterable[Path]) -> Path:
    """Check, before any long work, that a file can be written and would not destroy an input."""
    path = Path(output)
    if path.suffix.lower() != suffix or path.is_dir():
        raise InputError(f"{path}: the output is a {suffix} file. Give it a name that ends in {suffix}.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input, and would be overwritten. Give the output another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
