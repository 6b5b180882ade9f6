"""The form in which models and cached results are stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ethotrace.model.track import Array


@dataclass(frozen=True, eq=False)
class Bundle:
    """Plain arrays and JSON, so that a stored file runs no code and outlives the classes that wrote it."""

    arrays: Mapping[str, Array] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
