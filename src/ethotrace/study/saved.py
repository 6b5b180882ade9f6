"""The results of a study's last run, for programs and for the app."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.io import spans
from ethotrace.io.bundles import read_bundle, write_bundle
from ethotrace.io.tables import read_frame
from ethotrace.model import Spans
from ethotrace.study.results import PUBLICATIONS, REPORT

SPANS_FILE = "spans.npz"
_NAMES = (
    "recording",
    "animal",
    "group",
    "label",
    "predicted",
    "rater",
    "other_rater",
    "from",
    "to",
    "motif",
    "behaviour",
)


def write_spans(folder: Path, findings: Findings) -> None:
    named = {name: getattr(findings, name) for name in ("timeline", "to_review", "ethogram", "clips")}
    write_bundle(folder / SPANS_FILE, spans.to_bundle(named))


@dataclass(frozen=True, repr=False)
class Results:
    """What the last `run` and `validate` of a study wrote. Take it from `Study.results`.

    It is not brought up to date when the study changes: `Study.outdated` says whether it still holds.

    Parameters
    ----------
    folder : Path
        The study's `results` folder.

    Examples
    --------
    >>> results = et.Study("MAZE").results
    >>> len(results.tables["measures"]), results.figures["learning"].name
    (16, 'learning.png')
    >>> results.timeline.of("c01-t01")[0].label
    'thigmotaxis'
    """

    folder: Path

    def __repr__(self) -> str:
        return f"Results(tables: {', '.join(self.tables) or 'none'}; figures: {', '.join(self.figures) or 'none'})"

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """Data frames by the name of their file, without `.csv`. Each is read when it is asked for."""
        factors = REPORT.read_record(self.folder).get("design", {}).get("factors", ())
        return _Tables({path.stem: path for path in self._files(".csv")}, (*_NAMES, "phase", *factors))

    @property
    def figures(self) -> dict[str, Path]:
        """The PNG file of each figure, by its name. An SVG file lies beside it."""
        return {path.stem: path for path in self._files(".png")}

    @property
    def timeline(self) -> Spans:
        """What the animals did, with no overlaps: their strategies, their motifs, or the episodes that count."""
        return self._spans.get("timeline", Spans())

    @property
    def to_review(self) -> Spans:
        """The model's own answers with their confidence, beginning with those that most need a person's look."""
        return self._spans.get("to_review", Spans())

    @property
    def ethogram(self) -> Spans:
        """The bouts of the lab's own behaviours, which may overlap."""
        return self._spans.get("ethogram", Spans())

    @property
    def clips(self) -> Spans:
        """The spans in which labels of those behaviours would teach the most, beginning with the best."""
        return self._spans.get("clips", Spans())

    @cached_property
    def _spans(self) -> dict[str, Spans]:
        path = self.folder / SPANS_FILE
        return spans.from_bundle(read_bundle(path)) if path.exists() else {}

    def _files(self, suffix: str) -> list[Path]:
        names = [name for kind in PUBLICATIONS for name in kind.read_record(self.folder).get("files", ())]
        return [self.folder / name for name in names if name.endswith(suffix)]


@dataclass(frozen=True)
class _Tables(Mapping[str, pd.DataFrame]):
    paths: Mapping[str, Path]
    text_columns: tuple[str, ...]

    def __getitem__(self, name: str) -> pd.DataFrame:
        return read_frame(self.paths[name], self.text_columns)

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)

    def __repr__(self) -> str:
        return f"Tables({', '.join(self)})"
