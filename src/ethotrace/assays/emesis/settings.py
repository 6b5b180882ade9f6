"""The keys of `study.toml` for emesis."""

from typing import Self

from pydantic import Field, PositiveFloat, model_validator

from ethotrace.assays.settings import Settings
from ethotrace.model import Strict


class Detection(Strict):
    rate_hz: tuple[PositiveFloat, PositiveFloat] | None = None  # by default the model's: 3.5 to 8, untrained
    threshold: float = Field(default=0.5, ge=0.01, le=1)  # the confidence from which a bout is an episode
    least_retches: int = Field(default=3, ge=1)
    acute_hours: PositiveFloat = 24  # after the injection; then the delayed phase starts

    @model_validator(mode="after")
    def _a_range(self) -> Self:
        if self.rate_hz and not 1.2 <= self.rate_hz[1] / self.rate_hz[0] <= 8:
            raise ValueError("`rate_hz` is [slowest, fastest], with the second 1.2 to 8 times the first")
        return self


class EmesisSettings(Settings):
    emesis: Detection = Detection()
