import numpy as np
import pytest

from ethotrace.paths.catalogue import FEATURES, Piece, feature


def piece(xy, hz=1.0, **to_sites):
    xy = np.asarray(xy, dtype=float)
    return Piece(np.arange(len(xy)) / hz, xy, 50 - np.hypot(*xy.T), to_sites)


def measured(path):
    return {name: measure(path) for name, measure in FEATURES.items()}


def test_a_straight_run_from_the_middle():
    assert measured(piece([(0, 0), (10, 0), (20, 0), (30, 0)])) == pytest.approx(
        {"length": 30, "duration": 3, "speed": 10, "pauses": 0}
        | {"focus": 1, "eccentricity": 1, "loops": 0, "curvature": 0, "sinuosity": 0}
        | {"centre_distance": 15, "centre_spread": 20, "wall_distance": 35, "wall_spread": 20}
    )


@pytest.mark.parametrize("samples", [40, 1000])
def test_a_circle_at_any_rate(samples):
    angle = np.linspace(0, 2 * np.pi, samples)
    found = measured(piece(20 * np.c_[np.cos(angle), np.sin(angle)]))
    assert found["curvature"] == pytest.approx(1 / 20, rel=0.01)
    assert found["focus"] == pytest.approx(1 - 1 / np.pi, rel=0.01)
    assert found["eccentricity"] < 0.05


def test_sinuosity_is_benhamous():
    # Strides of 2 and 6 cm that turn by 60°: p = 4, b = 1/2, c = 1/2.
    places = np.cumsum([0, *[2.001, 6 * np.exp(1j * np.pi / 3)] * 3])
    found = feature("sinuosity")(piece(np.c_[places.real, places.imag]))
    assert found == pytest.approx(2 / np.sqrt(4 * (3 + 0.25)), rel=1e-3)


def test_a_loop_is_a_share_of_the_length():
    assert feature("loops")(piece([(0, 0), (20, 0), (20, 10), (10, 10), (10, -10)])) == pytest.approx(40 / 60)


def test_jitter_is_a_pause_and_makes_no_turns():
    xy = np.c_[np.arange(500).clip(max=250), np.zeros(500)] + np.random.default_rng(0).normal(
        0, 0.1, (500, 2)
    )
    found = measured(piece(xy, hz=25))
    assert found["pauses"] == pytest.approx(0.5, abs=0.02)
    assert found["sinuosity"] < 0.1


@pytest.mark.parametrize(
    "xy",
    [
        [(1, 1)] * 2,
        [(0.1, 0.7)] * 30,
        [(0, 0), (5, 5)],
        [(0, 0), (5, 0)] * 4,
        [(0, 0), (1e-12, 0), (0, 1e-12)],
    ],
)
def test_every_feature_is_finite_for_degenerate_pieces(xy):
    assert np.isfinite(list(measured(piece(xy)).values())).all()


def test_sites():
    path = piece([(0, 0)] * 4, nest=np.array([-3.0, -1, 4, 9]))
    assert feature("distance_to:nest")(path) == 2
    assert feature("share_in:nest")(path) == 0.5
    assert np.isnan([feature("share_in:food")(path), feature("distance_to:food")(path)]).all()


@pytest.mark.parametrize("name", ["sped", "share_in", "share_in:", "speed:nest"])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(ValueError, match=r"sinuosity.*share_in:SITE"):
        feature(name)
