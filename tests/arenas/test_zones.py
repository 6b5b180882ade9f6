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


def strip(name, left, right, **more):
    return {"name": name, "shape": "rectangle", "corners": [(left, 0), (right, 50)], **more}


def along_x(*stops_cm):
    """At 10 cm/s, with the nose 4 cm ahead in x and the tail base 4 cm behind."""
    along_s = np.r_[0, np.cumsum(np.abs(np.diff(stops_cm)))] / 10
    time_s = np.arange(0, along_s[-1] + 0.01, 0.04)
    xy = np.c_[np.interp(time_s, along_s, stops_cm), np.full(len(time_s), 25)]
    return et.Track(time_s, xy, {"Snout": xy + np.array([4, 0]), "tailbase": xy - np.array([4, 0])})


def visits_to(track, *zones):
    found = et.zones.visits(track, et.Arena(**BOX, zones=zones))
    return np.round(np.c_[found.start_s, found.end_s], 1).tolist()


def test_shapes_of_one_name_are_one_zone_with_no_edge_between_them():
    zones = strip("z", 10, 15), strip("z", 15.1, 20), strip("z", 18, 25), strip("z", 35, 40)
    assert visits_to(along_x(5, 45), *zones) == [[0.5, 2], [3, 3.5]]
    with pytest.raises(ValueError, match="`by` the same part"):
        et.Arena(**BOX, zones=[strip("z", 0, 5), strip("z", 9, 12, by="nose")])
    with pytest.raises(ValueError, match="`name` of its own"):
        et.Arena(**BOX, zones=[strip("z", 0, 5), strip("Z", 9, 12)])


def test_a_zone_is_entered_by_the_part_that_it_names():
    track = along_x(5, 45)
    assert visits_to(track, strip("z", 20, 35, by="nose")) == [[1.1, 2.6]]
    assert visits_to(track, strip("z", 20, 35, by="nose", within_cm=2)) == [[0.9, 2.8]]
    assert visits_to(track, strip("z", 20, 35, by="body")) == [[1.9, 2.6]]


def test_the_whole_body_enters_once_however_often_its_nose_looks_out():
    track, zone = along_x(5, 34, 28, 34, 28, 5, 22, 5), strip("z", 20, 35, by="body")
    assert visits_to(track, zone) == [[1.9, 5.1]]
    assert et.zones.measures(track, et.Arena(**BOX, zones=[zone]))["zone_z_s"] == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize(
    ("corners", "has_centre"),
    [
        ([(0, 20), (10, 0), (40, 0), (50, 20), (40, 40), (10, 40)], True),
        ([(0, 20), (50, 20), (50, 30), (0, 30)], False),
        ([(0, 20), (50, 20), (50, 30), (30, 30), (30, 50), (20, 50), (20, 30), (0, 30)], False),
    ],
)
def test_only_an_open_floor_gets_a_centre(corners, has_centre):
    found = et.openfield.measures(along_x(5, 45), et.Arena(shape="polygon", corners=corners, width_cm=50))
    assert ("zone_centre_s" in found) == has_centre


def test_the_time_in_a_hand_is_no_part_of_the_session():
    track = along_x(5, 45, 5)
    held = np.c_[90 + np.sin(np.arange(100)), np.full(100, 25)]
    found = et.openfield.measures(
        et.Track(np.arange(100 + len(track)) / 25, np.r_[held, track.xy]), et.Arena(**BOX)
    )
    assert found[["duration_s", "path_length_cm"]].tolist() == pytest.approx([8, 80], rel=0.01)
