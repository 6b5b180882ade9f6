import numpy as np
import pytest

from ethotrace.paths.cutting import by_sinuosity, by_time


def walk(legs, hz, seed=0):
    """Legs of (seconds, cm/s, radians of weaving), with a tracker's jitter."""
    speed, weaving = (np.concatenate([np.full(leg[0] * hz, leg[i]) for leg in legs]) for i in (1, 2))
    time_s = np.arange(len(speed) + 1) / hz
    places = np.cumsum([0, *(speed / hz * np.exp(1j * weaving * np.sin(4 * time_s[1:])))])
    return time_s, np.c_[places.real, places.imag] + np.random.default_rng(seed).normal(
        0, 0.05, (len(places), 2)
    )


def test_windows_of_time():
    time_s = 100 + np.arange(12.0)
    assert by_time(time_s, 5, 0).tolist() == [[0, 5], [5, 11]]
    assert by_time(time_s[:9], 4, 0.5).tolist() == [[0, 4], [2, 6], [4, 8]]
    assert by_time(time_s[:2], 5, 0.5).tolist() == [[0, 1]]
    assert by_time(time_s[:3], 0.1, 0).tolist() == [[0, 1], [1, 2]]
    assert by_time(time_s[:1], 5, 0).shape == (0, 2)


@pytest.mark.parametrize("hz", [5, 25])
@pytest.mark.parametrize("seed", range(3))
def test_planted_changes_and_stops_are_found(hz, seed):
    time_s, xy = walk([(10, 15, 0), (10, 15, 1.2), (10, 15, 0), (5, 0, 0), (10, 15, 1.2)], hz, seed)
    ends, still = by_sinuosity(time_s, xy, scale_cm=15)
    assert still.tolist() == [False, False, False, True, False]
    assert time_s[ends[:, 1]] == pytest.approx([10, 20, 30, 35, 45], abs=0.7)


def test_a_hesitation_is_no_stop_and_a_fidget_ends_none():
    time_s, xy = walk([(40, 1, 0), (5, 0, 0), (40, 1, 0), (30, 0, 0), (3, 1, 0), (30, 0, 0)], hz=5)
    assert by_sinuosity(time_s / 10, xy, scale_cm=15)[1].tolist() == [False, True]


def test_long_moves_overlap_but_stops_stay_whole():
    time_s, xy = np.arange(301.0), np.c_[5.0 * np.arange(301).clip(max=20), np.zeros(301)]
    ends, still = by_sinuosity(time_s, xy, scale_cm=10, overlap=0.5, longest_cm=40)
    assert ends.tolist() == [[0, 8], [4, 12], [8, 16], [12, 20], [20, 300]]
    assert still.tolist() == [False] * 4 + [True]


@pytest.mark.parametrize("samples", [2, 3, 12, 3000])
@pytest.mark.parametrize("longest_cm", [None, 0.5, 30])
def test_segments_tile_any_path(samples, longest_cm):
    rng = np.random.default_rng(samples)
    moving = np.sin(np.arange(samples) / 20)[:, None] > -0.5
    xy = np.cumsum(rng.normal(1, 2, (samples, 2)) * moving, axis=0)
    ends, _ = by_sinuosity(np.arange(samples) / 10, xy, scale_cm=10, longest_cm=longest_cm)
    assert [*ends[:, 0], samples - 1] == [0, *ends[:, 1]]
    assert (ends[:, 0] < ends[:, 1]).all()


def test_bad_settings_are_named():
    with pytest.raises(ValueError, match="overlap"):
        by_time(np.arange(5.0), 2, 1)
    with pytest.raises(ValueError, match="scale_cm"):
        by_sinuosity(np.arange(5.0), np.zeros((5, 2)), scale_cm=0)
