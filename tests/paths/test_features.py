from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ethotrace.paths.ellipse import enclosing_ellipse, enclosing_ellipses
from ethotrace.paths.features import FEATURES, segment_features
from ethotrace.paths.loops import corners_kept, longest_loop

seeds = st.integers(0, 10_000)
LOOP = np.array([[-50, 0], [30, 0], [30, 20], [0, 20], [0, -50]], dtype=float)  # round a 30 by 20 box


def walk(seed, count=30):
    return np.random.default_rng(seed).normal(0, 8, (count, 2)).cumsum(axis=0)


def described(xy, goal):
    return dict(zip(FEATURES, segment_features(xy, 100, np.array(goal), 5), strict=True))


def test_a_line():
    line = np.c_[np.linspace(0, 80, 801), np.zeros(801)]
    expected = [0.4, 0.4, 1, 0.4, 1, 30 / 80, 1, 0]
    assert list(described(line, (80, 0)).values()) == pytest.approx(expected, abs=2e-3)


def test_a_circle():
    angle = np.linspace(0, 2 * np.pi, 721)
    found = described(30 * np.c_[np.cos(angle), np.sin(angle)], (30, 0))
    assert found.pop("eccentricity") < 0.02
    # Simplifying cuts the corners, which shortens the loop a little.
    assert found.pop("longest_loop") == pytest.approx(2 * np.pi * 0.3, rel=0.04)
    assert list(found.values()) == pytest.approx([0.3, 0, 1 - 1 / np.pi, 0, 0, 1 / 3], abs=2e-3)


def test_a_loop_is_measured_from_its_crossing():
    assert described(LOOP, (0, 0))["longest_loop"] == pytest.approx(1)


@pytest.mark.parametrize(("short_by", "length"), [(39, 160), (41, 0)])
def test_a_nearly_closed_loop_counts(short_by, length):
    xy = np.array([[-50, 0], [30, 0], [30, 50], [0, 50], [0, short_by]], dtype=float)
    assert longest_loop(xy, 4, 40) == pytest.approx(length)


def test_jitter_makes_no_loop():
    xy = np.r_[[[-50, 0]], LOOP[1:4] / 10, [[0, -1], [50, -1]]]
    assert longest_loop(xy, 0.1, 0) == pytest.approx(10)
    assert longest_loop(xy, 4, 0) == 0


def test_a_path_that_never_moves_has_no_features():
    assert np.isnan(list(described(np.ones((5, 2)), (0, 0)).values())).all()


@given(seeds, st.floats(0, 6.28))
def test_features_do_not_change_when_the_pool_is_turned_and_mirrored(seed, angle):
    mirror = np.array([[np.cos(angle), np.sin(angle)], [np.sin(angle), -np.cos(angle)]])
    xy, goal = walk(seed), np.array([20.0, 10.0])
    assert described(xy @ mirror, goal @ mirror) == pytest.approx(described(xy, goal), abs=1e-3)


@pytest.mark.parametrize("height", [1, 1e-5])
def test_the_ellipse_of_a_rectangle_is_root_two_times_its_size(height):
    xy = np.array([[-3, -1], [3, -1], [3, 1], [-3, 1], [1, 0.5], [2, 0]]) * [1, height] + [5, 7]
    centre, minor, major = enclosing_ellipse(xy)
    assert (*centre, minor, major) == pytest.approx((5, 7, height * 2**0.5, 3 * 2**0.5), rel=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_the_ellipse_agrees_with_titteringtons_plain_iteration(seed):
    xy = walk(seed, 15)
    lifted, weights = np.c_[xy, np.ones(15)], np.full(15, 1 / 15)
    for _ in range(3000):
        weights *= np.sum(lifted @ np.linalg.inv((lifted.T * weights) @ lifted) * lifted, axis=1) / 3
    axes = np.sqrt(np.linalg.eigvalsh(2 * np.cov(xy.T, aweights=weights, ddof=0)))
    centre, minor, major = enclosing_ellipse(xy)
    assert (*centre, minor, major) == pytest.approx((*weights @ xy, *axes), abs=0.05)


def plain_corners(xy, first, last, tolerance):
    chord, offsets = xy[last] - xy[first], xy[first:last] - xy[first]
    off = np.linalg.norm(offsets - np.outer((offsets @ chord / (chord @ chord)).clip(0, 1), chord), axis=1)
    if off.max() <= tolerance:
        return {first, last}
    worst = first + off.argmax()
    return plain_corners(xy, first, worst, tolerance) | plain_corners(xy, worst, last, tolerance)


@given(seeds)
def test_simplifying_agrees_with_its_plain_twin(seed):
    xy = walk(seed)
    assert set(np.flatnonzero(corners_kept(xy, 4.0))) == plain_corners(xy, 0, len(xy) - 1, 4)


@given(seeds)
def test_the_longest_loop_agrees_with_its_plain_twin(seed):
    xy, longest = walk(seed, 15), 0
    for i, j in combinations(range(14), 2):
        a, b = np.linalg.solve(np.c_[xy[i + 1] - xy[i], xy[j] - xy[j + 1]], xy[j] - xy[i])
        if j > i + 1 and 0 <= a <= 1 and 0 <= b <= 1:
            crossing = xy[i] + a * (xy[i + 1] - xy[i])
            ring = np.vstack([crossing, xy[i + 1 : j + 1], crossing])
            longest = max(longest, np.linalg.norm(np.diff(ring, axis=0), axis=1).sum())
    assert longest_loop(xy, 0, 0) == pytest.approx(longest)


def test_the_quick_ellipse_is_nearly_the_exact_one():
    walks = np.random.default_rng(0).normal(size=(200, 60, 2)).cumsum(axis=1).cumsum(axis=1)
    exact, quick = enclosing_ellipses(walks), enclosing_ellipses(walks, quick=True)
    assert quick.minor * quick.major == pytest.approx(exact.minor * exact.major, rel=0.002)
    assert quick.major == pytest.approx(exact.major, rel=0.01)
