"""Scored behaviour and sound statistics from recordings of laboratory animals.

Everything that the `ethotrace` command does is a function here, beside functions over objects in memory. Each name
loads when it is first used, so a program pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ethotrace.errors import InputError as InputError

if TYPE_CHECKING:
    from ethotrace import avoidance as avoidance
    from ethotrace import openfield as openfield
    from ethotrace import plot as plot
    from ethotrace import retching as retching
    from ethotrace import scoring as scoring
    from ethotrace import watermaze as watermaze
    from ethotrace import zones as zones
    from ethotrace.api.checking import check as check
    from ethotrace.api.comparing import compare as compare
    from ethotrace.api.demonstration import demo as demo
    from ethotrace.api.inspection import overlay as overlay
    from ethotrace.api.inspection import sheet as sheet
    from ethotrace.api.labels import attach_labels as attach_labels
    from ethotrace.api.labels import export_labels as export_labels
    from ethotrace.api.labels import import_labels as import_labels
    from ethotrace.api.labels import withdraw_labels as withdraw_labels
    from ethotrace.api.outcome import Outcome as Outcome
    from ethotrace.api.sources import Source as Source
    from ethotrace.api.starting import init as init
    from ethotrace.api.studies import run as run
    from ethotrace.api.studies import train as train
    from ethotrace.api.studies import validate as validate
    from ethotrace.api.study import Study as Study
    from ethotrace.api.teaching import teach as teach
    from ethotrace.api.tracks import convert as convert
    from ethotrace.api.tracks import read_track as read_track
    from ethotrace.api.videos import Video as Video
    from ethotrace.api.videos import read_video as read_video
    from ethotrace.api.videos import track as track
    from ethotrace.model import Arena as Arena
    from ethotrace.model import Click as Click
    from ethotrace.model import Design as Design
    from ethotrace.model import Intervals as Intervals
    from ethotrace.model import Span as Span
    from ethotrace.model import Spans as Spans
    from ethotrace.model import Track as Track
    from ethotrace.retching import emesis as emesis
    from ethotrace.study.saved import Results as Results

_MODULES = ("avoidance", "openfield", "plot", "retching", "scoring", "watermaze", "zones")
_CONTENTS = {
    "api.checking": ("check",),
    "api.comparing": ("compare",),
    "api.demonstration": ("demo",),
    "api.inspection": ("overlay", "sheet"),
    "api.labels": ("attach_labels", "export_labels", "import_labels", "withdraw_labels"),
    "api.outcome": ("Outcome",),
    "api.sources": ("Source",),
    "api.starting": ("init",),
    "api.studies": ("run", "train", "validate"),
    "api.study": ("Study",),
    "api.teaching": ("teach",),
    "api.tracks": ("convert", "read_track"),
    "api.videos": ("Video", "read_video", "track"),
    "model": ("Arena", "Click", "Design", "Intervals", "Span", "Spans", "Track"),
    "retching": ("emesis",),
    "study.saved": ("Results",),
}
_HOMES = {name: home for home, names in _CONTENTS.items() for name in names}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("ethotrace")
    if name in _MODULES:
        return import_module(f"ethotrace.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'ethotrace' has no attribute {name!r}")
    return getattr(import_module(f"ethotrace.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return ["InputError", "__version__", *_MODULES, *_HOMES]
