"""The study.toml that a new study starts with."""

import tomllib
from types import SimpleNamespace

import pytest

from ethotrace.io.tracks import ReadOptions
from ethotrace.model import Arena
from ethotrace.study.starting.settings_file import settings_text


@pytest.mark.parametrize("name", ["pool", 'room "2".é', "odd\x7f"])
def test_what_is_known_reads_back_and_the_rest_is_a_comment(name):
    zone = {"name": name, "shape": "rectangle", "corners": [[0, 0], [1, 2.5]]}
    known = {"shape": "circle", "centre": [0.3, 2], "radius": 5, "zones": [zone]}
    draft = SimpleNamespace(trial_limit_s=None, arenas={name: Arena(**known | {"centre": (0.1 + 0.2, 2)})})
    text = settings_text(draft, "watermaze", "", ReadOptions(fps=25), pool=True, needs_arena=True)
    read = tomllib.loads(text)
    assert (read["arenas"], read["tracks"]) == ({name: known}, {"fps": 25})
    assert "\n# trial_limit_s = 60  # a trial this long is a failure\n" in text
    assert "\n# width_cm = 150  # the real width, which sets the scale\n" in text
