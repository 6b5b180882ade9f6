"""The assays, by the name that `study.toml` gives them."""

from typing import Any

from ethotrace.assays.avoidance import AVOIDANCE
from ethotrace.assays.base import Assay
from ethotrace.assays.emesis import EMESIS
from ethotrace.assays.openfield import OPENFIELD
from ethotrace.assays.watermaze import WATERMAZE

ASSAYS: dict[str, Assay[Any]] = {
    "watermaze": WATERMAZE,
    "emesis": EMESIS,
    "openfield": OPENFIELD,
    "avoidance": AVOIDANCE,
}
