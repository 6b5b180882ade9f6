"""Everything that the `ethotrace` command does, as functions."""

from ethotrace.api.demonstration import demo
from ethotrace.api.inspection import overlay, sheet
from ethotrace.api.outcome import Outcome
from ethotrace.api.sources import Source
from ethotrace.api.studies import export_labels, import_labels, run, train
from ethotrace.api.videos import emesis, track
from ethotrace.errors import InputError

__all__ = [
    "InputError",
    "Outcome",
    "Source",
    "demo",
    "emesis",
    "export_labels",
    "import_labels",
    "overlay",
    "run",
    "sheet",
    "track",
    "train",
]
