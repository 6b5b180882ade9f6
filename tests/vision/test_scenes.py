"""Simulated scenes as labs have them, against the known truth."""

import cv2
import numpy as np
import pytest
from commands import ethotrace, read
from filming import act, follow, misses, table

from ethotrace.io.encode import write_video
from ethotrace.model import Arena
from ethotrace.shape.landmarks import as_complex

BUSY = "walk groom:2 walk sniff:1 walk shake walk rest:1 walk scratch"
LIGHT = {"floor": 50, "coat": 215}
SCENES = {
    "dark on bedding": {},
    "light on dark": LIGHT,
    "grey on a bare floor": {"surface": "bare", "coat": 105},
    "deep shadow and reflection": {"shadow": 0.4, "reflection": 0.45},
    "moved bedding": {"bedding_moves_s": (4, 9, 14)},
    "moved cup": {"cup_moves_s": 8},
    "dimmer": {"lights": ((6, 0.5), (13, 1.3))},
    "infrared": {"lights": ((7, 0.3),)},
    "light animal under infrared": {**LIGHT, "lights": ((7, 0.4),)},
    "noisy": {"noise": 9},
}


def spans(take, *spans_s, margin_s=0.0):
    time_s = take.motion.time_s
    return np.any(
        [(time_s >= start - margin_s) & (time_s < end + margin_s) for start, end in spans_s], axis=0
    )


@pytest.mark.parametrize("scene", SCENES)
def test_the_animal_is_followed_with_its_head_in_front(tmp_path, scene):
    take = act(BUSY, 18, seed=len(scene), **SCENES[scene])
    video = follow(take.save(tmp_path / "cage.mp4"), chunk_s=7)
    points = as_complex(video.outlines().points)
    assert np.mean(misses(video, take.centre) < 3) > 0.99
    assert np.nanmax(np.abs(points[:, 0] - take.spine[:, 0])) < 10
    assert np.nanmedian(np.abs(points[:, 20] - take.spine[:, -1])) < 2.5
    assert np.nanmedian(table(video)["quality"]) > 0.9


@pytest.mark.parametrize(
    "stage", [{}, LIGHT, {"cup_moves_s": 20, "lights": ((35, 0.4),)}], ids=["dark", "light", "night"]
)
def test_a_sleeper_neither_fades_nor_leaves_a_ghost(tmp_path, stage):
    """It sleeps through nine tenths of the recording, and through whole chunks."""
    take = act("walk sleep:54", 60, fps=10, **stage)
    video = follow(take.save(tmp_path / "cage.mp4"), chunk_s=10)
    assert misses(video, take.centre).max() < 3
    assert np.abs(as_complex(video.outlines().points[:, 0]) - take.spine[:, 0]).max() < 10


def test_an_animal_that_never_leaves_its_place_is_found_by_its_stirring(tmp_path):
    take = act("groom:3 typical sniff:3 rest:9", 10)
    assert misses(follow(take.save(tmp_path / "cage.mp4")), take.centre).max() < 3


def test_a_supplied_background_shows_an_animal_that_never_moves(tmp_path):
    take = act("sleep:9", 4)
    cv2.imwrite(
        str(tmp_path / "empty.png"), (0.8 * next(act("", 1, absent=((0, 9),)).frames)).astype(np.uint8)
    )
    ethotrace(
        "track",
        take.save(tmp_path / "cage.mp4"),
        "--background",
        tmp_path / "empty.png",
        "-o",
        tmp_path / "t.csv",
    )
    track = read(tmp_path / "t.csv")
    assert np.abs(track["x"] + 1j * track["y"] - take.centre).max(skipna=False) < 3


@pytest.mark.parametrize("seed", range(3))
def test_weighing_is_not_observed_and_neither_hand_nor_cup_stands_in(tmp_path, seed):
    hands, away = ((5, 8), (15, 18)), (6.5, 16.5)
    take = act(BUSY, 26, seed=seed, hands=hands, absent=(away,), cup_moves_s=11, bedding_moves_s=(12,))
    video = follow(take.save(tmp_path / "cage.mp4"), chunk_s=9)
    off = misses(video, take.centre)
    assert np.isinf(off[spans(take, away)]).all()
    assert off[~spans(take, away, *hands)].max() < 3
    assert off[np.isfinite(off)].max() < 10
    assert "observed for" in video.notes[0]


def test_darkness_is_not_observed(tmp_path):
    take = act(BUSY, 15, lights=((5, 0.01), (10, 1)))
    off = misses(follow(take.save(tmp_path / "cage.mp4"), chunk_s=7), take.centre)
    assert np.isinf(off[spans(take, (5, 10))]).all()
    assert off[~spans(take, (5, 10))].max() < 3


@pytest.mark.parametrize(
    "trouble",
    [
        {},
        {"hands": ((2, 5),)},
        {"lights": ((4, 0.4),)},
        {"cup_moves_s": 4},
        {"surface": "water"},
        {"bedding_moves_s": (2, 4, 6)},
    ],
    ids=lambda trouble: str(*trouble),
)
def test_an_empty_scene_has_no_animal(tmp_path, trouble):
    video = follow(act("", 8, absent=((0, 99),), **trouble).save(tmp_path / "cage.mp4"))
    assert video.observed.total_s == 0
    assert "no animal was found" in video.notes[0]


def test_each_cage_in_a_picture_has_its_own_animal(tmp_path):
    takes = [act(BUSY, 10, seed=1), act("walk walk sleep:5", 10, seed=2), act("", 10, absent=((0, 99),))]
    write_video(tmp_path / "rack.mp4", map(np.hstack, zip(*(take.frames for take in takes), strict=True)), 30)
    cages = [Arena(shape="rectangle", corners=((left + 10, 10), (left + 230, 166))) for left in (0, 240, 480)]
    videos = [follow(tmp_path / "rack.mp4", arena=cage) for cage in cages]
    assert misses(videos[0], takes[0].centre).max() < 3
    assert misses(videos[1], takes[1].centre + 240).max() < 3
    assert videos[2].observed.total_s == 0


def test_a_large_animal_in_a_large_picture(tmp_path):
    take = act("", 4, fps=15, width=1280, height=720, body_length=330, wall=40)
    assert misses(follow(take.save(tmp_path / "hd.mp4")), take.centre).max() < 0.03 * 330
