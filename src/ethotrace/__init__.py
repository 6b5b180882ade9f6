"""Scored behaviour and sound statistics from recordings of laboratory animals.

The functions of `ethotrace.api` are also here. They load when first used, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ethotrace.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if not name.startswith("_") and name != "api" and name in (api := import_module("ethotrace.api")).__all__:
        return getattr(api, name)
    raise AttributeError(f"module 'ethotrace' has no attribute {name!r}")
