"""The assays, by the name that `study.toml` gives them. Each is the `ASSAY` of the package of that name."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ethotrace.assays.base import Assay

ASSAYS = ("watermaze", "emesis", "openfield", "avoidance")


def assay_named(name: str) -> "Assay[Any]":
    """Only the assay that is used is loaded, and `--help` loads none."""
    return import_module(f"ethotrace.assays.{name}").ASSAY
