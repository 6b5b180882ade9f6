"""The form in which models and cached results are stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ethotrace.model.track import Array


@dataclass(frozen=True, eq=False)
class Bundle:
    """Plain arrays and JSON, so that a stored file runs no code and outlives the classes that wrote it."""

    arrays: Mapping[str, Array] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)

    def array(self, name: str, *shape: int | None) -> Array:
        """An array that must hold finite numbers in this shape, where None is any length. Raises ValueError."""
        found = self.arrays[name]
        if len(found.shape) != len(shape) or any(
            n not in (None, own) for n, own in zip(shape, found.shape, strict=True)
        ):
            raise ValueError(f"`{name}` has the shape {found.shape}")
        if not np.isfinite(found).all():
            raise ValueError(f"`{name}` is not finite")
        return found
