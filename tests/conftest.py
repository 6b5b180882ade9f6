import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings
from matplotlib.figure import Figure

from ethotrace.plot.style import style
from ethotrace.report import saving

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which other people made and which is not in this repository."""
    folder = Path(os.environ.get("ETHOTRACE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real recordings are absent; set ETHOTRACE_DATA to their folder")
    return folder


@pytest.fixture(autouse=True)
def figures_drawn_but_not_printed(request, monkeypatch):
    """Printing figures is most of a small run. Tests marked `figures` get them, as do the fixtures of whole modules."""
    if not request.node.get_closest_marker("figures"):

        def printed(filmed, plot, really=saving.printed):
            with style():
                plot.draw()
            return really(filmed, replace(plot, draw=lambda: Figure((0.1, 0.1))))

        monkeypatch.setattr(saving, "printed", printed)
