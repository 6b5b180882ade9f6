"""However a picture is turned, mirrored or scaled in its file, it must be seen as a player shows it."""

from fractions import Fraction

import av
import numpy as np
import pytest
from encoding import save_images, store
from filming import act, follow, misses

from ethotrace.io.video import read_frames, scan
from ethotrace.shape.landmarks import as_complex, signed_area
from ethotrace.vision.footage import Footage, displayed

# FFmpeg's display matrix (a, b, c, d), and what a player then does to the stored picture
ORIENTATIONS = {
    (1, 0, 0, 1): lambda x: x,
    (-1, 0, 0, 1): np.fliplr,
    (1, 0, 0, -1): np.flipud,
    (-1, 0, 0, -1): lambda x: np.rot90(x, 2),
    (0, -1, 1, 0): np.rot90,
    (0, 1, -1, 0): lambda x: np.rot90(x, -1),
    (0, 1, 1, 0): np.transpose,
    (0, -1, -1, 0): lambda x: np.rot90(x, 2).T,
}


@pytest.fixture(scope="module")
def take():
    return act("", 4, furnished=False)


@pytest.fixture(scope="module")
def frames(take):
    return list(take.frames)


def first_picture(video):
    frame = next(read_frames(video)).picture
    return video.luma(frame).astype(int), displayed(video, frame)[..., 1].astype(int)


@pytest.mark.parametrize("aspect", [1, 2])
@pytest.mark.parametrize("matrix", ORIENTATIONS, ids=str)
def test_each_orientation_is_shown_as_players_show_it(tmp_path, matrix, aspect):
    ramp = np.add.outer(3 * np.arange(32), 2 * np.arange(48)).astype(np.uint8)
    path = store(tmp_path / "a.mov", [ramp] * 2, "gray", "png", matrix=matrix, aspect=Fraction(aspect))
    expected = ORIENTATIONS[matrix](ramp.repeat(aspect, axis=1))
    assert np.abs(first_picture(scan(path))[1] - expected).max() <= 1


def test_a_mirrored_video_keeps_the_animals_right_side_on_its_right(tmp_path, take, frames):
    video = follow(store(tmp_path / "a.mov", [x.T for x in frames], "gray", "png", matrix=(0, 1, 1, 0)))
    points = as_complex(video.outlines().points)
    assert misses(video, take.centre).max() < 2.5
    assert (signed_area(points) > 0).all()
    assert np.median(np.abs(points[:, 0] - as_complex(take.outlines().points)[:, 0])) < 5


def deep(picture, bits, form="gray16le"):
    values = picture.astype(np.uint16) << (bits - 8)
    if form.startswith("yuv"):
        return np.dstack([values, *[np.full_like(values, 2**15)] * 2])
    return values if form.startswith("gray") else np.dstack([values] * 3)


@pytest.mark.parametrize("bits", [8, 10, 12, 14])
@pytest.mark.parametrize(
    ("form", "codec", "stored_as"),
    [
        ("gray16le", "ffv1", None),
        ("gray16le", "png", "gray16be"),
        ("rgb48le", "ffv1", "gbrp16le"),
        ("rgb48le", "png", "rgb48be"),
        ("yuv444p16le", "ffv1", None),
    ],
)
def test_few_bits_in_a_deep_format_fill_the_scale(tmp_path, frames, bits, form, codec, stored_as):
    picture = deep(frames[0], bits, form)
    picture[3, 3] = 2**16 - 1  # a hot pixel
    video = scan(
        store(
            tmp_path / f"a.{'mkv' if codec == 'ffv1' else 'mov'}",
            [picture] * 2,
            form,
            codec,
            stored_as=stored_as,
        )
    )
    for shown in first_picture(video):
        assert np.abs(shown - frames[0])[5:].max() <= 2


def test_one_scale_serves_a_recording_whose_light_changes(tmp_path, frames):
    dim, bright = deep(frames[0], 10), deep(frames[0], 12)
    parts = [
        store(tmp_path / "1.mkv", [dim] * 5, "gray16le"),
        store(tmp_path / "2.mkv", [dim] * 15 + [bright] * 3, "gray16le"),
        save_images(tmp_path / "3", [dim] * 2, "{}.tif"),
    ]
    for part in Footage.join([(scan(path, 30), "") for path in parts], (), None).parts:
        assert np.abs(first_picture(part.video)[0] - frames[0] / 4).max() <= 1


def test_twelve_bits_are_tracked_with_a_background_of_twelve_bits(tmp_path, take, frames):
    path = store(tmp_path / "a.mkv", [deep(x, 12) for x in frames], "gray16le")
    save_images(tmp_path, [deep(np.max(frames, axis=0), 12)], "empty{}.png")
    assert misses(follow(path, background=tmp_path / "empty0.png", chunk_s=1.5), take.centre).max() < 2.5


def test_a_picture_whose_rows_run_upwards_in_memory(tmp_path, frames):
    video = scan(store(tmp_path / "a.mkv", frames[:2], "gray"))
    graph = av.filter.Graph()
    source = graph.add_buffer(
        width=video.width, height=video.height, format="gray", time_base=Fraction(1, 30)
    )
    graph.link_nodes(source, graph.add("vflip"), graph.add("buffersink")).configure()
    graph.push(av.VideoFrame.from_ndarray(frames[0], "gray"))
    flipped = graph.pull()
    assert flipped.planes[0].line_size < 0
    assert np.array_equal(video.luma(flipped), frames[0][::-1])
