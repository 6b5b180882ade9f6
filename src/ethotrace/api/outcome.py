"""What a piece of work gives back."""

import base64
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import pandas as pd

from ethotrace.errors import InputError
from ethotrace.io.tables import write_table

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Outcome:
    """What the function of a command did. The function itself prints nothing.

    Parameters
    ----------
    headline : str
        What was done, in a sentence.
    notes : sequence of str
        What to know before trusting it.
    problems : sequence of str
        Work that could not be done, such as a recording that could not be read. The rest was done, so look here.
    tables : mapping of str to DataFrame
        By the name of their file, without `.csv`.
    where : str
        A sentence on where the files are, if any were written.
    outdated : sequence of str
        From `check`, a sentence for each result that no longer holds. These are also the first of its `notes`.
    media : bytes
        The PNG or MP4 that `sheet` or `overlay` made, if it was given no file to write.

    Examples
    --------
    >>> outcome = et.convert("rat.csv")
    >>> list(outcome.tables), outcome.problems
    (['track'], ())
    """

    headline: str
    notes: Sequence[str] = ()
    problems: Sequence[str] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    where: str = ""
    outdated: Sequence[str] = ()
    media: bytes = b""

    @property
    def summary(self) -> str:
        """What was done, and where it is."""
        return f"{self.headline} {self.where}".strip()

    def __repr__(self) -> str:
        lines = [self.summary, *(f"Problem: {x}" for x in self.problems), *(f"Note: {x}" for x in self.notes)]
        return "\n".join(lines + [f"Tables: {', '.join(self.tables)}"] * bool(self.tables))

    def _repr_html_(self) -> str:
        content = base64.b64encode(self.media).decode()
        picture = f'<img src="data:image/png;base64,{content}">'
        film = f'<video controls src="data:video/mp4;base64,{content}"></video>'
        media = "" if not self.media else picture if self.media.startswith(b"\x89PNG") else film
        return "".join(f"<p>{escape(line)}</p>" for line in repr(self).splitlines()) + media


def output_path(output: PathLike | None, suffix: str, inputs: Iterable[Path]) -> Path | None:
    """Check, before any long work, that a file can be written and would not destroy an input."""
    if output is None:
        return None
    path = Path(output)
    if path.suffix.lower() != suffix or path.is_dir():
        raise InputError(f"{path}: the output is a {suffix} file. Give it a name that ends in {suffix}.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is an input, and would be overwritten. Give the output another name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def written(path: Path | None, table: pd.DataFrame, what: str = "table") -> str:
    """Write the table if there is a path for it, and say where it is."""
    if path is None:
        return ""
    write_table(path, table)
    return f"The {what} is {path}"
