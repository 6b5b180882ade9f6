"""The questions that a design asks about its groups, each as weights on the groups' means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations, permutations, product
from typing import Literal

import numpy as np

from ethotrace.model import Array
from ethotrace.model.levels import doses_of

Role = Literal["main", "contrast", "trend", "interaction", "simple"]


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """That some weighted sums of the groups' means are zero. The groups are the cells of the design."""

    role: Role
    term: str
    label: str
    weights: Array  # (sums, cells)
    sides: Array | None = None  # (cells, sums): a regressor for each sum, if the question is about one factor
    blocks: Array | None = (
        None  # (cells,): the combination of the other factors, within which that one is compared
    )

    @property
    def cells(self) -> Array:
        """Those that it is about."""
        return np.flatnonzero(
            self.weights.any(axis=0) if self.role != "trend" else np.ones(self.weights.shape[1])
        )


@lru_cache(64)
def hypotheses_of(
    crossing: tuple[tuple[str, tuple[str, ...]], ...], usable: tuple[bool, ...]
) -> list[Hypothesis]:
    """Each factor's main effect with its contrasts and any trend; the interactions; and the simple contrasts.

    `crossing` has each factor with its levels. Every group weighs the same, whatever its size. With one factor, the
    overall test leaves out groups that are not `usable`.
    """
    grid, found = _Grid(factors := dict(crossing)), []
    for name, levels in factors.items():
        term, every = "group" if len(factors) == 1 else name, range(len(levels))
        among = np.flatnonzero(usable).tolist() if len(factors) == 1 and sum(usable) > 1 else list(every)
        if len(levels) > 2:
            found.append(grid.about(name, among, "main", term, ", ".join(levels[n] for n in among)))
        role: Role = "contrast" if len(levels) > 2 else "main"
        found += [grid.about(name, [0, n], role, term, f"{levels[n]} vs {levels[0]}") for n in every[1:]]
        if doses := doses_of(name, levels):
            found.append(grid.trend(name, doses, "trend" if len(factors) == 1 else f"{name} trend"))
    crossed = [name for name, levels in factors.items() if len(levels) > 1]
    found += [
        grid.interaction(names) for n in range(2, len(crossed) + 1) for names in combinations(crossed, n)
    ]
    for name, other in permutations(crossed, 2):
        for (place, within), n in product(enumerate(factors[other]), range(1, len(factors[name]))):
            label = f"{factors[name][n]} vs {factors[name][0]}, in {within}"
            found.append(grid.about(name, [0, n], "simple", f"{name} within {other}", label, {other: place}))
    return found


@dataclass(frozen=True)
class _Grid:
    factors: Mapping[str, Sequence[str]]

    def weights(self, own: Mapping[str, Array]) -> Array:
        """From weights on the levels of some factors. The others are averaged over."""
        sizes = {name: len(levels) for name, levels in self.factors.items()}
        return reduce(np.kron, [own.get(name, np.full((1, size), 1 / size)) for name, size in sizes.items()])

    def codes(self, name: str) -> tuple[Array, Array]:
        """Each cell's level of one factor, and the number of its combination of the others."""
        places = np.array(list(product(*(range(len(levels)) for levels in self.factors.values()))))
        own = np.array([other == name for other in self.factors])
        return places[:, own][:, 0], np.unique(places * ~own, axis=0, return_inverse=True)[1].ravel()

    def about(
        self,
        name: str,
        among: list[int],
        role: Role,
        term: str,
        label: str,
        at: Mapping[str, int] | None = None,
    ) -> Hypothesis:
        """That some levels of a factor are alike, perhaps only `at` one level of another."""
        unit, (level, blocks) = np.eye(len(self.factors[name])), self.codes(name)
        fixed = {other: np.eye(len(self.factors[other]))[[place]] for other, place in (at or {}).items()}
        weights = self.weights({name: unit[among[1:]] - unit[among[0]], **fixed})
        return Hypothesis(role, term, label, weights, unit[level][:, among[1:]], blocks)

    def trend(self, name: str, doses: Sequence[float], term: str) -> Hypothesis:
        """The change with each step up in dose. Doses are mostly spaced by ratios, so only their order is used."""
        steps, (level, blocks) = np.argsort(np.argsort(doses)) - (len(doses) - 1) / 2, self.codes(name)
        label = f"trend over {name}, for each step up"
        return Hypothesis(
            "trend",
            term,
            label,
            self.weights({name: steps[None] / (steps @ steps)}),
            steps[level, None],
            blocks,
        )

    def interaction(self, names: Sequence[str]) -> Hypothesis:
        units = {name: np.eye(len(self.factors[name])) for name in names}
        weights = self.weights({name: unit[1:] - unit[0] for name, unit in units.items()})
        pairs = [f"({self.factors[name][1]} vs {self.factors[name][0]})" for name in names]
        return Hypothesis(
            "interaction", " by ".join(names), " by ".join(pairs) if len(weights) == 1 else "all", weights
        )
