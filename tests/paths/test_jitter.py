"""Lengths and speeds against the truth, whatever a tracker does to the path."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d

import ethotrace as et
from ethotrace.paths.jitter import jitter_of

FINE_S = np.arange(18001) / 300
NEST = {"name": "nest", "shape": "circle", "centre": (-25, 0), "radius": 25}


def pool(move=lambda z: z, scale=1):
    def pair(z):
        return move(z).real, move(z).imag

    nest = NEST | {"centre": pair(-25 + 0j), "radius": 25 * scale}
    goal = {"centre": pair(30 + 20j), "radius": 5 * scale}
    return et.Arena(shape="circle", centre=pair(0j), radius=75 * scale, width_cm=150, goal=goal, zones=[nest])


def swim(seed, floats=False):
    """A minute of smooth wandering at about 20 cm/s, 300 times a second. It may float for the middle third."""
    rng = np.random.default_rng(seed)
    clock = np.cumsum(gaussian_filter1d(1.0 - floats * (np.abs(FINE_S - 30) < 10), 60)) / 300
    waves = [
        size * np.exp(1j * (rate * clock + rng.uniform(0, 7)))
        for size, rate in ((38, 0.4), (16, -0.7), (5, 1.5))
    ]
    return sum(waves)


def track_of(time_s, place, jitter_cm=0.0, seed=0):
    return et.Track(
        time_s,
        np.c_[place.real, place.imag] + np.random.default_rng(seed).normal(0, jitter_cm, (len(place), 2)),
    )


def measured(track, arena=None):
    return et.watermaze.measures(track, arena or pool(), trial_limit_s=60, probe=True)


@given(
    st.integers(0, 99), st.sampled_from([5, 10, 25, 60]), st.sampled_from([0, 0.1, 0.3, 0.6]), st.booleans()
)
def test_neither_the_rate_nor_jitter_nor_dropouts_change_the_measures(seed, rate_hz, jitter_cm, floats):
    place, rng = swim(seed, floats), np.random.default_rng(seed)
    kept = np.arange(0, len(place), 300 // rate_hz)
    kept = kept[(rng.random(len(kept)) > 0.1) | (kept % 18000 == 0)]
    found, true = (
        measured(track_of(FINE_S[kept], place[kept], jitter_cm, seed)),
        measured(track_of(FINE_S[::5], place[::5])),
    )
    assert found["path_length_cm"] == pytest.approx(
        np.abs(np.diff(place)).sum(), rel=0.03 if jitter_cm else 0.01
    )
    for name in ("speed_cm_s", "mean_distance_cm", "duration_s"):
        assert found[name] == pytest.approx(true[name], rel=0.03), name
    assert found["floating_s"] == pytest.approx(true["floating_s"], abs=1)


@given(
    st.integers(0, 99), st.floats(0, 7), st.sampled_from([0.01, 1, 3.7, 10]), st.sampled_from([0, 7.5, 1000])
)
def test_other_units_a_turn_and_a_shifted_clock_change_nothing(seed, turn, scale, shift_s):
    def move(z):
        return z * scale * np.exp(1j * turn) + scale * (100 + 80j)

    track = track_of(FINE_S[::12], swim(seed)[::12], 0.3, seed)
    moved = measured(track_of(track.time_s + shift_s, move(track.place)), pool(move, scale))
    assert moved.to_dict() == pytest.approx(measured(track).to_dict(), rel=2e-3, abs=0.02, nan_ok=True)


@given(st.integers(0, 99))
def test_absent_rows_are_as_blank_ones(seed):
    track = track_of(FINE_S[::30], swim(seed)[::30], 0.2, seed)
    lost = np.repeat(np.random.default_rng(seed).random(25) < 0.2, 25)[:601] & (
        np.abs(track.time_s - 30) < 29
    )
    blank = et.Track(track.time_s, np.where(lost[:, None], np.nan, track.xy))
    assert measured(blank).to_dict() == pytest.approx(measured(track[~lost]).to_dict(), nan_ok=True)


@pytest.mark.parametrize("rate_hz", [5, 25, 60])
def test_a_floating_animal_swims_nowhere_and_the_raw_sum_is_kept(rate_hz):
    track = track_of(np.arange(60 * rate_hz + 1) / rate_hz, np.full(60 * rate_hz + 1, -30 + 0j), 0.4)
    found = measured(track)
    assert (found["path_length_cm"] < 10, found["floating_s"]) == (True, pytest.approx(60))
    assert found["raw_path_length_cm"] == pytest.approx(track.distance[-1])
    assert np.median(jitter_of(track.time_s, track.xy)) == pytest.approx(0.4, rel=0.2)


def test_whole_pixels_and_repeated_frames_are_jitter_too():
    place = swim(0)
    rounded = track_of(FINE_S[::12], 0.7 * np.round(place[::12] / 0.7))
    repeated = et.Track(FINE_S[:-1:6], np.repeat(track_of(FINE_S[:-1:12], place[:-1:12], 0.3).xy, 2, axis=0))
    for track in (rounded, repeated):
        assert measured(track)["path_length_cm"] == pytest.approx(np.abs(np.diff(place)).sum(), rel=0.03)


def test_jitter_does_not_turn_a_direct_swim_into_a_search():
    time_s = np.arange(361) / 60
    track = track_of(time_s, np.linspace(-70, 30 + 20j, len(time_s)), 0.6)
    assert track.distance[-1] > 2.5 * 75
    assert [span.label for span in et.watermaze.strategies(track, pool())] == ["direct_finding"]
