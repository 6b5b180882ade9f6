"""A stored tracker in simulated recordings that it was not taught on."""

import cv2
import numpy as np
import pytest
from filming import follow, misses
from pointing import STORED, hooded

from ethotrace.errors import InputError
from ethotrace.io.encode import write_video
from ethotrace.jobs import Cache
from ethotrace.model import Arena, Click, Recording
from ethotrace.study.trackers import read_tracker
from ethotrace.vision.pipeline import footage_of
from ethotrace.vision.taught.frames import Frames
from ethotrace.vision.view import View


@pytest.fixture(scope="module")
def walk():
    return hooded(6, seed=3)


@pytest.fixture(scope="module")
def floor(walk):
    return np.median(walk[1][::6], axis=0).astype(np.uint8)


@pytest.fixture
def tracked(tmp_path):
    def track(frames, **recording):
        write_video(tmp_path / "a.mp4", frames, 25)
        return follow(tmp_path / "a.mp4", trackers=(read_tracker(STORED),), **recording)

    return track


def with_animal_of(frame, other, floor):
    return np.where(cv2.absdiff(other, floor) > 25, other, frame)


def test_an_animal_that_mostly_rests_is_followed_throughout(walk, tracked):
    take, frames = walk
    shown = [0] * 120 + list(range(20))
    video = tracked([frames[n] for n in shown])
    assert misses(video, take.centre[shown]).max() < 2.5
    assert not video.notes


def test_dimmed_lights_change_nothing_and_an_absent_animal_is_not_seen(walk, floor, tracked):
    take, frames = walk
    away = (np.arange(len(frames)) // 30) == 2
    shown = [floor if gone else frame for frame, gone in zip(frames, away, strict=True)]
    off = misses(tracked([frame if n < 110 else frame // 2 for n, frame in enumerate(shown)]), take.centre)
    assert off[~away].max() < 2.5
    assert np.isinf(off[away]).all()


def test_an_empty_arena_has_no_animal(floor, tracked):
    assert "no animal was found" in tracked([floor] * 30).notes[0]


def test_a_thing_like_the_animal_that_never_stirs_is_passed_over(walk, floor, tracked):
    take, frames = walk
    corners = np.array([35 + 25j, 205 + 25j, 35 + 150j, 205 + 150j])
    shift = max(corners, key=lambda x: np.abs(take.centre - x).min()) - take.centre[0]
    near = cv2.circle(
        np.zeros_like(floor), (round(take.centre[0].real), round(take.centre[0].imag)), 30, 1, -1
    )
    move = np.array([[1, 0, round(shift.real)], [0, 1, round(shift.imag)]], float)
    toy = cv2.warpAffine(frames[0] * near * (cv2.absdiff(frames[0], floor) > 25), move, floor.shape[::-1])
    apart = np.abs(take.centre - take.centre[0] - shift) > 60
    off = misses(tracked([np.where(toy > 0, toy, frame) for frame in frames]), take.centre)
    assert apart.mean() > 0.6
    assert off[apart].max() < 2.5


def test_animals_that_mix_get_no_track_even_with_a_click(floor, tracked):
    (take, first), (_, second) = hooded(16, seed=3), hooded(16, seed=4)
    frames = [with_animal_of(a, b, floor) for a, b in zip(first[::2], second[::2], strict=True)]
    video = tracked(frames, clicks=(Click(take.centre[0].real, take.centre[0].imag),))
    assert not video.observed.total_s
    assert "several animals" in video.notes[0]


def test_quality_falls_when_half_of_the_body_is_hidden(walk, floor, tracked):
    take, frames = walk
    pixels = np.add.outer(1j * np.arange(len(floor)), np.arange(floor.shape[1]))
    covered = [
        np.where(np.abs(pixels - tail) < 22, floor, frame) if n >= 100 else frame
        for n, (frame, tail) in enumerate(zip(frames, take.spine[:, -1], strict=True))
    ]
    quality = np.nan_to_num(tracked(covered).outlines().quality)
    assert quality[:100].min() > 0.8
    assert np.median(quality[100:]) < 0.7


@pytest.mark.parametrize(
    ("x", "y", "at_s", "reason"), [(135, 90, 1, "arena"), (220, 90, 1, "arena"), (60, 90, 0, "blank")]
)
def test_a_click_that_cannot_teach_is_refused_before_the_teacher_is_loaded(
    walk, tmp_path, x, y, at_s, reason
):
    write_video(tmp_path / "a.mp4", [0 * walk[1][0], *walk[1][:40]], 25)
    arena = Arena(shape="rectangle", corners=[[10, 10], [120, 166]])
    footage = footage_of(Recording("", (tmp_path / "a.mp4",), {}), Cache(tmp_path))
    view = View.of(footage.parts[0].video, arena)
    assert Frames.of(footage, view, [Click(60, 90, 1)], 10).clicks == {1: [Click(60, 90, 1)]}
    with pytest.raises(InputError, match=reason):
        Frames.of(footage, view, [Click(x, y, at_s)], 10)
