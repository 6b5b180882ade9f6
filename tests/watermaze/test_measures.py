"""Each measure on paths of straight lines and circles, so that its answer is exact."""

import math

import numpy as np
import pandas as pd
import pytest

from ethotrace.assays.chance import against_chance
from ethotrace.assays.watermaze.measures import in_bins, measure
from ethotrace.assays.watermaze.settings import Zones
from ethotrace.assays.watermaze.swims import swim_of
from ethotrace.model import Arena, Circle, Design, Track

POOL = Arena(
    shape="circle",
    centre=(0, 0),
    radius=100,
    width_cm=200,
    goal=Circle(centre=(50, 0), radius=5),
    old_goal=Circle(centre=(-50, 0), radius=5),
)


def swim(*stops, lost=(0, 0), probe=False):
    """`stops` are (time, place), joined by straight lines and sampled at 10 Hz."""
    times_s, places = zip(*stops, strict=True)
    time_s = np.arange(round(10 * times_s[-1]) + 1) / 10
    place = np.where(
        (time_s > lost[0]) & (time_s < lost[1]), np.nan, np.interp(time_s, times_s, np.array(places, complex))
    )
    return swim_of(Track(time_s, np.c_[place.real, place.imag]), POOL, 60, probe=probe)


def check(path, **expected):
    measured = measure(path, Zones())
    assert {name: measured[name] for name in expected} == pytest.approx(expected, abs=0.012, nan_ok=True)


def test_a_straight_swim_that_the_tracker_stops_short_of_the_platform():
    check(
        swim((0, -90), (6.5, 40)),
        found_goal=1,
        latency_s=6.5,
        path_length_cm=130,
        speed_cm_s=20,
        path_efficiency=1,
        heading_error_deg=0,
        mean_distance_cm=75,
        cumulative_distance_cm_s=487.5,
        search_error_cm_s=0,
        corridor_share=1,
        wall_s=0.5,
        floating_s=0,
        goal_zone_s=0.5,
        old_goal_crossings=1,
        old_goal_zone_s=2,
        old_goal_quadrant_share=90 / 130,
    )


def test_a_detour():
    """Two sides of a 3-4-5 triangle, which leave the corridor 10 cm from its middle line."""
    check(
        swim((0, -38), (2.5, 2 + 30j), (5, 42)),
        path_efficiency=0.8,
        heading_error_deg=math.degrees(math.atan(3 / 4)),
        corridor_s=5 / 3,
        wall_s=0,
    )


def test_sitting_on_the_platform_is_not_part_of_the_trial():
    check(swim((0, -50), (5, 50), (40, 50)), found_goal=1, latency_s=4.7, path_length_cm=94, floating_s=0)


def test_an_animal_put_on_the_platform_has_a_latency_of_zero():
    check(swim((0, 50), (9, 50)), found_goal=1, latency_s=0)


def test_floating_is_a_long_stop_and_not_a_short_one():
    path = swim((0, -80j), (2, -40j), (3, -40j), (5, 0), (15, 0), (19, 80j))
    assert measure(path, Zones())["floating_s"] == pytest.approx(10, abs=0.25)


def test_a_gap_is_bridged_for_length_and_left_out_of_times():
    check(
        swim((0, -90j), (9, 90j), lost=(0.2, 4.2)),
        path_length_cm=180,
        duration_s=9,
        observed_s=5,
        wall_s=0.7,
        wall_share=0.14,
    )


def test_a_probe_trial_on_the_ring_of_the_goal():
    """Two and a quarter laps, from the near edge of the goal's quadrant to its far edge."""
    time_s = np.arange(361) / 10
    laps = swim(*zip(time_s, 50 * np.exp(2j * np.pi * (time_s / 16 - 1 / 8)), strict=True), probe=True)
    check(
        laps,
        latency_s=np.nan,
        path_efficiency=np.nan,
        duration_s=36,
        goal_quadrant_s=12,
        opposite_quadrant_share=2 / 9,
        goal_crossings=3,
        adjacent_1_crossings=2,
        opposite_crossings=2,
        adjacent_2_crossings=2,
    )
    assert measure(laps, Zones())["found_goal"] is None


def test_entropy_of_a_circle_about_the_goal():
    """The mean squared distance is r², and each axis has a variance of r²/2."""
    time_s = np.arange(321) / 10
    circle = swim(*zip(time_s, 50 + 30 * np.exp(2j * np.pi * time_s / 8), strict=True), probe=True)
    check(circle, entropy=math.log(900) + math.log(450), mean_distance_cm=29.985)


def test_jitter_at_the_edge_of_a_site_is_one_crossing_and_a_fast_pass_is_not_missed():
    check(
        swim((0, 0), (2, 45.5), (2.2, 44.5), (2.4, 45.5), (2.6, 44.5), (5, 0), probe=True), goal_crossings=1
    )
    check(swim((0, 50 - 8j), (0.1, 50 + 8j), (3, 0), probe=True), goal_crossings=1)


def test_time_bins():
    rows = pd.DataFrame(in_bins(swim((0, -80), (8, 80), probe=True), Zones(bin_s=3)))
    expected = [[0, 3, 3, 60, 100, 0], [3, 6, 3, 60, 40, 2 / 3], [6, 8, 2, 40, 12.5, 1]]
    assert rows.to_numpy() == pytest.approx(np.array(expected), abs=0.01)


def test_probes_against_chance_by_hand():
    """The mean is 0.4 and its standard error 0.1/√3. With 2 degrees of freedom, p = 1 − t/√(t² + 2)."""
    probes = pd.DataFrame(
        {"group": list("aaab"), "animal": list("1234"), "goal_quadrant_share": [0.3, 0.4, 0.5, 0.9]}
    )
    design = Design.of(probes)
    table = against_chance(design.locate(probes), design, "goal_quadrant_share", 0.25)
    assert table["p"].tolist() == pytest.approx([1 - math.sqrt(6.75 / 8.75), np.nan], nan_ok=True)
    assert table["ci_high"][0] == pytest.approx(0.4 + 4.3027 * 0.1 / math.sqrt(3), abs=1e-4)
