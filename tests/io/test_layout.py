"""Outlines in DeepLabCut's layout."""

import numpy as np
import pandas as pd
from commands import ethotrace, read
from encoding import encode
from filming import act

from ethotrace.io.deeplabcut_layout import write_poses


def test_pieces_join_into_a_table_that_pandas_reads_as_deeplabcut_does(tmp_path):
    points = np.arange(12.0).reshape(3, 2, 2)
    points[2] = np.nan
    pieces = [(points[:2], np.array([0.9, 0.5])), (points[:0], np.empty(0)), (points[2:], np.array([np.nan]))]
    write_poses(tmp_path / "out.csv", ["nose", "tail"], pieces)
    table = pd.read_csv(tmp_path / "out.csv", header=[0, 1, 2], index_col=0)
    assert table.columns.names == ["scorer", "bodyparts", "coords"]
    assert list(table.index) == [0, 1, 2]
    np.testing.assert_array_equal(table["ethotrace"]["tail"], [[2, 3, 0.9], [6, 7, 0.5], [np.nan, np.nan, 0]])


def test_track_writes_the_same_points_in_both_layouts(tmp_path):
    encode(video := tmp_path / "walk.mp4", act("", 2, furnished=False, height=180).frames)
    for layout in ("plain", "deeplabcut"):
        ethotrace("track", video, "-o", tmp_path / f"{layout}.csv", "--layout", layout, "--workers", 1)
    poses = pd.read_csv(tmp_path / "deeplabcut.csv", header=[0, 1, 2], index_col=0)["ethotrace"]
    assert poses.shape == poses.dropna().shape == (60, 41 * 3)
    plain = read(tmp_path / "plain.csv")
    np.testing.assert_allclose(poses["tail_base"], plain[["tail_x", "tail_y", "quality"]])
