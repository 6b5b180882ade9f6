"""The taught tracker's pieces: each compiled loop against a plain twin, and geometry against answers worked by hand."""

import av
import numpy as np
import pytest
import shapely
from encoding import encode
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import correlate

from ethotrace.io.video import scan
from ethotrace.vision.taught import network
from ethotrace.vision.taught.polygons import is_arm
from ethotrace.vision.taught.segmenter import cut
from ethotrace.vision.taught.territory import territory, walled_off
from ethotrace.vision.taught.trimming import Trimmer
from ethotrace.vision.view import View

SIDES = st.integers(1, 20)


@settings(max_examples=25)
@given(SIDES, SIDES, st.integers(1, 5), st.integers(1, 3))
def test_a_layer_is_a_dilated_convolution(height, width, channels, dilation):
    rng = np.random.default_rng(height * width)
    x, weights, bias = (
        rng.normal(size=shape).astype(np.float32)
        for shape in ((channels, height, width), (8, channels, 3, 3), 8)
    )
    spread = np.zeros((8, channels, 2 * dilation + 1, 2 * dilation + 1))
    spread[..., ::dilation, ::dilation] = weights
    plain = [sum(correlate(a, b, float, "constant") for a, b in zip(x, own, strict=True)) for own in spread]
    expected = np.maximum(np.array(plain) + bias[:, None, None], 0)
    assert network.convolve(x, weights, bias, dilation) == pytest.approx(expected, abs=1e-4)


def test_halving_doubling_and_the_inputs():
    rng = np.random.default_rng(0)
    x, shot = rng.normal(size=(3, 6, 10)).astype(np.float32), rng.integers(0, 256, (5, 7, 4), np.uint8)
    assert network.halve(x) == pytest.approx(x.reshape(3, 3, 2, 5, 2).mean(axis=(2, 4)), abs=1e-6)
    assert np.array_equal(network.double(x), x.repeat(2, axis=1).repeat(2, axis=2))
    luma, blue, red, behind = np.moveaxis(shot, 2, 0) + 0.0
    plain = np.log((luma + 8) / 100), blue / 32 - 4, red / 32 - 4, 2 * np.log((luma + 8) / (behind + 8))
    assert network.inputs(shot, 92) == pytest.approx(np.array(plain), abs=1e-5)


def test_the_saved_network_answers_as_the_student_did():
    torch = pytest.importorskip("torch")
    from ethotrace.vision.taught.training import Student

    rng, student = np.random.default_rng(0), Student()
    batch = rng.normal(size=(2, 4, 16, 16)), rng.random((2, 16, 16)), np.ones((2, 16, 16))
    saved = student.learn([[x.astype(np.float32) for x in batch]] * 30, 30)
    shot = rng.integers(60, 200, (24, 32, 4), np.uint8)
    expected = torch.sigmoid(student(torch.from_numpy(network.inputs(shot, 100))[None]))[0].detach().numpy()
    assert expected.std() > 0.01
    assert saved.share(shot, 100) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "codec", "pixels"),
    [("a.mp4", "libx264", "yuv420p"), ("a.mkv", "ffv1", "yuv444p"), ("a.mov", "png", "rgb24")],
)
def test_colour_lies_where_it_is_in_the_picture(tmp_path, name, codec, pixels):
    picture = np.full((96, 128, 3), 120, np.uint8)
    picture[32:64, 48:80] = 200, 90, 90
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(codec, 25, width=128, height=96, pix_fmt=pixels)
        for _ in range(3):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    video = scan(tmp_path / name, None)
    with av.open(str(video.path)) as container:
        planes = video.planes(next(container.decode(video=0)))
    red = cut(View.of(video, None).at_step(2), planes, video.black, (8, 4, 56, 44))[2]
    expected = np.zeros((40, 48), bool)
    expected[12:28, 16:32] = True
    assert np.array_equal(red > 153, expected)


def test_grey_video_has_no_colour(tmp_path):
    frames = [np.full((32, 48), 90, np.uint8)] * 3
    video = scan(encode(tmp_path / "a.mp4", frames), None)
    with av.open(str(video.path)) as container:
        assert (
            np.array(cut(View.of(video, None), video.planes(next(container.decode(video=0))), 0)[1:]) == 128
        ).all()


def roaming(corner, rng, count=120):
    return corner + rng.uniform(5, 45, count) + 1j * rng.uniform(5, 45, count)


def test_each_of_four_boxes_is_one_animals_own():
    rng, corners = np.random.default_rng(0), [0, 50, 50j, 50 + 50j]
    animals = np.array([roaming(corner, rng) for corner in corners])
    samples = [rng.permutation(own)[: 3 if n % 5 == 0 else 4].tolist() for n, own in enumerate(animals.T)]
    assert walled_off(samples)
    for number, own in enumerate(animals):
        inside = territory(samples, own[0], (100, 100))[animals.imag.astype(int), animals.real.astype(int)]
        assert inside.mean(axis=1).tolist() == np.eye(4)[number].tolist()


def test_no_wall_parts_animals_that_mix_or_cuts_off_a_place_that_the_animal_visits():
    rng = np.random.default_rng(0)
    mixing = np.c_[roaming(0, rng), roaming(0, rng)].tolist()
    assert not walled_off(mixing)
    assert territory(mixing, mixing[0][0], (50, 50)).all()
    glint_while_left = [[x, 80 + 20j] for x in roaming(0, rng, 60)] + [[x] for x in roaming(50, rng, 60)]
    assert territory(glint_while_left, 20 + 20j, (50, 100)).all()


@pytest.mark.parametrize(
    ("box", "expected"), [((40, 60, 58, 99), True), ((20, 90, 68, 99), False), ((40, 40, 58, 80), False)]
)
def test_an_arm_reaches_in_but_an_animal_may_lie_along_the_edge(box, expected):
    assert is_arm(shapely.get_coordinates(shapely.box(*box).segmentize(1)), 100, 100, 50) == expected


@pytest.mark.parametrize(("front", "rear", "plain"), [(30, 30, True), (30, 230, False)])
def test_a_loose_outline_is_drawn_in_to_the_coat(front, rear, plain):
    y, x = np.indices((60, 80))
    body = ((x - 40) / 24) ** 2 + ((y - 30) / 11) ** 2 < 1
    picture = np.where(body, np.where(x < 40, front, rear), 140)
    shot = np.dstack([picture, *np.full((2, 60, 80), 128), np.full((60, 80), 140)]).astype(np.uint8)
    loose = shapely.affinity.scale(shapely.Point(40, 30).buffer(1), 26, 13)
    trimmer = Trimmer(shot, loose)
    assert trimmer.plain == plain
    assert loose.area > 1.25 * body.sum()
    assert ((trimmer.share(shadowless=plain) > 127) != body).sum() < 0.04 * body.sum()
