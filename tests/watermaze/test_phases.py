"""Phases, as probes and moved platforms show them, and each one's time limit."""

import numpy as np
import pandas as pd
import pytest
from commands import ethotrace, read

import ethotrace as et
from ethotrace.assays.watermaze.phases import moves, past_acquisition, phases_of
from ethotrace.model import Recording

PLACES = dict(zip("abcde", 40 * np.exp(1.2j * np.arange(5)), strict=True))


def trials(days, animal="x", shift=0, stated=None):
    """Each word is a day, and each letter a trial's platform. A capital is a probe, and `-` a trial that is missing."""
    found = []
    for day, word in enumerate(days.split(), 1):
        for trial, letter in enumerate(word, 1):
            if letter != "-":
                goal = PLACES[letter.lower()] + shift * day
                place = {"centre": (goal.real, goal.imag), "radius": 5}
                pool = et.Arena(shape="circle", centre=(shift * day, 0), radius=75, goal=place)
                design = {
                    "animal": animal,
                    "day": str(day),
                    "trial": str(trial),
                    "probe": "yes" * letter.isupper(),
                }
                found.append(
                    Recording(
                        f"{animal}{day}.{trial}", (), design | {"phase": (stated or {}).get(day, "")}, pool
                    )
                )
    return found


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        ("aa aa", ""),
        ("ab cd ea", ""),
        ("aa bb cc dd ee", ""),
        ("aa A", "acquisition acquisition probe"),
        ("a aA b bB", "acquisition acquisition probe reversal reversal reversal_probe"),
        ("a a b b c c", "acquisition acquisition reversal reversal reversal_2 reversal_2"),
        ("bc a a", "moving_goal moving_goal acquisition acquisition"),
    ],
)
@pytest.mark.parametrize("shift", [0, 30])
def test_phases_follow_the_platform_and_not_the_camera(days, expected, shift):
    recordings = trials(days, shift=shift)
    found = phases_of(recordings[::-1])
    assert [found[r.id] for r in recordings if found] == expected.split()


def test_each_animal_may_have_its_own_platform_and_may_lack_early_trials():
    found = phases_of([*trials("aa bb"), *trials("bb aa", "y"), *trials("-- bb", "z")])
    assert {name for name, phase in found.items() if phase == "reversal"} == {
        f"{x}2.{n}" for x in "xyz" for n in "12"
    }
    assert not phases_of([*trials("aa aa"), *trials("bb bb", "y")])


def test_a_stated_phase_stands_and_its_platform_is_not_the_first():
    recordings = trials("bb aa", stated={1: "Cued"})
    assert phases_of(recordings) == {"x2.1": "acquisition", "x2.2": "acquisition"}
    assert moves(recordings) == "The platform was moved before day 2, trial 1."


@pytest.mark.parametrize(
    ("days", "stated", "expected"),
    [
        ("a a b b", "acquisition acquisition acquisition reversal", ["x3.1"]),
        ("a aA A", "acquisition acquisition probe", ["x2.2"]),
        ("a aA", "acquisition acquisition", []),
        ("ab cd ea", "acquisition acquisition acquisition", []),
    ],
)
def test_a_phase_that_later_edits_have_left_behind_is_noticed(days, stated, expected):
    assert past_acquisition(trials(days, stated=dict(enumerate(stated.split(), 1)))) == expected


@pytest.fixture
def lab(tmp_path):
    """Trials that all run out of time: at 30 s if cued, at 60 s in training, and at 90 s in the probe."""
    for number, (folder, seconds) in enumerate([("Visible", 30), ("Hidden", 60), ("Probe", 90)] * 3):
        time_s = np.arange(0, seconds + 0.01, 0.2)
        place = (60 + number) * np.exp(1j * (number + 0.3 * time_s))
        (tmp_path / "lab" / folder).mkdir(parents=True, exist_ok=True)
        track = pd.DataFrame({"time": time_s, "x": place.real, "y": place.imag})
        track.to_csv(tmp_path / "lab" / folder / f"{number}.csv", index=False)
    ethotrace("init", tmp_path / "s", tmp_path / "lab", "--assay", "watermaze", "--width-cm", 150)
    return tmp_path / "s"


@pytest.mark.parametrize(("stated", "probe_s"), [("", 90), ("[phase_limits_s]\nProbe = 45", 45)])
def test_init_reads_phases_from_folders_and_each_has_its_limit(lab, stated, probe_s):
    settings = lab / "study.toml"
    settings.write_text(
        settings.read_text().replace("# goal = { centre = [400, 300]", "goal = { centre = [20, 0]") + stated
    )
    assert set(read(lab / "recordings.csv")["phase"]) == {"cued", "acquisition", "probe"}
    measures = et.run(lab, workers=1).tables["measures"]
    assert measures.groupby("phase")["duration_s"].max().to_dict() == {
        "cued": 30,
        "acquisition": 60,
        "probe": probe_s,
    }
    page = (lab / "results/report.html").read_text()
    assert all(words in page for words in ("30 s in cued", "60 s in acquisition", f"{probe_s} s in probe"))
