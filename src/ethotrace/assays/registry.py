"""The assays, by the name that `study.toml` gives them. Each is the `ASSAY` of the package of that name."""

from collections.abc import Collection
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ethotrace.assays.base import Assay

ASSAYS = {
    "watermaze": ("found_goal", "latency_s", "path_length_cm", "speed_cm_s", "duration_s"),
    "emesis": ("had_emesis", "latency_s", "episodes", "retches", "observed_s", "mean_duration_s"),
    "openfield": ("path_length_cm", "speed_cm_s", "immobile_share", "duration_s", "observed_s"),
    "avoidance": ("entrances", "entered", "first_entrance_s", "longest_avoided_s", "duration_s"),
}
"""Each assay, with columns that together occur only in its table of measures."""

FOR_LONE_VIDEO = "emesis"  # whose events are looked for in a video that belongs to no study


def assay_named(name: str) -> "Assay[Any]":
    """Only the assay that is used is loaded, and `--help` loads none."""
    return import_module(f"ethotrace.assays.{name}").ASSAY


def assay_that_measured(columns: Collection[str]) -> "Assay[Any] | None":
    """The assay whose table of measures has these columns, if there is one."""
    return next((assay_named(name) for name, own in ASSAYS.items() if set(own) <= set(columns)), None)
