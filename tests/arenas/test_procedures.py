"""The plus maze, the Y maze and the novel object, worked by hand. Animals go from stop to stop at 10 cm/s."""

import numpy as np
import pandas as pd
import posing
import pytest
import tomlkit
from commands import edit, ethotrace, read
from hypothesis import given
from hypothesis import strategies as st

import ethotrace as et
from ethotrace.assays.registry import assay_named
from ethotrace.errors import InputError
from ethotrace.paths.mazes import maze_of

A, B, C = 20 * np.exp(1j * np.radians([90, 210, 330]))  # well along each arm of a Y
LOST = np.nan


def corners(arms, length_cm=30, width_cm=6):
    """Of a maze whose first arm points towards +y, beginning at its end."""
    ways = 1j * np.exp(2j * np.pi * np.arange(arms) / arms)
    hub = width_cm / 2 / np.tan(np.pi / arms)
    places = np.outer(
        ways, [length_cm - 0.5j * width_cm, length_cm + 0.5j * width_cm, hub + 0.5j * width_cm]
    ).ravel()
    return np.c_[places.real, places.imag]


def walk(*stops, rate_hz=25):
    along_s = np.r_[0, np.cumsum(np.abs(np.diff(stops)))] / 10
    time_s = np.arange(0, along_s[-1] + 1e-9, 1 / rate_hz)
    return time_s, np.interp(time_s, along_s, stops)


def as_track(time_s, place, **points):
    named = {name: np.c_[x.real, x.imag] for name, x in points.items()}
    return et.Track(time_s, np.c_[place.real, place.imag], named)


def run(folder, assay, arena, tracks, **columns):
    for number, track in enumerate(tracks):
        track.to_frame().to_csv(folder / f"{number}.csv", index=False)
    names = range(len(tracks))
    design = {"recording": names, "file": [f"{n}.csv" for n in names], "animal": names, **columns}
    pd.DataFrame(design).to_csv(folder / "recordings.csv", index=False)
    arena = arena | {"width_cm": float(np.ptp(np.array(arena["corners"])[:, 0]))}
    (folder / "study.toml").write_text(tomlkit.dumps({"assay": assay, "arenas": {"a": arena}}))
    return et.run(folder, workers=1)


def from_template(assay, clicks):
    return assay_named(assay).template.drawn(np.array(clicks, float))


@given(st.sampled_from([3, 4]), st.floats(0, 6.3), st.randoms())
def test_a_maze_is_the_same_in_whatever_order_its_corners_are_clicked(arms, turn, random):
    places = corners(arms) @ [1, 1j] * np.exp(1j * turn) + 100
    order = [random.randrange(2), *random.sample(range(2, 3 * arms), 3 * arms - 2)]
    order.insert(random.randrange(1, len(order)), 1 - order[0])
    arena = et.Arena(**maze_of(np.c_[places.real, places.imag][order], "abcd"[:arms]))
    for number, zone in enumerate(arena.zones):
        along = 100 + 20j * np.exp(1j * (turn + 2 * np.pi * number / arms)) * (zone.name != "hub")
        assert zone.beyond(np.array([(along.real, along.imag)]))[0] == pytest.approx(
            -3 if number < arms or arms == 4 else -(3**0.5)
        )


def test_other_points_are_no_maze():
    with pytest.raises(InputError, match="not the corners of a maze with 4 arms"):
        maze_of(np.random.default_rng(0).random((12, 2)), "abcd")


def test_the_plus_maze_by_hand(tmp_path):
    """From the hub: 20 cm into each closed arm and back, and 13 cm into an open one, where it stays."""
    track = as_track(*walk(0, 23j, 0, -23j, 0, 16))
    outcome = run(tmp_path, "plusmaze", from_template("plusmaze", corners(4)), [track])
    found = outcome.tables["measures"].iloc[0]
    expected = {"zone_closed_s": 8, "zone_open_s": 1.3, "zone_hub_s": 1.5, "open_time_share": 1.3 / 9.3}
    expected |= {"arm_entries": 3, "open_entries_share": 1 / 3, "zone_open_latency_s": 9.5}
    assert found[list(expected)].to_dict() == pytest.approx(expected, abs=0.02)
    assert "zone_centre_s" not in found
    visits = outcome.tables["visits"]
    assert visits["label"].tolist() == ["hub", "closed", "hub", "closed", "hub", "open"]
    assert visits["start_s"].tolist() == pytest.approx([0, 0.3, 4.3, 4.9, 8.9, 9.5], abs=0.02)
    assert (visits["entered"].tolist(), visits["left"].tolist()) == ([0] + [1] * 5, [1] * 5 + [0])


def pose_file(path, stops, move=lambda place: place, names=None):
    """With the maze's corners as fixed points, in pixels."""
    _, centre = walk(*stops)
    ahead = np.exp(1j * np.angle(np.gradient(centre)))
    points = {"nose": centre + 3 * ahead, "centre": centre, "tail_base": centre - 3 * ahead}
    for name, xy in zip(names or [f"p{n}" for n in range(12)], corners(4), strict=True):
        points[name] = np.full(len(centre), complex(*xy))
    posing.write_poses(path, {name: move(10 * place) + 400 + 400j for name, place in points.items()})


def test_the_maze_comes_from_the_files_corners_wherever_it_stood(tmp_path):
    """The animals prefer the arms along x. In each file the maze is turned, shifted and scaled otherwise."""
    for n in range(4):
        stops = (0, 23, 0, -23, 0, (10 + n) * 1j)
        pose_file(
            tmp_path / f"mouse{n}.csv", stops, lambda x, n=n: x * (1 + n / 10) * np.exp(0.3j * n) + 20 * n
        )
    said = ethotrace("init", tmp_path / "s", tmp_path, "--assay", "plusmaze", "--fps", 25, "--width-cm", 60)
    assert "the animals spent the most time there" in " ".join(said.split())
    measures = et.run(tmp_path / "s", workers=1).tables["measures"]
    assert measures["zone_closed_s"].tolist() == pytest.approx([8] * 4, abs=0.05)
    assert measures["zone_open_s"].tolist() == pytest.approx([0.7, 0.8, 0.9, 1], abs=0.05)


def test_the_names_of_corners_say_which_arms_are_closed(tmp_path):
    names = [
        f"{kind}{n}"
        for n in range(4)
        for kind in (["open_a", "open_b", "hub"], ["closed_a", "closed_b", "hub"])[n % 2]
    ]
    pose_file(tmp_path / "mouse.csv", (0, 23j, 0, 13), names=names)
    et.init(tmp_path / "s", tmp_path / "mouse.csv", assay="plusmaze", fps=25, width_cm=60)
    found = et.run(tmp_path / "s", workers=1).tables["measures"].iloc[0]
    assert found[["zone_open_s", "zone_closed_s"]].tolist() == pytest.approx([4, 1], abs=0.05)


def test_a_real_plus_maze_with_nothing_drawn(data, tmp_path):
    """The mouse is in a hand for 12 s. Its x then shows four crossings of the hub, between the two open arms."""
    et.init(tmp_path, data / "dry-mazes/plus-maze.csv", assay="plusmaze", fps=25)
    edit(tmp_path / "study.toml", "# width_cm = 150", 'ruler = { between = ["tl", "br"], cm = 65.5 }\n#')
    outcome = et.run(tmp_path, workers=1)
    assert outcome.tables["visits"]["label"].tolist() == ["open", *["hub", "open"] * 4]
    x = et.read_track(data / "dry-mazes/plus-maze.csv", fps=25).xy[307:, 0]
    found = outcome.tables["measures"].iloc[0]
    assert found["zone_hub_s"] == pytest.approx(np.sum((x > 562) & (x < 625)) / 25, rel=0.05)
    assert found["zone_hub_s"] + found["zone_open_s"] == pytest.approx(26.2, abs=0.1)
    assert et.Study(tmp_path).arena("plus-maze").cm_per_unit == pytest.approx(65.5 / 693, rel=0.01)


def test_alternation_by_hand(tmp_path):
    over_the_wall = A + 9  # from the middle of arm A
    hidden = walk(A, 0, B, 0, C, 0, A)
    hidden[1][(np.abs(hidden[1]) < 12) & (hidden[0] < 4)] = LOST
    cases = {
        "ABCABC": walk(A, 0, B, 0, C, 0, A, 0, B, 0, C),
        "ABACBCA": walk(0, A, 0, B, 0, A, 0, C, 0, B, 0, C, 0, A),
        "AABC": walk(A, 0, A, 0, B, 0, C),
        "ABC": walk(A, over_the_wall, A, 0, 0.1 * C, 0, B, 0, C),
        "ACB": walk(A, 0, C, 0, B, rate_hz=2),
        "ABCA": hidden,
        "AB": walk(A, 0, B),
    }
    tracks = [as_track(*case) for case in cases.values()]
    found = run(tmp_path, "ymaze", from_template("ymaze", corners(3)), tracks).tables["measures"]
    assert found["arm_sequence"].tolist() == list(cases)
    assert found["alternation_share"].tolist() == pytest.approx(
        [1, 3 / 5, 1 / 2, 1, 1, 1, np.nan], nan_ok=True
    )
    assert found["same_arm_returns"].tolist() == [0, 0, 1, 0, 0, 0, 0]
    assert found["alternate_arm_returns"].tolist() == [0, 2, 0, 0, 0, 0, 0]


def test_a_slip_into_the_next_arm_is_no_visit(tmp_path):
    time_s, place = walk(A, 0.3 * A, A, 0, C)
    place[33:39] = 0.3 * B
    found = run(tmp_path, "ymaze", from_template("ymaze", corners(3)), [as_track(time_s, place)]).tables[
        "measures"
    ]
    assert found["arm_sequence"].tolist() == ["AC"]


def exploring(at_a_s, at_b_s, on_b_s=0):
    """The nose is 1 cm from each object for so long, and then the animal sits on B. It moves between in 0.5 s."""
    stays = [
        (2, 20 + 10j),
        (at_a_s, 10 + 13j),
        (2, 20 + 10j),
        (at_b_s, 30 + 13j),
        (2, 20 + 10j),
        (on_b_s, 30 + 19j),
    ]
    nose = np.concatenate([np.full(round(25 * seconds), place + 3j) for seconds, place in stays])
    time_s = np.arange(len(nose)) / 25
    centre = nose - 3j
    smooth = np.convolve(np.pad(centre, 6, "edge"), np.ones(13) / 13, "valid")
    wobble = 0.05 * np.exp(7j * time_s)
    return as_track(time_s, smooth + wobble, nose=nose + wobble, tail=smooth - 3j)


def test_discrimination_by_hand(tmp_path):
    box = {"shape": "rectangle", "corners": [[0, 0], [40, 40]]}
    objects = from_template("novelobject", [(10, 20), (13, 20), (30, 20), (30, 23)])
    tracks = [
        exploring(4, 12),
        exploring(12, 4.4),
        exploring(2, 8, on_b_s=10),
        exploring(1, 1),
        exploring(5, 6),
    ]
    outcome = run(tmp_path, "novelobject", box | objects, tracks, novel=["B", "a", "B", "B", ""], group="g")
    found = outcome.tables["measures"]
    assert found["exploration_s"].tolist() == pytest.approx([16, 16.4, 10, 2, 11], abs=0.3)
    expected = [0.5, 7.6 / 16.4, 0.6, np.nan, np.nan]
    assert found["discrimination_index"].tolist() == pytest.approx(expected, abs=0.015, nan_ok=True)
    assert "3 explored for under 3 s" in " ".join(outcome.notes)
    assert outcome.tables["chance"][["animals", "chance"]].iloc[0].tolist() == [3, 0]
    hidden = exploring(4, 12).to_frame()
    hidden.loc[300:360, hidden.columns.str.contains("nose")] = np.nan
    hidden.to_csv(tmp_path / "0.csv", index=False)
    assert "nose is lost for 2 s at the zone b" in " ".join(et.run(tmp_path, workers=1).notes)
    edit(tmp_path / "recordings.csv", ",a,", ",left,")
    assert "one of the objects: a, b" in ethotrace("check", tmp_path, fails=True)
    read(tmp_path / "0.csv").iloc[:, :3].to_csv(tmp_path / "0.csv", index=False)
    assert "has no nose" in ethotrace("check", tmp_path, fails=True)


@pytest.mark.parametrize(("name", "theirs_s"), [("a", [11.47, 8.83]), ("b", [3.53, 32.30])])
def test_the_nose_is_at_each_object_as_long_as_ethovision_says(data, name, theirs_s):
    boxes = {"left": [(-22.3, 30.51), (-13.14, 38.83)], "right": [(-21.98, 15.9), (-13.79, 24.26)]}
    zones = [{"name": x, "shape": "rectangle", "corners": box, "by": "nose"} for x, box in boxes.items()]
    arena = et.Arena(shape="rectangle", corners=[(-45, 1), (9, 57)], width_cm=54, zones=zones)
    found = et.zones.measures(et.read_track(data / f"dry-mazes/novel-object-{name}.xlsx"), arena)
    assert found[["zone_left_s", "zone_right_s"]].tolist() == pytest.approx(theirs_s, rel=0.05)
