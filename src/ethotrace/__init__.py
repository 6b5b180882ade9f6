"""Scored behaviour and sound statistics from recordings of laboratory animals.

Everything that the `ethotrace` command does is a function here. Each loads when it is first used, so a
program pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ethotrace.errors import InputError as InputError

if TYPE_CHECKING:
    from ethotrace.api.comparing import compare as compare
    from ethotrace.api.conversion import convert as convert
    from ethotrace.api.demonstration import demo as demo
    from ethotrace.api.episodes import emesis as emesis
    from ethotrace.api.inspection import overlay as overlay
    from ethotrace.api.inspection import sheet as sheet
    from ethotrace.api.labels import export_labels as export_labels
    from ethotrace.api.labels import import_labels as import_labels
    from ethotrace.api.outcome import Outcome as Outcome
    from ethotrace.api.sources import Source as Source
    from ethotrace.api.starting import check as check
    from ethotrace.api.starting import init as init
    from ethotrace.api.studies import run as run
    from ethotrace.api.studies import train as train
    from ethotrace.api.studies import validate as validate
    from ethotrace.api.tracking import track as track

_HOMES = {
    "Outcome": "outcome",
    "Source": "sources",
    "compare": "comparing",
    "convert": "conversion",
    "check": "starting",
    "init": "starting",
    "demo": "demonstration",
    "emesis": "episodes",
    "export_labels": "labels",
    "import_labels": "labels",
    "overlay": "inspection",
    "run": "studies",
    "sheet": "inspection",
    "track": "tracking",
    "train": "studies",
    "validate": "studies",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ethotrace' has no attribute {name!r}")
    return getattr(import_module(f"ethotrace.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return ["InputError", *_HOMES]
