"""One drawing for recordings in which the arena lies differently, and tilted views."""

from itertools import islice

import av
import cv2
import numpy as np
import pytest
from commands import edit, ethotrace
from encoding import encode
from hypothesis import given
from hypothesis import strategies as st

import ethotrace as et
from ethotrace.errors import InputError
from ethotrace.model.projection import Projection
from ethotrace.vision.aligning import alignment

FLOOR = np.array([(0, 0), (60, 0), (60, 40), (0, 40)], float)
NEST = np.array([(10, 10), (25, 10), (25, 30), (10, 30)], float)
TIME_S = np.arange(0, 5.01, 0.04)
WALK = np.c_[5 + 10 * TIME_S, np.full(len(TIME_S), 20)]
EXPECTED = {"path_length_cm": 50, "zone_nest_s": 1.5, "zone_nest_latency_s": 0.5}
views = st.lists(st.floats(-70, 70), min_size=8, max_size=8).map(
    lambda shifts: Projection.tilted(FLOOR, 100 + 10 * FLOOR + np.reshape(shifts, (4, 2)))
)


def drawing(view, **more):
    nest = {"name": "nest", "shape": "polygon", "corners": view(NEST).tolist()}
    return et.Arena(shape="polygon", corners=view(FLOOR).tolist(), zones=[nest], **more)


def anchors(view, count=4):
    return [{"point": f"Corner {n}", "at": xy} for n, xy in enumerate(view(FLOOR).tolist()[:count])]


def filmed(view):
    points = {f"corner_{n}": np.tile(xy, (len(WALK), 1)) for n, xy in enumerate(view(FLOOR))}
    return et.Track(TIME_S, view(WALK), points, "px")


def measured(track, arena):
    return et.openfield.measures(track, arena)[list(EXPECTED)].to_dict()


@given(views, views, st.booleans())
def test_four_corners_level_a_tilted_view_and_fixed_points_carry_that_to_another(first, second, backwards):
    tilt = {"corners": first(FLOOR).tolist()[:: -1 if backwards else 1], "sides_cm": (60, 40)}
    assert measured(filmed(first), drawing(first, perspective=tilt)) == pytest.approx(EXPECTED, rel=0.005)
    tied = drawing(first, perspective=tilt, anchors=anchors(first))
    assert measured(filmed(second), tied) == pytest.approx(EXPECTED, rel=0.005)


def test_two_fixed_points_follow_a_shift_a_turn_and_a_zoom():
    tied = drawing(
        Projection(), anchors=anchors(Projection(), 2), ruler={"between": ("Corner 0", "Corner 1"), "cm": 60}
    )
    moved = Projection.rigid(FLOOR[:2], np.array([(300, 100), (100, 500)]))
    assert measured(filmed(moved), tied) == pytest.approx(EXPECTED, rel=0.005)


def test_a_round_pool_is_round_again_and_a_zone_follows_its_point():
    view = Projection.tilted(FLOOR, np.array([(150, 100), (550, 100), (700, 450), (0, 450)]))
    wall = view(et.Arena(shape="circle", centre=(30, 20), radius=26).boundary()[::6])
    tilt = {"corners": view(FLOOR).tolist(), "sides_cm": (60, 40)}
    pool = et.Arena(shape="polygon", corners=wall.tolist(), perspective=tilt)
    assert et.watermaze.measures(filmed(view), pool)["path_length_cm"] == pytest.approx(50, rel=0.01)
    cup = {"name": "cup", "shape": "circle", "centre": (0, 0), "radius": 5, "at": "cup"}
    box = et.Arena(shape="rectangle", corners=FLOOR[::2].tolist(), width_cm=60, zones=[cup])
    track = et.Track(TIME_S, WALK, {"cup": np.tile([40, 20], (len(WALK), 1))})
    assert np.ravel(et.zones.visits(track, box).intervals().pairs()).tolist() == pytest.approx([3, 4])
    moved = et.Track(TIME_S, WALK, {"cup": track.points["cup"] + 9 * (TIME_S[:, None] > 4)})
    with pytest.raises(InputError, match=r"cup .* was moved"):
        et.zones.visits(moved, box)


def test_fixed_points_that_are_absent_wrong_or_moving_are_refused():
    tied, track = drawing(Projection(), anchors=anchors(Projection()), width_cm=60), filmed(Projection())
    bumped = {name: xy + 9 * (TIME_S[:, None] > 4) for name, xy in track.points.items()}
    swapped = {**track.points, "corner_0": track.points["corner_1"], "corner_1": track.points["corner_0"]}
    for points, cause in (
        ({}, "does not show the points"),
        (bumped, "from about 4 to"),
        (swapped, "do not lie as"),
    ):
        with pytest.raises(InputError, match=cause):
            et.zones.measures(et.Track(TIME_S, WALK, points), tied)


def scene(view, at_cm=None, light=1.0):
    """A pale box on a patterned bench that does not move with it, and a dark animal."""
    rng = np.random.default_rng(0)
    picture = cv2.resize(rng.uniform(60, 110, (12, 16)), (320, 240), interpolation=cv2.INTER_CUBIC)
    cv2.fillPoly(picture, [np.round(16 * view(FLOOR)).astype(np.int32)], 200, cv2.LINE_8, 4)
    if at_cm is not None:
        body = at_cm + np.c_[4 * np.cos(angle := np.linspace(0, 2 * np.pi, 30)), 1.8 * np.sin(angle)]
        cv2.fillPoly(picture, [np.round(16 * view(body)).astype(np.int32)], 30, cv2.LINE_8, 4)
    return (light * cv2.GaussianBlur(picture, (0, 0), 0.7)).astype(np.uint8)


def test_a_box_that_was_moved_between_videos_keeps_its_zones(tmp_path):
    places = {"a": [(60, 50), (240, 50)], "b": [(95, 40), (265, 70)], "c": [(0, 0), (20, 0)]}
    xs = np.interp(np.arange(200) / 25, [0, 4, 8], [10, 50, 10])
    for name, ends in places.items():
        view = Projection.rigid(FLOOR[:2], np.array(ends))
        encode(
            tmp_path / f"{name}.mp4",
            [scene(view, np.array([x, 20]), 1 if name == "a" else 0.8) for x in xs],
            fps=25,
        )
    (tmp_path / "recordings.csv").write_text("recording,file\na,a.mp4\nb,b.mp4\nc,c.mp4\n")
    arena = 'shape = "rectangle"\ncorners = [[60, 50], [240, 170]]\nwidth_cm = 60\ndrawn_on = "a"\n'
    zone = 'zones = [{ name = "nest", shape = "rectangle", corners = [[60, 50], [135, 170]] }]\n'
    (tmp_path / "study.toml").write_text(f'assay = "openfield"\n[arenas.box]\n{arena}{zone}')
    outcome = et.run(tmp_path, workers=1)
    assert "nothing near there in c.mp4 looks the same" in outcome.problems[0]
    found = outcome.tables["measures"].iloc[:2]
    assert found["zone_nest_s"].tolist() == pytest.approx([3, 3], abs=0.1)
    assert found["path_length_cm"].tolist() == pytest.approx([79, 79], rel=0.03)
    edit(tmp_path / "study.toml", '"a"', '"z"')
    assert "`drawn_on` z, which is no video" in ethotrace("check", tmp_path, fails=True)


@pytest.mark.parametrize("clip", ["video/box.mp4", "video/round.mp4", "scenes/plus-maze-1.mp4"])
def test_a_real_scene_is_found_again_after_the_camera_moved(data, clip):
    with av.open(str(data / clip)) as video:
        frames = [x.to_ndarray(format="gray") for x in islice(video.decode(video=0), 0, 600, 20)]
    first, later = (np.median(own, axis=0).astype(np.uint8) for own in np.array_split(frames, 2))
    size = np.array(first.shape[::-1])
    wall = size * np.array([(0.15, 0.15), (0.85, 0.15), (0.85, 0.85), (0.15, 0.85)])
    moved = Projection.tilted(
        wall, wall + size * np.array([(0.05, 0.02), (0.03, 0.06), (0.01, 0.04), (0.03, 0)])
    )
    picture = (
        0.7 * cv2.warpPerspective(later, moved.matrix, size.tolist(), borderMode=cv2.BORDER_REPLICATE)
    ).astype(np.uint8)
    # Little shows how far a round arena has turned, so only its middle is checked.
    checked = wall.mean(axis=0) if "round" in clip else wall
    assert np.abs(alignment(first, wall, picture)(moved(checked)) - checked).max() < 0.01 * size.max()
