"""The centre of a pose follows the body, whatever else is labelled and whichever part fails."""

import numpy as np
import pytest

from ethotrace.io.tracks import ReadOptions, read_export
from ethotrace.io.tracks.scenery import body_parts

FRAMES = 300
BODY = {"nose": 40, "left_ear": 25 + 10j, "right_ear": 25 - 10j, "hip": -20, "tail_base": -40}


def mouse(parts, seed=0):
    """Parts that run round a circle, with half a pixel of noise."""
    rng, turn = np.random.default_rng(seed), np.exp(1j * np.arange(FRAMES) / 40)
    return {name: 300 + 300j + turn * (200 + 1j * at) + noise(rng) for name, at in parts.items()}


def noise(rng):
    return rng.normal(0, 0.5, (FRAMES, 2)) @ [1, 1j]


def read(folder, places, **options):
    """A part that is NaN is written as a doubtful one in the picture's corner."""
    columns = [
        np.where(np.isnan(x), [[1], [1], [0.01]], [x.real, x.imag, x.real * 0 + 1]) for x in places.values()
    ]
    header = f"bodyparts{''.join(f',{name}' * 3 for name in places)}\ncoords{',x,y,likelihood' * len(places)}"
    rows = np.vstack([np.arange(FRAMES), *columns]).T
    np.savetxt(folder / "poses.csv", rows, "%.2f", ",", header=header, comments="")
    return read_export(folder / "poses.csv", ReadOptions(fps=25, **options))


@pytest.mark.parametrize("names", [list(BODY), list("abcde")])
def test_points_that_never_move_are_not_the_animal(tmp_path, names):
    body, rng = mouse(dict(zip(names, BODY.values(), strict=True))), np.random.default_rng(1)
    fixed = {"tl": 10 + 10j, "br": 600 + 600j, "centre": 300 + 300j, "toy": 500 + 300j, "LED": 20 + 600j}
    export = read(tmp_path, body | {name: at + noise(rng) for name, at in fixed.items()})
    assert np.abs(export.track.place - np.mean(list(body.values()), axis=0)).max() < 0.02


def test_an_animal_that_only_moves_its_nose_is_still_the_animal(tmp_path):
    rng = np.random.default_rng(0)
    places = {name: 300 + 300j + at + noise(rng) for name, at in (BODY | {"center": 0, "tl": -290}).items()}
    places["nose"] += 15j * np.sin(np.arange(FRAMES) / 5)
    assert np.abs(read(tmp_path, places).track.place - 300 - 300j).max() < 3


@pytest.mark.parametrize("fault", [np.nan, 250])
@pytest.mark.parametrize("parts", [BODY, BODY | {"bodycentre": 0}, {"nose": 40, "body": 0, "tail_base": -40}])
def test_the_centre_survives_one_bad_part_without_a_jump(tmp_path, parts, fault):
    right, rng = read(tmp_path, places := mouse(parts)).track.place, np.random.default_rng(2)
    failing = np.where(rng.random(FRAMES) < 0.3, rng.integers(0, len(parts), FRAMES), -1)
    failing[:5], failing[100:160] = len(parts) - 1, 1
    for number, place in enumerate(places.values()):
        place[failing == number] += fault
    export = read(tmp_path, places)
    assert np.abs(export.track.place - right).max() < 3
    assert not any("lost" in note for note in export.notes)


def test_of_two_parts_the_one_that_leaps_is_wrong(tmp_path):
    right = read(tmp_path, places := mouse({"nose": 40, "tail_base": -40})).track.place
    places["nose"][50] += 400
    places["tail_base"][90:93] = np.nan
    assert np.abs(read(tmp_path, places).track.place - right).max() < 3


def test_a_part_that_was_asked_for_is_never_filled_in(tmp_path):
    places = mouse(BODY)
    places["nose"][7] = np.nan
    assert np.flatnonzero(~read(tmp_path, places, point="nose").track.seen).tolist() == [7]


def test_a_body_that_is_torn_in_two_is_lost(tmp_path):
    places = mouse(BODY | {"bodycentre": 0, "neck": 15})
    for name in ("nose", "left_ear", "right_ear", "neck"):
        places[name][100:140] += 400
    assert np.flatnonzero(~read(tmp_path, places).track.seen).tolist() == list(range(100, 140))


@pytest.mark.parametrize("name", ["lego", "chip", "ship", "bottle_neck", "toy_body", "earth"])
def test_an_object_whose_name_holds_that_of_a_part_is_not_the_animal(name):
    walk = np.linspace(0, 300, 200) + 0j
    assert body_parts({"nose": walk + 60, "tail_base": walk, name: np.full(200, 150 + 40j)}) == [
        "nose",
        "tail_base",
    ]
