"""Which files each recording had at the last run, as far as its results show.

Their record lists the inputs in the order of the recordings, and `measures.csv` lists the recordings.
"""

import csv
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, combinations, groupby
from pathlib import Path
from typing import Any

from ethotrace.io.atomic import sha256_of
from ethotrace.io.tables import read_table
from ethotrace.model import Recording
from ethotrace.model.names import simplify
from ethotrace.study.clicks import CLICKS
from ethotrace.study.clocks import Clocks
from ethotrace.study.journal_file import JOURNAL
from ethotrace.study.results import REPORT

TIMING = ("gaps_s", "fps")  # the columns that change a clock and no file
_PICTURES = (".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff")  # among the inputs, these are backgrounds


@dataclass(frozen=True)
class LastRun:
    folder: Path
    clocks: Clocks

    @cached_property
    def record(self) -> dict[str, Any]:
        return REPORT.read_record(self.folder / "results")

    @property
    def _hashes(self) -> Mapping[str, str]:
        return self.record.get("sha256", {})

    @cached_property
    def inputs(self) -> dict[Path, str]:
        """The videos and exports in order, with their hashes."""
        backgrounds = {r.background for r in self.clocks.recordings.values()}
        own = ("study.toml", "recordings.csv", JOURNAL, CLICKS)
        return {
            self.folder / name: sha256
            for name, sha256 in self._hashes.items()
            if name not in own and not name.lower().endswith((".npz", *_PICTURES))
            if self.folder / name not in backgrounds
        }

    def lines_seen(self, journal: bytes) -> int:
        """How many of the journal's lines there were at the run."""
        for number, start in enumerate(accumulate(journal.splitlines(keepends=True)), 1):
            if hashlib.sha256(start).hexdigest() == self._hashes.get(JOURNAL):
                return number
        return 0

    @cached_property
    def filled_since(self) -> set[tuple[int, str]] | None:
        """The rows and columns of timing that were filled in since. None if recordings.csv changed otherwise."""
        then = self._hashes.get("recordings.csv")
        versions = _without_timing((self.folder / "recordings.csv").read_bytes())
        return next((cells for cells, text in versions if hashlib.sha256(text).hexdigest() == then), None)

    @cached_property
    def files(self) -> dict[str, list[Path]]:
        """Of each recording that was run, if they can be told."""
        today, paths = self.clocks.recordings, list(self.inputs)
        if not paths:
            return {}
        if self.filled_since is not None:
            owners = _owners(
                {x: [name for name, r in today.items() if x in r.files] for x in paths}, self.inputs
            )
            return {name: own for name in today if (own := [x for x in paths if name in owners[x]])}
        names = self._names()
        held = {name: {file.sha256 for file in x.files} for name in today if (x := self.clocks.named(name))}
        holders = {
            x: [name for name, r in today.items() if self.inputs[x] in held.get(name, ())]
            or [name for name, r in today.items() if x in r.files]
            for x in paths
        }
        owners = _owners(holders, self.inputs)
        for groups in ([[x] for x in paths], [list(run) for _, run in groupby(paths, owners.get)]):
            if len(groups) == len(names):
                return dict(zip(names, groups, strict=True))
        return {name: [x for x in paths if name in owners[x]] for name in names if name in today}

    def _names(self) -> list[str]:
        path = self.folder / "results" / "measures.csv"
        if not path.is_file() or sha256_of(path) != self.record.get("tables", {}).get(path.name):
            return []
        table = read_table(path, ("recording",))
        rows = zip(table.text("recording"), table.text("exclude"), strict=True)
        return [name for name, cell in rows if not Recording(name, (), {"exclude": cell}).exclusion]


def _owners(holders: Mapping[Path, Sequence[str]], inputs: Mapping[Path, str]) -> dict[Path, Sequence[str]]:
    """A file that no recording has any longer is taken for a part of the neighbour whose name is most like it."""
    paths, found = list(inputs), dict(holders)
    for number, path in enumerate(paths):
        near = [x for x in paths[max(number - 1, 0) : number + 2] if x != path and found[x]]
        if not found[path] and near:
            found[path] = found[max(near, key=lambda x: SequenceMatcher(None, str(x), str(path)).ratio())]
    return found


def _without_timing(content: bytes) -> Iterator[tuple[set[tuple[int, str]], bytes]]:
    """The table as it is, and as it may have been before cells of timing were filled in; each with those cells."""
    yield set(), content
    lines = content.decode("latin-1").splitlines()
    mark, end = max(",;\t", key=lines[0].count), "\r\n" if b"\r\n" in content else "\n"
    rows = list(csv.reader(lines, delimiter=mark, quoting=csv.QUOTE_NONE))
    columns = {number: simplify(name) for number, name in enumerate(rows[0]) if simplify(name) in TIMING}
    filled = [(y, x) for y, row in enumerate(rows) for x in columns if y and x < len(row) and row[x]]
    chosen = [own for count in (1, 2) for own in combinations(columns, count)]
    tries: list[tuple[list[tuple[int, int]], tuple[int, ...]]] = [([cell], ()) for cell in filled]
    tries += [([x for x in filled if x[1] in own], dropped) for own in chosen for dropped in ((), own)]
    for emptied, dropped in tries:
        text = end.join(
            mark.join("" if (y, x) in emptied else cell for x, cell in enumerate(row) if x not in dropped)
            for y, row in enumerate(rows)
        )
        for last in (end, ""):
            yield {(y - 1, columns[x]) for y, x in emptied}, (text + last).encode("latin-1")
