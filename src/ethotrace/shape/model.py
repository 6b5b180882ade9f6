"""The statistical shape model: Procrustes alignment, then principal components (Huang et al. 2011, A.1)."""

from dataclasses import dataclass

import numpy as np

from ethotrace.model import Array, Bundle
from ethotrace.shape.landmarks import NOSE, TAIL, as_complex, as_pairs, mirrored


@dataclass(frozen=True, eq=False)
class ShapeModel:
    mean: Array  # (40,) complex, centred, of unit norm, with the nose towards +x
    modes: Array  # (k, 40) complex, orthonormal as real vectors
    variances: Array  # (k,)

    def arrays(self) -> dict[str, Array]:
        return {"mean": self.mean, "modes": self.modes, "variances": self.variances}

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "ShapeModel":
        modes = bundle.array("modes", None, 2 * TAIL)
        return cls(bundle.array("mean", 2 * TAIL), modes, bundle.array("variances", len(modes)))


def align(shapes: Array, target: Array) -> Array:
    """Move, turn and scale each shape (..., n) to lie as close as it can to a centred target."""
    centred = shapes - shapes.mean(axis=-1, keepdims=True)
    factor = (np.conj(centred) * target).sum(axis=-1) / (np.abs(centred) ** 2).sum(axis=-1)
    return centred * factor[..., None]


def procrustes_mean(shapes: Array) -> Array:
    """The shape closest to all of `shapes` (q, 40): in the plane, the leading eigenvector of their scatter."""
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    mean = np.linalg.eigh(centred.T @ np.conj(centred))[1][:, -1]
    return mean * np.exp(-1j * np.angle(mean[NOSE] - mean[TAIL]))


def principal_modes(deviations: Array, share: float) -> tuple[Array, Array]:
    """The fewest modes (k, n) of complex `deviations` (q, n) that hold `share` of them, and their variances."""
    _, singular, rows = np.linalg.svd(as_pairs(deviations).reshape(len(deviations), -1), full_matrices=False)
    variances = singular**2 / len(deviations)
    count = int(np.searchsorted(np.cumsum(variances), share * variances.sum())) + 1
    return as_complex(rows[:count].reshape(count, -1, 2)), np.maximum(variances[:count], 1e-12)


def learn(shapes: Array, share: float = 0.95) -> ShapeModel:
    """Fit the model to outlines (q, 40). Each also counts mirrored, since an animal bends both ways."""
    shapes = np.concatenate([shapes, mirrored(shapes)])
    target = procrustes_mean(shapes)
    aligned = align(shapes, target)
    aligned /= (np.conj(target) * aligned).sum(axis=1).real[:, None]  # onto the tangent plane
    return ShapeModel(target, *principal_modes(aligned - target, share))
