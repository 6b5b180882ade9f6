"""Whatever a tracker writes in the place of the animal is lost, and no true sample is."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ethotrace.errors import InputError
from ethotrace.model import Arena, Track
from ethotrace.paths.quality_checks import clean

BOX = Arena(shape="rectangle", corners=((0, 0), (500, 500)), width_cm=50)
POOL = Arena(shape="circle", centre=(0, 0), radius=75, width_cm=150)


def walk(seed, rate=25, seconds=60):
    """A mouse that goes round the box at about 10 cm/s, some 19 cm from its middle."""
    rng, time_s = np.random.default_rng(seed), np.arange(seconds * rate) / rate
    place = (190 + 15 * np.sin(time_s)) * np.exp(1j * (time_s / 2 + rng.uniform(0, 7))) + 250 + 250j
    return time_s, np.c_[place.real, place.imag] + rng.normal(0, 1, (len(time_s), 2))


def swim(rate=25, seconds=60):
    time_s = np.arange(seconds * rate) / rate
    return time_s, 50 * np.c_[np.cos(time_s / 2), np.sin(time_s / 2)]


def lost(time_s, xy, arena=BOX):
    return ~clean(Track(time_s, xy), arena, "x").track.seen


def during(time_s, *spans):
    return np.any([(time_s >= start) & (time_s < end) for start, end in spans], axis=0)


@pytest.mark.parametrize("place", [(0, 0), (-1, -1), (9999, 9999), (640, 480), (250, 250), (499, 1)])
@pytest.mark.parametrize(
    "spans", [[(0, 20)], [(45, 60)], [(10, 35)], [(0, 1), (5, 5.1), (20, 29), (40, 42), (58, 60)]]
)
def test_a_parking_place_is_lost(place, spans):
    for seed, rate in enumerate([10, 25, 60]):
        time_s, xy = walk(seed, rate)
        xy[wrong := during(time_s, *spans)] = place
        assert_array_equal(lost(time_s, xy), wrong)
        assert_array_equal(lost(time_s, xy.round()), wrong)


@pytest.mark.parametrize("arena", [BOX, None])
@pytest.mark.parametrize("rate", [1, 5, 30])
def test_scattered_zeros_are_lost_at_any_rate_and_with_no_arena(arena, rate):
    time_s, xy = walk(rate, rate, 200)
    xy[wrong := np.random.default_rng(rate).random(len(xy)) < 0.15] = 0
    assert_array_equal(lost(time_s, xy, arena), wrong)


def test_a_track_of_nothing_but_zeros_has_no_positions():
    with pytest.raises(InputError, match="0 positions"):
        lost(np.arange(100) / 25, np.zeros((100, 2)))


@pytest.mark.parametrize("seed", range(8))
def test_rests_in_whole_pixels_are_kept(seed):
    rng = np.random.default_rng(seed)
    rate = rng.choice([1, 5, 25])
    _, xy = walk(seed, rate)
    stays = np.where(rng.random(len(xy)) < 0.2 / rate, rng.integers(1, 30 * rate, len(xy)), 1)
    stays[[0, -1]] = 20 * rate
    xy = np.repeat(xy.round(), stays, axis=0)
    checked = clean(Track(np.arange(len(xy)) / rate, xy), BOX, "x")
    assert checked.track.seen.all()
    assert not checked.doubts


def test_swimming_through_the_origin_and_resting_there_is_kept():
    x = np.tile(np.r_[np.arange(-50, 0), np.zeros(100), np.arange(50), np.arange(50, -50, -1)], 4)
    assert not lost(np.arange(len(x)) / 25, np.c_[x, 0 * x], POOL).any()


def test_a_held_position_is_lost_if_it_ends_in_a_jump():
    time_s, xy = walk(0)
    wrong = during(time_s, (10, 15), (30, 31.5))
    xy = xy[np.maximum.accumulate(np.where(wrong, 0, np.arange(len(xy))))]
    assert_array_equal(lost(time_s, xy), wrong)


def test_a_spike_does_not_make_the_rest_before_it_a_hold():
    time_s, xy = walk(0)
    xy = np.r_[xy[:200], np.repeat(xy[200:201], 300, axis=0), xy[200:-300]]
    xy[400] = 500 - xy[400]
    assert np.flatnonzero(lost(time_s, xy)).tolist() == [400]


@pytest.mark.parametrize("rate", [5, 25, 29.97])
def test_absent_rows_are_blank_rows(rate):
    time_s, xy = walk(0, rate)
    wrong = during(time_s, (10, 20)) | (np.random.default_rng(0).random(len(xy)) < 0.15)
    wrong[[0, -1]], xy[wrong & (time_s > 0) & (time_s < time_s[-1])] = False, np.nan
    blank = Track(time_s.round(3), xy, {"nose": xy + 1})
    with_rows, without = (clean(track, BOX, "x") for track in (blank, blank.observed()))
    assert with_rows.doubts == without.doubts == [f"{wrong.mean():.0%} of its samples are lost"]
    assert_allclose(with_rows.track.to_frame(), without.track.to_frame(), atol=0.002)


def test_an_uneven_clock_loses_nothing():
    _, xy = walk(0)
    for steps_s in (
        np.random.default_rng(0).uniform(0.01, 0.07, len(xy)),
        np.resize([0.005, 0.075], len(xy)),
    ):
        assert len(clean(Track(np.cumsum(steps_s), xy), BOX, "x").track) == len(xy)


@pytest.mark.parametrize("spans", [[(10, 10.2)], [(20, 21), (40, 41)], [(0, 1)], [(59, 60)]])
def test_brief_reflections_are_lost(spans):
    time_s, xy = swim()
    xy[wrong := during(time_s, *spans)] *= -1
    assert_array_equal(lost(time_s, xy, POOL), wrong)


def test_a_long_reflection_and_a_lamp_at_the_start_are_lost():
    time_s, xy = swim()
    xy[mirrored := during(time_s, (30, 42))] *= -1
    xy[lamp := during(time_s, (0, 10))] = np.random.default_rng(0).normal((-70, 0), 0.2, (250, 2))
    assert_array_equal(lost(time_s, xy, POOL), mirrored | lamp)


def test_a_jump_that_does_not_come_back_is_refused_unless_it_is_negligible():
    time_s, xy = swim()
    xy[750:] *= -1
    with pytest.raises(InputError, match=r"1 impossible jump of 100 cm in all, the first at 29.96 s"):
        lost(time_s, xy, POOL)
    time_s, xy = swim(seconds=600)
    xy[750:] *= -1
    assert "under 3% of its path" in clean(Track(time_s, xy), POOL, "x").doubts[0]


def test_a_track_that_is_mostly_lost_is_refused_but_a_flickering_one_is_not():
    time_s, xy = swim()
    with pytest.raises(InputError, match=r"for only 19.92 of its 59.96 s"):
        lost(time_s, np.where(during(time_s, (10, 50))[:, None], np.nan, xy), POOL)
    xy[np.arange(len(xy)) % 4 > 0] = np.nan
    assert clean(Track(time_s, xy), POOL, "x").doubts == ["75% of its samples are lost"]


@pytest.mark.parametrize("seconds", [5, 60])
@pytest.mark.parametrize(
    ("clock", "scale", "cause"),
    [
        (25, 1, "frame numbers"),
        (1000, 1, "milliseconds"),
        (1 / 60, 1, "minutes"),
        (1, 0.01, "metres"),
        (1, 1 / 150, "shares of the picture"),
    ],
)
def test_wrong_units_are_refused(seconds, clock, scale, cause):
    time_s, xy = swim(seconds=seconds)
    with pytest.raises(InputError, match=cause):
        lost((time_s * clock).round(6), xy * scale, POOL)


def test_stated_metres_are_converted():
    time_s, xy = swim()
    assert_allclose(clean(Track(time_s, xy / 100, unit="m"), POOL, "x").track.xy, xy)


@pytest.mark.parametrize("rate", [1, 25])
def test_slow_rates_floating_and_direct_swims_pass(rate):
    time_s, xy = swim(rate)
    jitter = np.random.default_rng(0).normal(0, 0.4, xy.shape)
    direct = np.c_[25 * time_s - 60, 0 * time_s][: 4 * rate]
    for path in (xy, jitter, jitter + 30, jitter + np.c_[time_s / 2, 0 * time_s], direct):
        assert not lost(time_s[: len(path)], path, POOL).any()


def test_time_that_a_video_did_not_film_is_not_lost():
    time_s, xy = walk(0)
    paused = Track(time_s + 3600 * (time_s >= 30), xy)
    cleaned = clean(paused, BOX, "x", every_frame=True)
    assert (len(cleaned.track), cleaned.track.seen.all(), cleaned.doubts) == (len(time_s), True, [])
    with pytest.raises(InputError, match="too little to measure"):
        clean(paused, BOX, "x")
