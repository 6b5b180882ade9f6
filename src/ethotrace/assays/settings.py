"""The keys of `study.toml` that every assay has."""

from typing import TYPE_CHECKING, Annotated, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, model_validator

from ethotrace.io.tracks import ReadOptions
from ethotrace.model import Arena, Design, Strict
from ethotrace.model.names import simplify

if TYPE_CHECKING:
    import pandas as pd


Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
"""One name, or a list of them."""


class CompareSettings(Strict):
    by: Annotated[Names, Field(min_length=1)] = ("group",)  # columns of recordings.csv
    reference: Names = ()  # of each factor, the level that the others are set against
    order: Names = ()  # of the levels
    strata: Names = ()  # columns, such as cohort, within which groups are compared
    cluster: str | None = None  # a column, such as cage or litter, whose animals are not independent
    paired: bool = False  # an animal in several groups is compared with itself
    primary: Names = ()  # the measures that the study was designed to test

    @property
    def columns(self) -> list[str]:
        """Those of recordings.csv that it names."""
        return [simplify(name) for name in (*self.by, *self.strata, self.cluster) if name]

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({"animal", *self.columns}) <= len(self.columns):
            raise ValueError(
                "the animals, each factor, each stratum and the clusters need a column of their own"
            )
        return self

    def design_of(self, table: "pd.DataFrame") -> Design:
        """Over a table with simplified headers."""
        return Design.of(
            table,
            [simplify(name) for name in self.by],
            strata=[simplify(name) for name in self.strata],
            reference=self.reference,
            order=self.order,
            paired=self.paired,
            cluster=simplify(self.cluster) if self.cluster else None,
            primary=self.primary,
        )


class FigureSettings(Strict):
    by_trial: bool = False  # curves have a point for each trial, and not for each day


class BehaviourSettings(Strict):
    names: Names = ()  # the labels that are behaviours, in an assay that also has labels of its own
    bin_s: float = Field(default=60, ge=1)


class Settings(Strict):
    """An assay's own settings extend these."""

    format: int = 1
    assay: str
    title: str = ""
    simulated: bool = False  # the report then says that no real animal was recorded
    seed: NonNegativeInt = 0
    duration_s: PositiveFloat | None = None  # that is analysed of each recording, from the animal's release
    tracks: ReadOptions = ReadOptions()
    compare: CompareSettings = CompareSettings()
    figures: FigureSettings = FigureSettings()
    behaviours: BehaviourSettings = BehaviourSettings()
    labels: dict[str, str] = {}  # noqa: RUF012 - what a lab's own names of behaviours mean
    arenas: dict[str, Arena] = {}  # noqa: RUF012 - pydantic copies defaults


class ActivitySettings(Settings):
    """Of an assay in which an animal walks about a dry arena."""

    bin_s: float = Field(default=300, ge=1)
