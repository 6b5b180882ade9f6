"""Fitting the 40 landmarks to edge points by expectation-maximisation (Huang et al. 2011, Appendix A).

The landmarks x are the centres of a Gaussian mixture of variance δ, with a uniform part γ for outliers, and
the edge points y are its samples. The landmarks are held near a shape that the model allows, with pose
(a, t) and coefficients b. In units of the body's size, the objective is

    − Σⱼ log((1 − γ)/n · Σᵢ N(yⱼ; xᵢ, δ) + γ/area) + λ/2 · Σᵢ |xᵢ − a(mean + modes·b)ᵢ − t|² + ½ Σₖ bₖ²/varₖ

Each step below minimises the EM bound exactly in some of the unknowns, so the objective never rises.
"""

from dataclasses import dataclass

import numpy as np

from ethotrace.compiled import compiled
from ethotrace.model import Array
from ethotrace.shape.landmarks import evenly, from_edge, turned_round
from ethotrace.shape.model import ShapeModel

# The body's size is the root mean square distance of its edge from the middle: about a third of its length.
STIFFNESS = 4000.0  # λ: a landmark strays about 1/√λ from the model
OUTLIERS = 0.05  # γ
AREA = 16.0  # over which outliers are spread
LEAST_VARIANCE = 0.05**2  # below this, landmarks stick to single edge points
NEAR = 0.12  # an edge point and the outline agree if they are this close


@dataclass(frozen=True, eq=False)
class Fit:
    points: Array  # (40,) complex, in the units of the edge
    coefficients: Array  # (k,)
    objectives: Array  # before each iteration, for each edge point


def fit(
    model: ShapeModel,
    edge: Array,
    start: Array,
    *,
    coefficients: Array | None = None,
    spread: float = 0.1,
    iterations: int = 30,
) -> Fit:
    """Fit landmarks to `edge` points (m,) from `start` (40,), which is off by about `spread` body sizes."""
    b = np.zeros(len(model.variances)) if coefficients is None else coefficients
    return Fit(*_iterate(edge, start, b, model.mean, model.modes, model.variances, spread**2, iterations))


def fit_afresh(model: ShapeModel, edge: Array) -> Fit:
    """Fit a closed clockwise edge with no earlier frame to go by: along its axis, in both directions."""
    start = from_edge(evenly(np.append(edge, edge[0]), 120))
    fits = [fit(model, edge, points, iterations=12) for points in (start, turned_round(start))]
    return min(fits, key=lambda candidate: candidate.objectives[-1])


@compiled(fastmath=True)
def _iterate(
    edge: Array,
    start: Array,
    b: Array,
    mean: Array,
    modes: Array,
    variances: Array,
    delta: float,
    rounds: int,
) -> tuple[Array, Array, Array]:
    origin = edge.mean()
    size = np.sqrt(np.mean(_square(edge - origin)))
    y, x = (edge - origin) / size, (start - origin) / size
    allowed = _shape(mean, modes, b)
    a, t = _pose(allowed, x, np.ones(len(x)))
    objectives = np.empty(rounds)
    for step in range(rounds):
        mass, pull, energy, misfit = _expect(x, y, delta)
        prior = STIFFNESS * _square(x - a * allowed - t).sum() + (b * b / variances).sum()
        objectives[step] = (misfit + prior / 2) / len(y)
        # With x solved for, each landmark's share of the edge pulls on the model through two springs in series.
        target = (pull + 1e-12 * x) / (mass + 1e-12)
        weight = mass * STIFFNESS / (mass + STIFFNESS * delta) + 1e-12
        a, t = _pose(allowed, target, weight)
        b = _coefficients((target - t) / a - mean, weight * abs(a) ** 2, modes, variances)
        allowed = _shape(mean, modes, b)
        x = (pull + STIFFNESS * delta * (a * allowed + t)) / (mass + STIFFNESS * delta)
        residual = energy - 2 * (np.conj(x) * pull).real.sum() + (mass * _square(x)).sum()
        delta = max(residual / (2 * mass.sum() + 1e-12), LEAST_VARIANCE)
    return x * size + origin, b, objectives


@compiled(fastmath=True)
def _square(z: Array) -> Array:
    return z.real**2 + z.imag**2


@compiled(fastmath=True)
def _shape(mean: Array, modes: Array, b: Array) -> Array:
    shape = mean.copy()
    for k in range(len(b)):
        for i in range(len(shape)):
            shape[i] += b[k] * modes[k, i]
    return shape


@compiled(fastmath=True)
def _expect(x: Array, y: Array, delta: float) -> tuple[Array, Array, float, float]:
    """The E-step: Σⱼ pᵢⱼ, Σⱼ pᵢⱼ yⱼ, Σᵢⱼ pᵢⱼ |yⱼ|², and the negative log likelihood."""
    n, m = len(x), len(y)
    across, down = y.real.copy(), y.imag.copy()
    height, rate = (1 - OUTLIERS) / (2 * np.pi * delta * n), 1 / (2 * delta)
    density, total = np.empty((n, m)), np.full(m, OUTLIERS / AREA)
    for i in range(n):
        left, top = x[i].real, x[i].imag
        for j in range(m):
            density[i, j] = height * _decay(rate * ((across[j] - left) ** 2 + (down[j] - top) ** 2))
            total[j] += density[i, j]
    share = 1 / total
    mass, pull = np.empty(n), np.empty(n, np.complex128)
    for i in range(n):
        weight = right = lower = 0.0
        for j in range(m):
            posterior = density[i, j] * share[j]
            weight, right, lower = (
                weight + posterior,
                right + posterior * across[j],
                lower + posterior * down[j],
            )
        mass[i], pull[i] = weight, complex(right, lower)
    return mass, pull, ((1 - OUTLIERS / AREA * share) * _square(y)).sum(), -np.log(total).sum()


@compiled(fastmath=True, inline="always")
def _decay(exponent: float) -> float:
    """exp(−exponent) to within 1e-9, in plain arithmetic that the processor does on many values at once."""
    z = min(exponent, 30.0) * (-1 / 64)
    value = 1 + z * (1 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120 + z * (1 / 720))))))
    for _ in range(6):
        value *= value
    return value


@compiled(fastmath=True)
def _pose(shape: Array, target: Array, weight: Array) -> tuple[complex, complex]:
    """The weighted least-squares a and t in a·shape + t ≈ target. The factor a both turns and scales."""
    source_mean, target_mean = (weight * shape).sum() / weight.sum(), (weight * target).sum() / weight.sum()
    centred = shape - source_mean
    a = (weight * np.conj(centred) * (target - target_mean)).sum() / (weight * _square(centred)).sum()
    return a, target_mean - a * source_mean


@compiled(fastmath=True)
def _coefficients(deviation: Array, weight: Array, modes: Array, variances: Array) -> Array:
    k = len(variances)
    normal, right = np.diag(1 / variances), np.zeros(k)
    for p in range(k):
        for i in range(len(weight)):
            right[p] += weight[i] * (modes[p, i].conjugate() * deviation[i]).real
        for q in range(p + 1):
            for i in range(len(weight)):
                normal[p, q] += weight[i] * (modes[p, i].conjugate() * modes[q, i]).real
            normal[q, p] = normal[p, q]
    return np.linalg.solve(normal, right)


@compiled(fastmath=True)
def snap(points: Array, edge: Array) -> tuple[Array, float]:
    """Move each landmark onto a closed edge that is near it, and give the share of landmarks that had one.

    The paper takes the nearest edge point. The nearest place between points keeps the edge's precision.
    """
    limit = NEAR**2 * np.mean(_square(edge - edge.mean()))
    across, down, distances = edge.real.copy(), edge.imag.copy(), np.empty(len(edge))
    snapped, agree = points.copy(), 0
    for i, point in enumerate(points):
        for j in range(len(edge)):
            distances[j] = (across[j] - point.real) ** 2 + (down[j] - point.imag) ** 2
        nearest, least = 0, distances[0]
        for j in range(1, len(edge)):
            if distances[j] < least:
                nearest, least = j, distances[j]
        best, least = point, limit
        for other in (edge[nearest - 1], edge[(nearest + 1) % len(edge)]):
            side, offset = other - edge[nearest], point - edge[nearest]
            along = (side.conjugate() * offset).real / (side.real**2 + side.imag**2 + 1e-12)
            foot = edge[nearest] + min(max(along, 0.0), 1.0) * side
            if _square(foot - point) < least:
                best, least = foot, _square(foot - point)
        snapped[i] = best
        agree += least < limit
    return snapped, agree / len(points)
