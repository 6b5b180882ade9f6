"""The keys of `study.toml` for a water maze."""

import math
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from ethotrace.assays.motifs.settings import Motifs
from ethotrace.assays.settings import Settings
from ethotrace.model import Arena, Recording, Strict
from ethotrace.model.names import simplify
from ethotrace.model.occasions import NO, YES


class Segmentation(Strict):
    length_cm: PositiveFloat | None = None  # by default 2.5 radii of each recording's pool
    overlap: float = Field(default=0.7, ge=0, le=0.99)

    def length_in(self, radius_cm: float) -> float:
        return self.length_cm or 2.5 * radius_cm


class RodaSettings(Strict):
    min_clusters: int = Field(default=10, ge=2)
    max_clusters: int = Field(default=100, ge=2)
    step: int = Field(default=1, ge=1)  # from one number of clusters to the next
    folds: int = Field(default=10, ge=2)
    max_error: float | None = Field(
        default=None, gt=0, le=1
    )  # by default the published one, or what is needed
    smoothing: Literal["vouros", "gehring"] = "vouros"  # classes weigh by their rarity, or by their brevity
    interval_radii: float = Field(default=1.0, ge=0.05, le=100)
    sigma_radii: float = Field(default=1.0, ge=0.05, le=100)

    @property
    def cluster_counts(self) -> list[int]:
        return list(range(self.min_clusters, self.max_clusters + 1, self.step))

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min_clusters > self.max_clusters:
            raise ValueError(f"`min_clusters` must not exceed `max_clusters`, which is {self.max_clusters}")
        return self


class Strategies(Strict):
    validate_built_in: bool = False  # only for animals that the built-in model was not fitted to


class Zones(Strict):
    """Each size is by default a fifth of the pool's radius."""

    wall_cm: PositiveFloat | None = None  # the width of the band along the wall
    corridor_cm: PositiveFloat | None = None  # the width of Whishaw's corridor from the start to the goal
    goal_zone_cm: PositiveFloat | None = None  # the radius of the zone about the goal's centre
    bin_s: float = Field(default=15, ge=1)

    def wall(self, radius_cm: float) -> float:
        return self.wall_cm or radius_cm / 5

    def corridor(self, radius_cm: float) -> float:
        return self.corridor_cm or radius_cm / 5

    def near(self, radius_cm: float) -> float:
        return self.goal_zone_cm or radius_cm / 5


class Arrival(Strict):
    stay_s: float = Field(default=3, ge=0)  # over the goal, to have climbed on to it. In a dry maze, 0
    reach_cm: float = Field(
        default=15, ge=0
    )  # how far from the goal's edge a tracker may stop a successful trial


class WatermazeSettings(Settings):
    trial_limit_s: PositiveFloat | None = None
    phase_limits_s: dict[str, PositiveFloat] = {}  # noqa: RUF012 - pydantic copies defaults
    arrival: Arrival = Arrival()
    segments: Segmentation = Segmentation()
    strategies: Strategies = Strategies()
    zones: Zones = Zones()
    motifs: Motifs | None = None  # only if study.toml has a [motifs] table
    roda: RodaSettings = RodaSettings()

    def limit_s(self, phase: str, unstated_s: float | None = None) -> float | None:
        """A phase's own limit, or `unstated_s`, or the study's. `duration_s` is a limit too."""
        own_s = {simplify(name): x for name, x in self.phase_limits_s.items()}.get(simplify(phase))
        return min(filter(None, (own_s or unstated_s or self.trial_limit_s, self.duration_s)), default=None)


def is_probe(cell: str) -> bool:
    """Whether a cell of the `probe` column says that the platform was taken out."""
    return cell.casefold() in YES


def check(recording: Recording) -> str | None:
    if recording.factor("probe").casefold() not in (*YES, *NO, ""):
        return f"its `probe` in recordings.csv is {recording.factor('probe')!r}. Write yes or no."
    return pool_fault(recording.arena)


def pool_fault(pool: Arena | None) -> str | None:
    """Why an arena is not a pool that can be measured, if it is not."""
    if pool is None:
        return (
            'it has no pool. In study.toml, add [arenas.pool] with shape = "circle", centre = [x, y] and '
            "radius in the units of the files, width_cm for the real diameter, and "
            "goal = { centre = [x, y], radius = r } for the platform."
        )
    if pool.shape != "circle" or pool.centre is None or pool.radius is None:
        return (
            f'its arena is a {pool.shape}, but a water maze is round. In study.toml, write shape = "circle" '
            "with its centre = [x, y] and radius."
        )
    if pool.width_cm is None:
        return "its pool has no real size. In study.toml, give the arena's diameter, such as width_cm = 150."
    if not 30 <= pool.width_cm <= 600:
        return f"a pool cannot be {pool.width_cm:g} cm wide. In study.toml, give `width_cm` in units of centimetres."
    if pool.goal and pool.goal.radius > pool.radius / 3:
        return (
            "its goal is over a third as wide as the pool. In study.toml, give both radii in the same units."
        )
    if pool.goal and math.dist(pool.goal.centre, pool.centre) > pool.radius:
        return (
            "its goal lies outside the pool. In study.toml, give the goal's centre in the same units as the "
            "pool's centre and radius."
        )
    return None
