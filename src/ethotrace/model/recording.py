"""One row of a study's design."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ethotrace.model.arena import Arena
from ethotrace.model.bundle import Bundle
from ethotrace.model.click import Click
from ethotrace.model.names import simplify

if TYPE_CHECKING:
    import pandas as pd

NO_REASON = frozenset(
    "no n false f 0 0.0 0,0 - -- na n/a #n/a nan none ok keep include included nein falsch non faux".split()
)


@dataclass(frozen=True)
class Recording:
    id: str
    files: tuple[Path, ...]  # one export, or the parts of one video in order
    design: Mapping[str, str]  # animal, group, day, trial and every other factor, as text; "" is unknown
    arena: Arena | None = None
    gaps_s: tuple[float, ...] = ()  # unrecorded time after each part but the last
    fps: float | None = None  # the true frame rate, where the files state none or a wrong one
    read_options: Mapping[str, str | int] = field(
        default_factory=dict
    )  # an export's point, individual and trial
    background: Path | None = None  # a picture of the scene without the animal
    start_s: float | None = None  # the part to analyse, on the recording's own clock; by default all of it
    end_s: float | None = None
    clicks: tuple[Click, ...] = ()  # where the user pointed in its video
    trackers: tuple[Bundle, ...] = ()  # taught for its rig; the one for its size of picture is used

    def factor(self, name: str) -> str:
        """A cell of the design, whatever the letter case and punctuation of its header; "" if there is none."""
        return next((cell for header, cell in self.design.items() if simplify(header) == simplify(name)), "")

    def with_factor(self, name: str, cell: str) -> Self:
        header = next((header for header in self.design if simplify(header) == name), name)
        return replace(self, design={**self.design, header: cell})

    def window_s(self, first_seen_s: float, usual_s: float | None) -> tuple[float, float]:
        """The part to analyse. With no `end_s` it lasts the study's usual time, if there is one, from the animal's
        release: that is `start_s`, or else when the animal is first seen."""
        if self.end_s is not None or usual_s is None:
            return self.start_s or -math.inf, math.inf if self.end_s is None else self.end_s
        return self.start_s or -math.inf, (first_seen_s if self.start_s is None else self.start_s) + usual_s

    @property
    def exclusion(self) -> str:
        """The reason in the `exclude` column, or "" if the recording is to be analysed."""
        reason = self.factor("exclude")
        return "" if reason.casefold() in NO_REASON else reason

    @property
    def animal(self) -> str:
        return self.design.get("animal", "")

    @property
    def individual(self) -> str:
        """Its animal or, where that is not known, itself as an animal of its own."""
        return self.animal or self.id

    @property
    def group(self) -> str:
        return self.design.get("group", "")


def design_table(recordings: Sequence[Recording]) -> "pd.DataFrame":
    """A row for each recording, with its name and its design as text, under simplified headers."""
    import pandas as pd

    rows = [{"recording": r.id, **r.design} for r in recordings]
    return pd.DataFrame(rows or {"recording": []}, dtype=object).rename(columns=simplify)
