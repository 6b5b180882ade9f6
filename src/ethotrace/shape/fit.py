"""Fitting the 40 landmarks to edge points by expectation-maximisation (Huang et al. 2011, Appendix A).

The landmarks x are the centres of a Gaussian mixture of variance δ, with a uniform part γ for outliers, and
the edge points y are its samples. The landmarks are held near a shape that the model allows, with pose
(a, t) and coefficients b. In units of the body's size, the objective is

    − Σⱼ log((1 − γ)/n · Σᵢ N(yⱼ; xᵢ, δ) + γ/area) + λ/2 · Σᵢ |xᵢ − a(mean + modes·b)ᵢ − t|² + ½ Σₖ bₖ²/varₖ

Each step below minimises the EM bound exactly in some of the unknowns, so the objective never rises.
"""

import math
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
    """Whole-array expressions would take several times as long to compile, and twice as long to run."""
    origin, size = _place_and_size(edge)
    y, x, n = _scaled(edge, origin, size), _scaled(start, origin, size), len(start)
    allowed, target, weight = _shape(mean, modes, b), x.copy(), np.ones(n)
    a, t = _pose(allowed, x, weight)
    objectives = np.empty(rounds)
    for step in range(rounds):
        mass, pull, residual, misfit = _expect(x, y, delta)
        for k in range(len(b)):
            misfit += b[k] ** 2 / variances[k] / 2
        for i in range(n):
            misfit += STIFFNESS * _square(x[i] - a * allowed[i] - t) / 2
            # With x solved for, a landmark's share of the edge pulls on the model through two springs in series.
            target[i] = (pull[i] + 1e-12 * x[i]) * (1 / (mass[i] + 1e-12))
            weight[i] = mass[i] * STIFFNESS / (mass[i] + STIFFNESS * delta) + 1e-12
        objectives[step] = misfit / len(y)
        a, t = _pose(allowed, target, weight)
        for i in range(n):
            target[i], weight[i] = (target[i] - t) * (1 / a) - mean[i], weight[i] * _square(a)
        b = _coefficients(target, weight, modes, variances)
        allowed, total = _shape(mean, modes, b), 0.0
        for i in range(n):
            x[i] = (pull[i] + STIFFNESS * delta * (a * allowed[i] + t)) * (1 / (mass[i] + STIFFNESS * delta))
            residual += mass[i] * _square(x[i]) - 2 * (x[i].conjugate() * pull[i]).real
            total += mass[i]
        delta = max(residual / (2 * total + 1e-12), LEAST_VARIANCE)
    return _scaled(x, -origin / size, 1 / size), b, objectives


@compiled(fastmath=True)
def _square(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@compiled(fastmath=True)
def _place_and_size(edge: Array) -> tuple[complex, float]:
    middle, spread = 0j, 0.0
    for j in range(len(edge)):
        middle += edge[j]
    middle /= len(edge)
    for j in range(len(edge)):
        spread += _square(edge[j] - middle)
    return middle, math.sqrt(spread / len(edge))


@compiled(fastmath=True)
def _scaled(points: Array, origin: complex, size: float) -> Array:
    scaled = np.empty(len(points), np.complex128)
    for i in range(len(points)):
        scaled[i] = (points[i] - origin) * (1 / size)
    return scaled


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
    across, down, total = np.empty(m), np.empty(m), np.empty(m)
    for j in range(m):
        across[j], down[j], total[j] = y[j].real, y[j].imag, OUTLIERS / AREA
    height, rate = (1 - OUTLIERS) / (2 * np.pi * delta * n), 1 / (2 * delta)
    density = np.empty((n, m))
    for i in range(n):
        left, top = x[i].real, x[i].imag
        for j in range(m):
            density[i, j] = height * _decay(rate * ((across[j] - left) ** 2 + (down[j] - top) ** 2))
            total[j] += density[i, j]
    share, energy, misfit = np.empty(m), 0.0, 0.0
    for j in range(m):
        share[j] = 1 / total[j]
        energy += (1 - OUTLIERS / AREA * share[j]) * _square(y[j])
        misfit -= math.log(total[j])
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
    return mass, pull, energy, misfit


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
    total, source_mean, target_mean, shared, spread = 0.0, 0j, 0j, 0j, 0.0
    for i in range(len(shape)):
        total += weight[i]
        source_mean += weight[i] * shape[i]
        target_mean += weight[i] * target[i]
    source_mean, target_mean = source_mean / total, target_mean / total
    for i in range(len(shape)):
        shared += weight[i] * (shape[i] - source_mean).conjugate() * (target[i] - target_mean)
        spread += weight[i] * _square(shape[i] - source_mean)
    return shared / spread, target_mean - shared / spread * source_mean


@compiled(fastmath=True)
def _coefficients(deviation: Array, weight: Array, modes: Array, variances: Array) -> Array:
    """The normal equations are few and positive definite, so elimination is quicker than a call to LAPACK."""
    k = len(variances)
    normal, right = np.zeros((k, k)), np.zeros(k)
    for p in range(k):
        normal[p, p] = 1 / variances[p]
        for i in range(len(weight)):
            right[p] += weight[i] * (modes[p, i].conjugate() * deviation[i]).real
        for q in range(p + 1):
            for i in range(len(weight)):
                normal[p, q] += weight[i] * (modes[p, i].conjugate() * modes[q, i]).real
            normal[q, p] = normal[p, q]
    for p in range(k):
        for q in range(k):
            factor = normal[q, p] / normal[p, p] if q != p else 0.0
            right[q] -= factor * right[p]
            for r in range(p, k):
                normal[q, r] -= factor * normal[p, r]
    for p in range(k):
        right[p] /= normal[p, p]
    return right


@compiled(fastmath=True)
def snap(points: Array, edge: Array) -> tuple[Array, float]:
    """Move each landmark onto a closed edge that is near it, and give the share of landmarks that had one.

    The paper takes the nearest edge point. The nearest place between points keeps the edge's precision.
    """
    limit, distances = (NEAR * _place_and_size(edge)[1]) ** 2, np.empty(len(edge))
    snapped, agree = points.copy(), 0
    for i, point in enumerate(points):
        for j in range(len(edge)):
            distances[j] = _square(edge[j] - point)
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
