"""The `[motifs]` table of `study.toml`."""

from typing import Literal

from pydantic import Field, PositiveFloat

from ethotrace.assays.settings import ActivitySettings
from ethotrace.model import Strict

USUAL_FEATURES = ("speed", "pauses", "sinuosity", "focus", "eccentricity", "wall_distance", "wall_spread")


class Motifs(Strict):
    cut: Literal["sinuosity", "time", "length"] = "sinuosity"
    scale_cm: PositiveFloat | None = None  # the shortest segment; by default an eighth of the arena's width
    length_cm: PositiveFloat | None = None  # of the longest segment; by default the arena's width
    seconds: PositiveFloat = 5  # of a segment, with `time`
    overlap: float = Field(default=0, ge=0, le=0.95)
    features: tuple[str, ...] = Field(default=USUAL_FEATURES, min_length=1)
    clustering: Literal["kmeans", "bisecting", "sparse"] = "kmeans"
    count: int | None = Field(default=None, ge=1, le=30)  # by default it is chosen


class RoamingSettings(ActivitySettings):
    motifs: Motifs = Motifs()
