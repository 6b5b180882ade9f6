import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ethotrace as et
from ethotrace.assays.activity import in_bins, measure
from ethotrace.assays.openfield.analysis import zone_visits
from ethotrace.assays.roaming import walked_path
from ethotrace.model import Arena, Track

BOX = {"shape": "rectangle", "corners": [[0, 0], [40, 40]], "width_cm": 40}
SQUARE = {"shape": "polygon", "corners": [[0, 0], [40, 0], [40, 40], [0, 40]], "width_cm": 40}
ROUND = {"shape": "circle", "centre": [20, 20], "radius": 20, "width_cm": 40}
DISC = Arena(shape="circle", centre=(0, 0), radius=40, width_cm=80, sector={"angle_deg": 90, "width_deg": 60})


def across(times_s, xs):
    """A walk along the arena's middle, at 25 samples a second."""
    time_s = np.arange(0, times_s[-1] + 0.01, 0.04)
    return time_s, np.c_[np.interp(time_s, times_s, xs), np.full(len(time_s), 20.0)]


def measured(time_s, xy, arena=BOX):
    roam = walked_path(Track(time_s, xy), Arena(**arena))
    return measure(roam, zone_visits(roam))


@pytest.mark.parametrize("arena", [BOX, SQUARE, ROUND])
def test_a_walk_worked_by_hand(arena):
    """At 4 cm/s: into the centre at 2 s, a rest there of 10 s, and out of it at 17 s."""
    nest = {"name": "Nest", "shape": "circle", "centre": [20, 35], "radius": 2}
    row = measured(*across([0, 4, 14, 19], [2, 18, 18, 38]), {**arena, "zones": [nest]})
    expected = {"path_length_cm": 36, "immobile_s": 10, "zone_centre_s": 15, "zone_centre_latency_s": 2}
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=0.3)
    assert (row["zone_centre_entries"], row["zone_nest_entries"], row["zone_nest_reached"]) == (1, 0, 0)


@given(st.integers(0, 1000))
def test_jitter_and_lost_samples_at_an_edge_make_no_entries(seed):
    rng = np.random.default_rng(seed)
    time_s, xy = across([0, 2, 30, 33, 36, 60], [2, 10, 10, 20, 10, 10])
    xy += rng.normal(0, 0.3, xy.shape)
    xy[np.repeat(rng.random(len(xy) // 10 + 1) < 0.15, 10)[: len(xy)] & (time_s > 1)] = np.nan
    assert measured(time_s, xy)["zone_centre_entries"] == 1


def test_a_long_gap_is_neither_an_entry_nor_time_in_the_zone():
    time_s, xy = across([0, 4, 30], [2, 18, 18])
    xy[(time_s > 10) & (time_s < 20)] = np.nan
    row = measured(time_s, xy)
    assert [row["zone_centre_entries"], row["observed_s"], row["zone_centre_s"]] == pytest.approx(
        [1, 20, 18], abs=0.1
    )


@given(st.lists(st.floats(1, 39), min_size=8, max_size=8), st.floats(1, 20))
def test_time_bins_add_up_to_the_whole(xs, cut_s):
    roam = walked_path(Track(*across(np.arange(8) * 3, xs)), Arena(**BOX))
    whole, bins = measure(roam, zone_visits(roam)), in_bins(roam, zone_visits(roam), cut_s)
    for name in ("path_length_cm", "immobile_s", "zone_centre_s", "zone_centre_entries"):
        assert sum(row.get(name, 0) for row in bins) == pytest.approx(whole[name], abs=1e-6)


@pytest.mark.parametrize("rpm", [1, -1])
def test_an_animal_that_sits_on_a_turning_disc(rpm):
    """It starts opposite the sector, and is carried through it from 25 to 35 s of each minute."""
    time_s = np.arange(0, 180.01, 0.04)
    angle = 2 * np.pi * rpm * time_s / 60 - np.pi / 2
    row = et.avoidance.measures(Track(time_s, 30 * np.c_[np.cos(angle), np.sin(angle)]), DISC)
    assert row["rpm"] == pytest.approx(rpm, abs=0.01)
    expected = {
        "entrances": 3,
        "first_entrance_s": 25,
        "longest_avoided_s": 50,
        "sector_1_s": 30,
        "path_length_cm": 0,
        "immobile_s": 180,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=0.2)
    assert np.isnan(row["shocks"])
