"""Simulated scenes as labs have them, against the known truth."""

import cv2
import numpy as np
import pytest
from commands import ethotrace, read
from encoding import encode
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
        {"surface": "water", "floor": 60, "coat": 225, "seed": 1},
        {"bedding_moves_s": (2, 4, 6)},
    ],
    ids=lambda trouble: "-".join(trouble),
)
def test_an_empty_scene_has_no_animal(tmp_path, trouble):
    video = follow(act("", 12, absent=((0, 99),), **trouble).save(tmp_path / "cage.mp4"))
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


def plain(places, paint=None, floor=160, coat=30):
    """An ellipse at each of the places that is not NaN, on a floor with a dark wall along its right side."""
    rng = np.random.default_rng(0)
    for number, place in enumerate(places):
        picture = np.full((160, 240), floor, np.float32)
        picture[:, 170:] = 60
        if np.isfinite(place):
            cv2.ellipse(picture, ((place.real, place.imag), (26, 13), 20), coat, -1)
        if paint:
            paint(picture, number)
        yield np.clip(picture + rng.normal(0, 1.5, picture.shape), 0, 255).astype(np.uint8)


def assert_followed(tmp_path, places, paint=None, **shades):
    """Right wherever there is an animal, and not observed wherever there is none."""
    path = encode(tmp_path / "plain.mp4", plain(places, paint, **shades), fps=10, g="4", sc_threshold="0")
    off, there = misses(follow(path), np.nan_to_num(places)), np.isfinite(places)
    assert off[there].max() < 3
    assert np.isinf(off[~there]).all()


def circling(away=slice(0)):
    places = 85 + 50j + 55 * np.cos(np.arange(200) / 9) + 25j * np.sin(np.arange(200) / 13)
    places[away] = np.nan
    return places


@pytest.mark.parametrize("sets_off", [0, 100])
def test_a_sleeper_is_found_though_it_walks_only_between_two_samples(tmp_path, sets_off):
    assert_followed(tmp_path, 30 + 80j + 25 * np.clip(np.arange(200) - sets_off, 0, 4))


def test_a_large_thing_that_passes_is_not_taken_for_the_animal(tmp_path):
    def paint(picture, number):
        if 80 <= number < 120:
            cv2.circle(picture, (35 + (number - 80) * 5 // 2, 125), 30, 20, -1)

    assert_followed(tmp_path, circling(), paint)


@pytest.mark.parametrize("away", [slice(60, 200), slice(60, 130)], ids=["for good", "for a while"])
def test_a_thing_put_into_the_empty_cage_is_not_the_animal(tmp_path, away):
    def paint(picture, number):
        if number >= 75:
            cv2.circle(picture, (80, 130), 9, 30, -1)

    assert_followed(tmp_path, circling(away), paint)


def test_the_place_where_a_pale_thing_was_is_not_the_animal(tmp_path):
    def paint(picture, number):
        if 38 <= number < 70:
            cv2.circle(picture, (205, 120), 10, 240, -1)

    assert_followed(tmp_path, circling(slice(70, 130)), paint)


def test_a_fingertip_is_not_parted_from_an_arm_that_hardly_shows(tmp_path):
    def paint(picture, number):
        if 80 <= number < 100:
            cv2.line(picture, (260, 150), (163 - number % 10, 100), 29, 16)

    assert_followed(tmp_path, circling(slice(70, 130)), paint)


def test_a_burned_in_clock_is_not_an_animal_that_stirs(tmp_path):
    def paint(picture, number):
        face = np.zeros((30, 80), np.uint8)
        picture[120:150, 50:130] = cv2.putText(face, f"{number * 377 % 10000:04}", (4, 24), 0, 0.9, 255, 2)

    assert_followed(tmp_path, 30 + 50j + 5 * np.minimum(np.arange(200), 22), paint)


def test_glints_stand_in_neither_before_the_release_nor_on_the_platform(tmp_path):
    def paint(picture, number):
        waves = cv2.resize(np.random.default_rng(number).normal(size=(6, 15)), (130, 50), None, 0, 0, 2)
        picture[108:158, 20:150][waves > 0.7] = 245

    places = circling(slice(30))
    places[150:] = places[150]
    assert_followed(tmp_path, places, paint, floor=60, coat=230)
