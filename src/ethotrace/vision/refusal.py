"""Why a recording is given no track, and what the user can do about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ethotrace.model import Array

HOW_TO_POINT = "point at it, with `--animal X Y` on the command line or a click on the animal in the app"
OWN_ARENAS = "give each its own arena, in a study with a row of recordings.csv for each"


@dataclass(frozen=True)
class Refusal:
    """What was seen in place of one whole animal."""

    time_s: float  # of a frame that shows it
    boxes: tuple[tuple[int, ...], ...]  # (left, top, right, bottom) of each thing then, in displayed pixels
    fault: str  # what is wrong with the one thing; empty if there are several

    @classmethod
    def of(cls, time_s: float, outlines: Sequence[Array], fault: str = "") -> "Refusal":
        """From the complex outline of each thing, in displayed pixels."""
        boxes = [np.round([x.real.min(), x.imag.min(), x.real.max(), x.imag.max()]) for x in outlines]
        return cls(float(time_s), tuple(tuple(map(int, box)) for box in boxes), fault)

    @classmethod
    def from_facts(cls, facts: dict[str, Any]) -> "Refusal":
        return cls(facts["time_s"], tuple(map(tuple, facts["boxes"])), facts["fault"])

    @property
    def note(self) -> str:
        places = " and ".join(f"({(x0 + x1) // 2}, {(y0 + y1) // 2})" for x0, y0, x1, y1 in self.boxes)
        left, top, right, bottom = self.boxes[0]
        if self.fault:
            return (
                f"no track is given, since what was found is not a whole animal. At {self.time_s:.1f} s it is at "
                f"{places} and measures {right - left} × {bottom - top} px. {self.fault} To track the animal, "
                f"{HOW_TO_POINT}. If there are several, {OWN_ARENAS}."
            )
        return (
            f"no track is given, since several animals seem to share the arena. At {self.time_s:.1f} s they are at "
            f"{places}, each about {max(right - left, bottom - top)} px long. If walls keep them apart, {OWN_ARENAS}. "
            f"Animals that mix cannot be tracked. If only one is an animal, {HOW_TO_POINT}; and at the rest "
            "as not animals."
        )
