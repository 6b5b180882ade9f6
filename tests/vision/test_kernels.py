"""Each compiled loop against a plain twin or an exact answer."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from ethotrace.vision import heading
from ethotrace.vision.appearance import Appearance, blobs
from ethotrace.vision.background import clean_median
from ethotrace.vision.kernels import bridge, crossings, presence_map, shading, tail_cue, trace_edge
from ethotrace.vision.lighting import gain_field

RNG = np.random.default_rng(0)
IMAGE, OTHER = RNG.integers(0, 255, (2, 70, 90)).astype(np.uint8)
ANGLES = np.exp(2j * np.pi * np.arange(40) / 40)
OUTLINE = 45 + 35j + (24 * ANGLES.real + 10j * ANGLES.imag) * np.exp(0.4j)


def at(image, points):
    return map_coordinates(image.astype(float), [points.imag, points.real], order=1, mode="nearest")


def test_presence_is_the_relative_difference_whatever_the_light():
    background = RNG.uniform(120, 220, (40, 50)).astype(np.float32)
    scene = background.copy()
    scene[15:25, 10:40] *= 0.25
    weights = Appearance(coat=40, floor=160, area=1, length=1).weights(background)
    picture = (16 + 0.6 * scene).round().astype(np.uint8)
    whole = (np.pad(x, [(3, 1), (7, 2)], constant_values=9) for x in (background, weights))
    presence, gain = presence_map(picture, *whole, 7, 3, 16, 128)
    assert gain == pytest.approx(0.6, abs=0.01)
    plain = np.clip((background - (picture - 16) / gain) * weights * 128, 0, 255)
    assert np.abs(presence - plain).max() <= 0.501
    assert presence[15:25, 10:40].mean() == pytest.approx(128, abs=2)


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_a_bar_is_bridged_only_where_the_body_is_on_both_sides(turn):
    bars, body = np.zeros((40, 40), bool), np.zeros((40, 40), np.uint8)
    bars[:, 10:14] = bars[:, 20:30] = True  # the second is too wide
    body[15:25, 5:35] = body[30:35, 5:12] = 100
    seen, expected = np.where(bars, 0, body).astype(np.uint8), np.where(bars, 0, body)
    expected[15:25, 10:14] = 100
    window = turn(seen)[2:, 3:].copy()
    bridge(window, crossings(turn(bars).copy(), 6), 3, 2)
    assert np.array_equal(window, turn(expected)[2:, 3:])


def test_the_edge_of_a_soft_disc_is_found_between_pixels():
    y, x = np.indices((60, 60))
    image = np.clip(100 - 50 * (np.hypot(x - 30.3, y - 28.6) - 15.4), 0, 200).round().astype(np.uint8)
    edge, centre, area, core = trace_edge(image, blobs(image > 100, 0)[0].contour, 100.0, 100)
    assert np.abs(edge - (30.3 + 28.6j)) == pytest.approx(15.4, abs=0.05)
    assert np.angle((edge[1:] - centre) / (edge[:-1] - centre)) == pytest.approx(2 * np.pi / 100, rel=0.03)
    assert centre == pytest.approx(30.3 + 28.6j, abs=0.01)
    assert (area, core) == pytest.approx((np.pi * 15.4**2, 200), rel=0.003)


def test_shading_equals_its_plain_twin():
    right, left = (OUTLINE[1:19] + OUTLINE[2:20]) / 2, (OUTLINE[39:21:-1] + OUTLINE[38:20:-1]) / 2
    across = np.array([0.2, 0.3, 0.4])[:, None]
    sides = [
        at(IMAGE, a + (b - a) * across).reshape(3, 6, 3).mean(axis=(0, 2))
        for a, b in ((right, left), (left, right))
    ]
    assert shading(IMAGE, OUTLINE) == pytest.approx(np.r_[sides[0], sides[1][::-1]])
    assert shading(IMAGE, np.roll(OUTLINE, 20)) == pytest.approx(np.roll(shading(IMAGE, OUTLINE), 6))


def test_the_tail_cue_equals_its_plain_twin():
    def strength(end):
        roots = OUTLINE[[end - 1, end, end + 1], None, None]
        rays = np.exp(1j * (np.angle(roots - OUTLINE.mean()) + 0.3 * np.arange(-4, 5)[:, None]))
        points = roots + 48 * rays * np.linspace(0.08, 0.28, 6)
        return max(0, (at(IMAGE, points) - at(OTHER, points)).mean(axis=2).max())

    assert tail_cue(IMAGE, OTHER, OUTLINE) == pytest.approx(strength(20) - strength(0), abs=0.1)


def test_the_gain_field_follows_a_lamp_and_passes_over_the_animal():
    y, x = np.mgrid[-1:1:120j, -1:1:160j]
    background, lamp = RNG.uniform(100, 200, x.shape).astype(np.float32), 0.5 * np.exp(0.2 * x - 0.4 * y**2)
    picture = (background * lamp).astype(np.float32)
    picture[5:35, 5:70] = 10
    assert gain_field(picture, background) == pytest.approx(lamp, rel=0.06)


@given(st.integers(0, 10_000))
def test_passing_messages_finds_the_best_of_all_orientations(seed):
    rng = np.random.default_rng(seed)
    evidence, links = rng.normal(size=7), rng.normal(size=6)
    states = np.array(list(itertools.product([1, -1], repeat=7)))
    best = states[np.argmax(states @ evidence + (states[:, 1:] * states[:, :-1]) @ links)]
    before = heading.messages(evidence[:-1], links, 0.0)
    after = heading.messages(evidence[:0:-1], links[::-1], 0.0)[::-1]
    assert np.sign(before + evidence + after).tolist() == best.tolist()


@pytest.mark.parametrize("shape", [(1, 4, 5), (2, 4, 5), (15, 6, 7), (120, 9)])
def test_the_median_of_a_background_leaves_out_what_is_hidden(shape):
    samples, hidden = RNG.integers(0, 256, shape, np.uint8), RNG.random(shape) < 0.3
    hidden[0] = False
    plain = np.nanquantile(np.where(hidden, np.nan, samples), 0.5, axis=0, method="lower")
    assert np.array_equal(clean_median(samples, hidden, np.arange(len(samples))), plain)
