"""The named points that a track keeps beside the one that it follows."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ethotrace.errors import InputError
from ethotrace.io.tracks import ReadOptions, read_export, read_track

LOST = [np.nan, np.nan]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "track.csv").write_text(text)
        return read_track(tmp_path / "track.csv", ReadOptions(**options))

    return read


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("time_s,x,y,nose_x,nose_y,tail_x,tail_y", None),
        ("time_s,x_cm,y_cm,nose_x_cm,nose_y_cm,tail_base_x_cm,tail_base_y_cm", "cm"),
        ("Recording time,X center,Y center,X nose,Y nose,X tail,Y tail\ns,mm,mm,mm,mm,mm,mm", "mm"),
        ("Time," + ",".join(f"{x} position {y}" for x in ("Centre", "Head", "Tail") for y in "XY"), None),
        (
            "Item1.Seconds," + ",".join(f"Item2.{x}.{y}" for x in ("Centroid", "Nose", "Tail") for y in "XY"),
            None,
        ),
    ],
)
def test_tables_give_their_nose_and_tail_base(read, header, unit):
    track = read(f"{header}\n0,1,2,3,4,5,6\n1,1,2,-,4,oops,6\n2,,,7,8,9,inf\n")
    assert (list(track.points), track.unit) == (["nose", "tail_base"], unit)
    assert_array_equal(track.xy, [[1, 2], [1, 2], LOST])
    assert_array_equal(track.points["nose"], [[3, 4], LOST, [7, 8]])
    assert_array_equal(track.points["tail_base"], [[5, 6], LOST, LOST])


def test_points_are_read_with_decimal_commas(read):
    track = read("time;x;y;nose_x;nose_y\n0;1,5;2;3,5;1.234,5\n1;1;2;3,125;4\n")
    assert_array_equal(track.points["nose"], [[3.5, 1234.5], [3.125, 4]])


def test_a_point_in_another_unit_is_left_out(read):
    assert not read("time,x_cm,y_cm,nose_x_px,nose_y_px\n0,1,2,3,4\n").points


def test_a_repeated_column_of_another_point_refuses_nothing(read):
    assert read("time,x,y,nose_x,nose_y,nose_y\n0,1,2,3,4,5\n").xy.tolist() == [[1, 2]]


def test_times_of_day_keep_the_points(read):
    header = "Time,Centre position X,Centre position Y,Head position X,Head position Y"
    track = read(f"{header}\n10:00:00,1,2,3,4\n10:00:01,1,2,5,6\n")
    assert (track.time_s.tolist(), track.points["nose"].tolist()) == ([0, 1], [[3, 4], [5, 6]])


def test_deeplabcut_gives_every_part_of_the_chosen_individual(read):
    text = (
        f"scorer{',net' * 9}\nindividuals{',a' * 6}{',b' * 3}\n"
        f"bodyparts{',centre' * 3}{',Left ear' * 3}{',paw' * 3}\ncoords{',x,y,likelihood' * 3}\n"
        "0,1,2,1,3,4,0.9,5,6,1\n1,1,2,1,3,4,1e-3,5,6,1\n2,1,2,1,oops,4,1,5,6,1\n3,1,2,1,-1,-1,1,5,6,1\n"
    )
    track = read(text, fps=10, individual="a")
    assert (list(track.points), track.unit) == (["centre", "Left ear"], "px")
    assert_array_equal(track.points["centre"], track.xy)
    assert_array_equal(track.points["Left ear"], [[3, 4], LOST, LOST, LOST])
    with pytest.raises(InputError, match="oops"):
        read(text, fps=10, individual="a", point="Left ear")


def test_sleap_tables_give_every_part(read):
    header = "track,frame_idx,instance.score,centre.x,centre.y,snout.x,snout.y"
    track = read(f"{header}\na,0,1,1,2,3,4\na,2,1,1,2,oops,4\n", fps=10)
    assert_array_equal(track.points["snout"], [[3, 4], LOST, LOST])


def test_sleap_analysis_files_give_every_part(tmp_path):
    with h5py.File(tmp_path / "poses.h5", "w") as file:
        file["tracks"], file["node_names"] = np.arange(8.0).reshape(1, 2, 2, 2), [b"centre", b"snout"]
    export = read_export(tmp_path / "poses.h5", ReadOptions(fps=10))
    assert (export.track.points["snout"].tolist(), export.unit) == ([[2, 6], [3, 7]], "px")


@pytest.mark.parametrize("point", ["", "body_"])
def test_a_flattened_pose_file_keeps_its_likelihoods(read, point):
    text = f"time,{point}x,{point}y,{point}likelihood\n0,1,2,0.9\n1,90,90,0.1\n"
    assert_array_equal(read(text).xy, [[1, 2], LOST])
    assert read(text, likelihood=0).seen.all()
