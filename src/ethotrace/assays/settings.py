"""The keys of `study.toml` that every assay has."""

from pydantic import NonNegativeInt, PositiveFloat

from ethotrace.io.tracks import ReadOptions
from ethotrace.model import Arena, Strict


class CompareSettings(Strict):
    by: str = "group"  # a column of recordings.csv
    reference: str | None = None  # the group that the others are set against
    strata: tuple[str, ...] = ()  # columns, such as sex or cohort, within which groups are compared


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
    labels: dict[str, str] = {}  # noqa: RUF012 - what a lab's own names of behaviours mean
    arenas: dict[str, Arena] = {}  # noqa: RUF012 - pydantic copies defaults
