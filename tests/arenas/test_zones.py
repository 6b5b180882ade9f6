"""Zones at the wall and narrow ones; and sessions of unequal length."""

import numpy as np
import pandas as pd
import pytest

import ethotrace as et

BOX = {"shape": "rectangle", "corners": [(0, 0), (50, 50)], "width_cm": 50}


def laps(from_wall_cm, rate_hz, jitter_cm=0.0):
    """Ten laps of the box at 10 cm/s, from the middle of a side."""
    low, high = from_wall_cm, 50 - from_wall_cm
    stops = np.array(
        [
            25 + 1j * low,
            *[high + 1j * low, high + 1j * high, low + 1j * high, low + 1j * low] * 10,
            25 + 1j * low,
        ]
    )
    along_cm = np.r_[0, np.cumsum(np.abs(np.diff(stops)))]
    time_s = np.arange(0, along_cm[-1] / 10, 1 / rate_hz)
    place = np.interp(10 * time_s, along_cm, stops)
    return et.Track(
        time_s, np.c_[place.real, place.imag] + np.random.default_rng(0).normal(0, jitter_cm, (len(place), 2))
    )


def in_zone(track, corners):
    found = et.zones.measures(
        track, et.Arena(**BOX, zones=[{"name": "z", "shape": "rectangle", "corners": corners}])
    )
    return found["zone_z_s"], found["zone_z_entries"]


@pytest.mark.parametrize("from_wall_cm", [-0.3, 0.1, 0.5, 3])
@pytest.mark.parametrize("drawn_from", [-5, 0, 0.3])
def test_a_corner_holds_the_time_along_its_walls(from_wall_cm, drawn_from):
    seconds, entries = in_zone(laps(from_wall_cm, 25, 0.1), [(drawn_from, drawn_from), (10, 10)])
    assert (seconds, entries) == (pytest.approx(2 * (10 - from_wall_cm), rel=0.03), 10)


@pytest.mark.parametrize("rate_hz", [5, 25])
@pytest.mark.parametrize("width_cm", [0.5, 1.5])
def test_a_narrow_strip_holds_each_crossing(rate_hz, width_cm):
    seconds, entries = in_zone(laps(5, rate_hz), [(10, 0), (10 + width_cm, 50)])
    assert (seconds, entries) == (pytest.approx(2 * width_cm, rel=0.03), 20)


def test_a_stay_just_inside_an_edge_is_a_visit():
    time_s = np.arange(0, 20, 0.1)
    track = et.Track(time_s, np.c_[np.interp(time_s, [0, 2, 12, 14], [30, 19.5, 19.5, 30]), np.full(200, 25)])
    assert in_zone(track, [(5, 5), (20, 45)]) == (pytest.approx(10.2, abs=0.05), 1)


def test_totals_over_unequal_times_are_compared_per_minute_or_cut_to_one_duration(tmp_path):
    for n in range(8):
        time_s = np.arange(0, 60 + 20 * (n >= 4) + 0.01, 0.2)
        place = 25 + 25j + 15 * np.exp(1j * (time_s * (0.5 + n % 4 / 100) + np.pi * (n >= 4)))
        et.Track(time_s + 3 * n, np.c_[place.real, place.imag]).to_frame().to_csv(
            tmp_path / f"{n}.csv", index=False
        )
    design = {
        "recording": range(8),
        "file": [f"{n}.csv" for n in range(8)],
        "animal": range(8),
        "group": list("aaaabbbb"),
    }
    pd.DataFrame(design).to_csv(tmp_path / "recordings.csv", index=False)
    arena = '[arenas.box]\nshape = "rectangle"\ncorners = [[0, 0], [50, 50]]\nwidth_cm = 50\n[motifs]\ncount = 1\n'
    (tmp_path / "study.toml").write_text(f'assay = "openfield"\n{arena}')
    outcome = et.run(tmp_path, workers=1)
    assert "set `duration_s = 60`" in " ".join(outcome.notes)
    rows = et.compare(tmp_path / "results/measures.csv", "group").tables["comparisons"].set_index("measure")
    assert rows.loc[["path_length_cm", "raw_path_length_cm"], "p"].min() > 0.99
    assert outcome.tables["comparisons"]["effect_type"][0] == "difference per minute observed"

    (tmp_path / "study.toml").write_text(f'assay = "openfield"\nduration_s = 60\n{arena}')
    outcome = et.run(tmp_path, workers=1)
    assert (outcome.notes, outcome.tables["measures"]["duration_s"].round(6).unique().tolist()) == ([], [60])
    assert outcome.tables["comparisons"].loc[0, ["effect_type", "p"]].tolist() == [
        "difference",
        pytest.approx(1, abs=0.01),
    ]
