"""What is not one whole animal gets no track, and a note that says what was seen."""

import re

import cv2
import numpy as np
import pytest
from commands import ethotrace, read
from filming import act, follow, misses, table

from ethotrace.io.encode import write_video
from ethotrace.model import Arena
from ethotrace.vision import drawing
from ethotrace.vision.crowding import several_animals

STEPS = np.arange(50)
PATH = 100 + 70j + 60 * np.cos(STEPS / 4) + 35j * np.sin(STEPS / 6)


def film(path, paint, floor=150):
    rng, frames = np.random.default_rng(0), []
    for step in STEPS:
        picture = np.full((140, 200), floor, np.uint8)
        paint(picture, step)
        frames.append(np.clip(picture + rng.normal(0, 1.5, picture.shape), 0, 255).astype(np.uint8))
    write_video(path, frames, 25)
    return path


def at(place):
    return round(place.real), round(place.imag)


def body(picture, place, shade=30, size=(32, 14)):
    cv2.ellipse(picture, (at(place), size, 0), shade, -1)


def hooded(back, hood=30):
    def paint(picture, step):
        body(picture, PATH[step], back, (48, 20))
        body(picture, PATH[step] + 14, hood, (22, 16))

    return paint


def two(shade):
    def paint(picture, step):
        body(picture, PATH[step])
        body(picture, PATH[(step * 3 + 20) % len(PATH)], shade)

    return paint


WRONG = {
    "dot": (lambda picture, step: cv2.circle(picture, at(PATH[step]), 6, 30, -1), "always round"),
    "label": (lambda picture, step: cv2.rectangle(picture, (*at(PATH[step]), 26, 12), 30, -1), "rectangle"),
    "hood on a white back": (hooded(185), "only a part"),
    "head on a grey back": (hooded(105), "only a part"),
    "two alike": (two(30), "several animals"),
    "black and white": (two(250), "several animals"),
}


@pytest.mark.parametrize("thing", WRONG)
def test_what_is_not_one_whole_animal_is_not_tracked(tmp_path, thing):
    paint, reason = WRONG[thing]
    video = follow(film(tmp_path / "a.mp4", paint))
    assert table(video).drop(columns=["frame", "time_s"]).isna().all(axis=None)
    assert reason in video.notes[-1]
    assert "--animal X Y" in video.notes[-1]
    said = [complex(int(x), int(y)) for x, y in re.findall(r"\((\d+), (\d+)\)", video.notes[-1])]
    assert np.abs(said - PATH[round(25 * video.refusal.time_s)]).min() < 18


@pytest.mark.parametrize(("floor", "coat"), [(170, 30), (110, 235)])
def test_a_hard_shadow_and_a_tether_are_no_part_of_the_animal(tmp_path, floor, coat):
    def paint(picture, step):
        body(picture, PATH[step] + 6 + 8j, round(0.65 * floor))
        cv2.line(picture, (100, 0), at(PATH[step]), coat, 1)
        body(picture, PATH[step], coat)

    assert np.mean(misses(follow(film(tmp_path / "a.mp4", paint, floor)), PATH) < 3) > 0.95


def test_a_refused_recording_has_no_count_and_its_sheet_shows_what_was_seen(tmp_path):
    path = film(tmp_path / "dot.mp4", WRONG["dot"][0])
    assert "always round" in ethotrace("emesis", path, "-o", tmp_path / "out.csv", "--workers", 1, fails=True)
    assert not (tmp_path / "out.csv").exists()
    assert drawn(drawing.contact_sheet(follow(path))[: drawing.OVERVIEW, :800], drawing.OUTLINE) > 100


def test_a_study_leaves_out_a_refused_recording_and_one_too_small_to_judge(tmp_path):
    videos = [
        film(tmp_path / "dot.mp4", WRONG["dot"][0]),
        film(tmp_path / "small.mp4", lambda picture, step: body(picture, PATH[step], size=(18, 8))),
        act("", 3).save(tmp_path / "good.mp4"),
    ]
    assert "too small to judge" in ethotrace("emesis", videos[1], "-o", tmp_path / "out.csv", fails=True)
    ethotrace("init", tmp_path / "study", *videos, "--assay", "emesis")
    said = " ".join(ethotrace("run", tmp_path / "study", "--workers", 1, fails=True).split())
    assert "always round" in said
    assert "too small to judge" in said
    counts = read(tmp_path / "study/results/measures.csv").set_index("recording")["episodes"]
    assert counts.dropna().to_dict() == {"good": 0}


def drawn(picture, colour):
    return np.sum(np.abs(picture.astype(int) - colour).sum(axis=2) < 90)


@pytest.mark.parametrize("cause", ["pale back", "black mat"])
def test_quality_falls_while_the_outline_holds_only_part_of_the_animal(tmp_path, cause):
    places = np.where(STEPS < 42, PATH - 20, 169 + 70j)

    def paint(picture, step):
        picture[:, 175:] = 30 if cause == "black mat" else 150
        body(picture, places[step])
        if cause == "pale back" and step >= 42:
            picture[:, 175:][picture[:, 175:] == 30] = 220

    video = follow(film(tmp_path / "a.mp4", paint))
    quality = table(video)["quality"]
    assert quality[:42].median() > 0.9
    assert quality[42:].max(skipna=False) < 0.75
    assert drawn(drawing.contact_sheet(video)[: drawing.OVERVIEW, :800], drawing.PATH) > 500


def test_the_scale_is_in_centimetres_if_the_arena_has_a_width():
    arena = Arena(shape="circle", centre=(200, 200), radius=100, width_cm=50)
    assert drawing.scale_of(2, None, 130) == (100, "50 px")
    assert drawing.scale_of(2, arena, 130) == (80, "10 cm")


ROAMING, OTHER = np.random.default_rng(0).uniform(0, 200, (2, 80, 2)) @ [1, 1j]
COMPANY = {
    "another animal": (OTHER, 200, True),
    "a cup that was moved once": (np.repeat([20 + 20j, 180 + 20j], 40), 200, False),
    "reflections in two walls": (np.where(ROAMING.real < ROAMING.imag, -1, 1) * ROAMING.conj(), 200, False),
    "a shadow": (ROAMING + 15, 200, False),
    "droppings": (OTHER, 20, False),
    "a hand now and then": (np.where(np.arange(80) < 6, OTHER, np.nan), 200, False),
}


@pytest.mark.parametrize("company", COMPANY)
def test_only_another_animal_makes_several(company):
    others, area, expected = COMPANY[company]
    samples = [[(a, 200), *[(b, area)] * bool(np.isfinite(b))] for a, b in zip(ROAMING, others, strict=True)]
    assert bool(several_animals(samples, area=200, length=24)) == expected


@pytest.mark.parametrize(("name", "reason"), [("hooded-close", "only a part"), ("white-grooming", "round")])
def test_real_parts_and_marks_are_refused(tmp_path, data, name, reason):
    assert reason in follow(data / "scenes" / f"{name}.mp4", cache=tmp_path).notes[-1]
