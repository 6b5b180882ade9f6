"""One simulated walk, saved in many ways, must give the same track."""

from fractions import Fraction
from itertools import islice

import av
import numpy as np
import pytest
from commands import ethotrace, read
from encoding import encode, weave
from filming import act, follow, misses, table

from ethotrace.errors import InputError
from ethotrace.io import video as videos
from ethotrace.io.video import reading

COUNT = 300


@pytest.fixture(scope="module")
def take():
    return act("", COUNT / 30, furnished=False, height=180)


@pytest.fixture(scope="module")
def frames(take):
    return list(take.frames)


def assert_right(video, take, numbers=slice(None), times_s=None):
    times_s = take.motion.time_s[numbers] if times_s is None else times_s
    assert video.track().time_s == pytest.approx(times_s, abs=2e-3)
    assert misses(video, take.centre[numbers]).max() < 2.5


FORMS = {
    "b-frames.mp4": {"g": "40"},
    "open-gop.mkv": {"g": "40", "x264-params": "open-gop=1"},
    "avchd.mts": {"g": "15", "stamps": np.arange(COUNT) + 1000},
    "b-frames.avi": {"g": "40"},
    "xvid.avi": {"codec": "mpeg4", "bf": "2"},
    "mjpeg.avi": {"codec": "mjpeg"},
    "movie-maker.wmv": {"codec": "wmv2"},
    "wide.mpg": {"codec": "mpeg2video", "bf": "2", "aspect": Fraction(4, 3)},
    "wide.mp4": {"aspect": Fraction(3, 2)},
    "phone-90.mp4": {"turn": 90},
    "phone-180.mov": {"turn": 180},
    "phone-270.mp4": {"turn": 270},
    "bare.h264": {},
    "hevc.mp4": {"codec": "libx265", "g": "40", "x265-params": "log-level=none"},
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_every_frame_in_its_place_at_its_time(tmp_path, take, frames, name):
    video = follow(encode(tmp_path / name, frames, **FORMS[name]), chunk_s=2.9)
    assert_right(video, take)
    assert video.notes == ()
    time_s, picture = next(video.footage.pictures(7, 8))
    assert time_s == pytest.approx(7, abs=2e-3)
    assert np.abs(picture[:, :240, 0].astype(int) - frames[210][:, : picture.shape[1]]).mean() < 8


def test_interlaced_video(tmp_path):
    take = act("", COUNT / 30, fps=60, furnished=False)
    path = encode(tmp_path / "camcorder.mpg", weave(take.frames), "mpeg2video", interlaced=True, bf="2")
    assert_right(follow(path, chunk_s=3), take, slice(None, None, 2))


@pytest.mark.parametrize("name", ["vfr.mp4", "vfr.mkv", "dropped.avi", "dropped.ts"])
def test_dropped_frames_and_a_changing_rate_keep_true_times(tmp_path, take, frames, name):
    kept = np.r_[0:60, 64:100, 100:200:2, 230:COUNT]
    codec = "mpeg4" if name.endswith("avi") else "libx264"
    video = follow(encode(tmp_path / name, [frames[i] for i in kept], codec, stamps=kept, g="30"), chunk_s=3)
    assert_right(video, take, kept)
    assert "6.6–7.7 s" in video.notes[0]
    assert video.observed.total_s == pytest.approx(10 - 31 / 30, abs=0.01)


def test_a_wrong_count_in_the_header_is_ignored(tmp_path, take, frames):
    path = encode(tmp_path / "lying.avi", frames, "mpeg4")
    content = bytearray(path.read_bytes())
    for tag, offset in ((b"avih", 24), (b"strh", 40)):
        at = content.index(tag) + offset
        content[at : at + 4] = (99_999).to_bytes(4, "little")
    path.write_bytes(content)
    assert_right(follow(path), take)


def test_a_wrong_rate_can_be_corrected(tmp_path, take, frames):
    assert_right(follow(encode(tmp_path / "lying.avi", frames, "mpeg4", fps=25), fps=30, chunk_s=4), take)


def test_a_track_is_in_pixels_and_has_the_nose_and_tail_base_on_request(tmp_path, frames):
    video = follow(encode(tmp_path / "clip.mp4", frames), chunk_s=4)
    plain, full, outlines = video.track(), video.track(points=True), video.outlines()
    assert (plain.unit, plain.points, full.unit) == ("px", {}, "px")
    np.testing.assert_array_equal(full.xy, plain.xy)
    np.testing.assert_array_equal(full.points["nose"], outlines.points[:, 0])
    np.testing.assert_array_equal(full.points["tail_base"], outlines.points[:, 20])


def test_a_clock_that_restarts_goes_on(tmp_path, take, frames):
    halves = [encode(tmp_path / f"{i}.ts", frames[i : i + 150], "mpeg2video").read_bytes() for i in (0, 150)]
    (tmp_path / "joined.ts").write_bytes(b"".join(halves))
    video = follow(tmp_path / "joined.ts", chunk_s=4)
    assert video.track().time_s == pytest.approx(take.motion.time_s, abs=2e-3)
    assert misses(video, take.centre).max() < 2.5
    (note,) = video.notes
    assert "its clock jumps back by 5.0 s at 5.0 s" in note


def test_parts_lie_on_one_clock_with_the_stated_gaps(tmp_path, take, frames):
    for number, first in ((1, 0), (2, 100), (10, 200)):
        encode(tmp_path / f"part{number}.mpg", frames[first : first + 100], "mpeg2video", bf="2")
    as_a_shell_lists_them = sorted(tmp_path.glob("part*"))
    ethotrace(
        "track", *as_a_shell_lists_them, "--gap", 0, "--gap", 60, "--workers", 1, "-o", tmp_path / "out.csv"
    )
    track = read(tmp_path / "out.csv")
    assert track["frame"].tolist() == list(range(COUNT))
    assert track["time_s"].to_numpy() == pytest.approx(
        take.motion.time_s + 60 * (track["frame"] >= 200), abs=1e-3
    )
    assert np.abs(track["x"] + 1j * track["y"] - take.centre).max() < 2.5
    assert not list(tmp_path.glob(".*"))


def test_a_file_whose_seeking_is_broken_is_read_from_its_start(tmp_path, take, frames, monkeypatch):
    seek = reading._seek
    monkeypatch.setattr(
        reading, "_seek", lambda *how: (x._replace(time_s=x.time_s - 0.5) for x in seek(*how))
    )
    video = follow(encode(tmp_path / "odd.mp4", frames, g="40"), chunk_s=3)
    assert not video.footage.parts[0].video.seekable
    assert_right(video, take)


@pytest.mark.parametrize(
    ("name", "options"),
    [("cut.mp4", {"container": {"movflags": "faststart"}}), ("cut.mkv", {}), ("cut.avi", {"codec": "mpeg4"})],
)
def test_a_truncated_part_gives_what_is_left_and_keeps_the_clock(tmp_path, take, frames, name, options):
    first = encode(tmp_path / name, frames[:200], g="30", **options)
    first.write_bytes(first.read_bytes()[: first.stat().st_size * 6 // 10])
    video = follow(first, encode(tmp_path / f"next-{name}", frames[200:], **options))
    numbers = np.round(video.track().time_s * 30).astype(int)
    assert 90 < np.sum(numbers < 200) < 150
    assert numbers[-100:].tolist() == list(range(200, COUNT))
    assert np.mean(misses(video, take.centre[numbers]) < 2.5) > 0.98
    assert "–6.7 s" in video.notes[0]


@pytest.mark.parametrize("name", ["hole.mp4", "hole.ts", "hole.mkv", "hole.mpg"])
def test_frames_after_a_corrupt_stretch_are_read_and_the_loss_is_named(tmp_path, take, frames, name):
    path = encode(tmp_path / name, frames, "mpeg2video" if name.endswith("mpg") else "libx264", g="15")
    content = bytearray(path.read_bytes())
    content[len(content) * 4 // 10 : len(content) // 2] = bytes(len(content) // 2 - len(content) * 4 // 10)
    path.write_bytes(content)
    video = follow(path, chunk_s=3)
    numbers = np.round(video.track().time_s * 30).astype(int)
    off = misses(video, take.centre[numbers])
    assert numbers[-60:].tolist() == list(range(240, COUNT))
    assert np.sum(off < 2.5) > 200
    assert not np.any(np.isfinite(off) & (off > 8)), "a damaged frame must not give a wrong place"
    assert name in video.notes[0]


def test_frames_lost_from_an_avi_do_not_make_the_later_ones_early(tmp_path, take, frames):
    path = encode(tmp_path / "walk.avi", frames, "mpeg4", g="15")
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 20_000] = bytes(20_000)
    path.write_bytes(content)
    times_s = [frame.time_s for frame in videos.read_frames(videos.scan(path))]
    assert len(times_s) < COUNT
    assert times_s[-1] == pytest.approx((COUNT - 1) / 30, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", b"Day 1: cisplatin at 09:45.\n" * 500),
        ("empty.mp4", b""),
        ("noise.avi", np.random.default_rng(0).bytes(50_000)),
        ("list.mp4", b"ffconcat version 1.0\nfile other.mp4\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_video_is_refused(tmp_path, frames, name, content):
    encode(tmp_path / "other.mp4", frames[:5])
    (tmp_path / name).write_bytes(content)
    assert f"{name} is not a video" in ethotrace(
        "track", tmp_path / name, "-o", tmp_path / "out.csv", fails=True
    )
    assert {path.name for path in tmp_path.iterdir()} == {name, "other.mp4"}


def test_parts_of_different_sizes_are_refused(tmp_path, frames):
    with pytest.raises(InputError, match="differ in picture size"):
        follow(
            encode(tmp_path / "a.mp4", frames[:9]), encode(tmp_path / "b.mp4", [x[:96] for x in frames[:9]])
        )


def test_seeking_in_the_box_video_gives_the_true_frame(data):
    with av.open(str(data / "video/box.mp4")) as container:
        truth = next(islice(container.decode(video=0), 600, None))
    video = videos.scan(data / "video/box.mp4")
    frame = next(videos.read_frames(video, truth.time - 0.01)).picture
    assert np.array_equal(video.luma(frame), video.luma(truth))


def test_an_empty_chamber_has_no_animal(data, tmp_path):
    track = table(follow(data / "video/empty.wmv", cache=tmp_path))
    assert (len(track), track["x"].count()) == (298, 0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["latin.mkv", "latin.avi", "latin.mp4"])
def test_metadata_need_not_be_utf8(tmp_path, frames, name):
    path = encode(tmp_path / name, frames[:5], "mpeg4", title="K?fig")
    path.write_bytes(path.read_bytes().replace(b"K?fig", "Käfig".encode("latin-1")))
    assert len(list(videos.read_frames(videos.scan(path)))) == 5
