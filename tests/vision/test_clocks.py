"""Timestamps that are uneven, absent or that jump must still give each frame its time."""

import re

import numpy as np
import pytest
from commands import ethotrace, read
from encoding import encode, store
from filming import act, follow, misses

from ethotrace.errors import InputError
from ethotrace.io.video import read_frames, scan
from ethotrace.vision.footage import Footage

COUNT = 120
EVEN = np.arange(COUNT)
WRAP = 2**33 // 3000  # in frames


@pytest.fixture(scope="module")
def take():
    return act("", 8, furnished=False)


@pytest.fixture(scope="module")
def frames(take):
    return list(take.frames)


def times(path, fps=None):
    """The time of each frame, which must be the same when reading starts in the middle."""
    (part,) = Footage.join([(scan(path, fps), "")], (), fps).parts
    file_s = [frame.time_s for frame in read_frames(part.video)]
    later = len(file_s) * 3 // 4
    assert [frame.time_s for frame in read_frames(part.video, file_s[later])] == file_s[later:]
    assert part.video.duration_s == pytest.approx(file_s[-1] + part.video.frame_s, abs=1e-3)
    return part.clock(np.array(file_s))


def joined(path, frames, starts, codec="libx264"):
    """Equal pieces end to end, the clock of each starting at its own number of frames."""
    pieces = np.array_split(frames, len(starts))
    path.write_bytes(
        b"".join(
            encode(path, piece, codec, stamps=start + np.arange(len(piece)), g="15").read_bytes()
            for piece, start in zip(pieces, starts, strict=True)
        )
    )
    return path


UNEVEN = {
    "alternating": EVEN * 3 // 2,
    "alternating, odd count": np.arange(COUNT + 1) * 3 // 2,
    "slower half": np.r_[0:60, 60:180:2],
    "bursts": EVEN // 4 * 12 + EVEN % 4,
    "jitter": np.cumsum(np.random.default_rng(0).integers(1, 5, COUNT)),
}


@pytest.mark.parametrize("kind", UNEVEN)
def test_uneven_stamps_hold_unless_the_true_rate_is_stated(tmp_path, frames, kind):
    stamps = UNEVEN[kind]
    path = encode(tmp_path / "uneven.mp4", frames[: len(stamps)], stamps=stamps, g="15")
    assert times(path) == pytest.approx((stamps - stamps[0]) / 30, abs=1e-3)
    assert times(path, 20) == pytest.approx(np.arange(len(stamps)) / 20, abs=1e-3)


@pytest.mark.parametrize(("stated", "lost"), [(30, [50]), (30, range(3, 110, 5)), (25, [20, 21, 70])])
def test_a_stated_rate_leaves_dropped_frames_as_gaps(tmp_path, frames, stated, lost):
    kept = np.delete(EVEN, list(lost))
    path = encode(tmp_path / "dropped.mp4", [frames[n] for n in kept], stamps=kept, fps=stated)
    assert times(path, 30) == pytest.approx(kept / 30, abs=1e-3)


@pytest.mark.parametrize(("name", "codec"), [("a.ts", "libx264"), ("a.mpg", "mpeg2video")])
@pytest.mark.parametrize(
    ("starts", "by_s"),
    [
        ((30, 108_090), [3600]),
        ((108_030, 90), [-3600]),
        ((30, 81), [-0.3]),
        ((30, 30), [-2]),
        ((30, 970, 110), [30, -30]),
        ((WRAP - 70, WRAP - 10), []),
    ],
    ids=["forward", "back", "a little back", "restart", "there and back", "wrap"],
)
def test_frames_run_on_across_a_jump_of_the_clock(tmp_path, frames, name, codec, starts, by_s):
    path = joined(tmp_path / name, frames[:COUNT], starts, codec)
    assert times(path) == pytest.approx(EVEN / 30, abs=1e-3)
    assert [size_s for _, size_s in scan(path).jumps_s] == pytest.approx(by_s, abs=0.1)


def test_every_frame_is_tracked_across_a_jump_which_is_named(tmp_path, take, frames):
    video = follow(joined(tmp_path / "jump.ts", frames, (0, 108_120)), chunk_s=3)
    assert misses(video, take.centre).max() < 2.5
    (note,) = video.notes
    assert re.match(r"jump.ts: its clock jumps forward by 3,(600.0|599.9) s at 4.0 s", note)


def test_a_leap_over_which_the_animal_moved_is_a_gap(tmp_path, frames):
    stamps = np.r_[0:60, 960:1020]
    path = encode(tmp_path / "paused.ts", frames[:60] + frames[180:], stamps=stamps)
    assert times(path) == pytest.approx(stamps / 30, abs=1e-3)


@pytest.mark.parametrize("name", ["triggered.ts", "triggered.mkv"])
def test_a_triggered_camera_keeps_its_times_and_is_tracked(tmp_path, take, frames, name):
    stamps = np.arange(240) + np.arange(240) // 48 * 9000
    video = follow(encode(tmp_path / name, frames, stamps=stamps, g="24"))
    assert video.track().time_s == pytest.approx(stamps / 30, abs=2e-3)
    assert misses(video, take.centre).max() < 2.5
    assert "1.6–301.6 s" in video.notes[0]


def test_a_triggered_camera_keeps_its_pauses_when_its_clock_is_set_back(tmp_path, frames):
    path = joined(tmp_path / "a.ts", frames[:100], (9000, 9920, 10_840, 11_760, 30))
    assert times(path) * 30 == pytest.approx(EVEN[:100] + 900 * np.minimum(EVEN[:100] // 20, 3), abs=0.01)


@pytest.mark.parametrize("name", ["a.264", "a.h264", "a.265", "a.hevc"])
def test_a_bare_stream_has_the_rate_that_it_states(tmp_path, frames, name):
    options = {} if "264" in name else {"codec": "libx265", "x265-params": "log-level=none"}
    path = encode(tmp_path / ("b.h264" if "264" in name else "b.hevc"), frames[:20], **options)
    path = path.rename(tmp_path / name)
    assert times(path) == pytest.approx(EVEN[:20] / 30, abs=1e-3)
    assert times(path, 12) == pytest.approx(EVEN[:20] / 12, abs=1e-3)


def test_no_rate_is_assumed_for_a_bare_stream_that_states_none(tmp_path, frames):
    options = {"x265-params": "log-level=none:vui-timing-info=0"}
    path = encode(tmp_path / "a.hevc", frames[:20], "libx265", **options)
    assert "--fps" in ethotrace("track", path, "-o", tmp_path / "out.csv", fails=True)
    assert times(path, 12) == pytest.approx(EVEN[:20] / 12, abs=1e-3)


def test_a_gif_has_the_times_of_its_delays_and_needs_a_rate_without_them(tmp_path, take, frames):
    path = store(tmp_path / "walk.gif", frames[:COUNT], "gray", "gif")
    ethotrace("track", path, "--workers", 1, "-o", tmp_path / "out.csv")
    track = read(tmp_path / "out.csv")
    assert track["time_s"].to_numpy() == pytest.approx(EVEN / 30, abs=0.01)  # delays are in hundredths
    assert np.abs(track["x"] + 1j * track["y"] - take.centre[:COUNT]).max() < 2.5
    path.write_bytes(re.sub(rb"(?s)(\x21\xf9\x04.)[\x03\x04]\0", b"\\1\0\0", path.read_bytes()))
    with pytest.raises(InputError, match="--fps"):
        scan(path)
    assert times(path, 30) == pytest.approx(EVEN / 30, abs=1e-3)
