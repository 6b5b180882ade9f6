"""The assays, by the name that `study.toml` gives them. Each is the `ASSAY` of the module of that name."""

from collections.abc import Collection
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ethotrace.assays.base import Assay

_ACTIVITY = ("path_length_cm", "speed_cm_s", "immobile_share", "duration_s", "observed_s")
ASSAYS = {
    "watermaze": ("found_goal", "latency_s", "path_length_cm", "speed_cm_s", "duration_s"),
    "emesis": ("had_emesis", "latency_s", "episodes", "retches", "observed_s", "mean_duration_s"),
    "openfield": _ACTIVITY,
    "avoidance": ("entrances", "entered", "first_entrance_s", "longest_avoided_s", "duration_s"),
    "behaviour": ("duration_s", "observed_s", "behaviours_observed_s"),
    "plusmaze": (*_ACTIVITY, "open_time_share"),
    "novelobject": (*_ACTIVITY, "discrimination_index"),
    "ymaze": (*_ACTIVITY, "alternation_share"),
}
"""Each assay, with columns by which its table of measures is known."""

FOR_LONE_VIDEO = "emesis"  # whose events are looked for in a video that belongs to no study


def assay_named(name: str) -> "Assay[Any]":
    """Only the assay that is used is loaded, and `--help` loads none."""
    return import_module(f"ethotrace.assays.{name}").ASSAY


def assay_that_measured(columns: Collection[str]) -> "Assay[Any] | None":
    """The assay whose table of measures has these columns, if there is one. Of several, it is that with the most."""
    fitting = [name for name, own in ASSAYS.items() if set(own) <= set(columns)]
    return assay_named(max(fitting, key=lambda name: len(ASSAYS[name]))) if fitting else None
