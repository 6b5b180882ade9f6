"""Chunks, workers, resuming, and the pictures that show the result."""

import subprocess
import sys
import time
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from commands import ethotrace, read
from filming import act, follow, misses, table

from ethotrace.vision import drawing, pipeline


@pytest.fixture(scope="module")
def take():
    return act("walk groom:3 walk typical walk", 16, absent=((14, 99),))


@pytest.fixture(scope="module")
def video(take, tmp_path_factory):
    return take.save(tmp_path_factory.mktemp("long") / "cage.mp4")


@pytest.fixture(scope="module")
def alone(video):
    return table(follow(video, chunk_s=1))


def test_one_worker_equals_many(video, alone, tmp_path):
    pd.testing.assert_frame_equal(
        table(follow(video, chunk_s=1, workers=2, cache=tmp_path)), alone, check_exact=True
    )


def test_killed_and_resumed_equals_uninterrupted(video, alone, tmp_path):
    code = (
        "import sys, pathlib, filming; video, cache = map(pathlib.Path, sys.argv[1:]); "
        "filming.follow(video, chunk_s=1, cache=cache)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code, video, tmp_path], cwd=Path(__file__).parents[1]
    ) as run:
        while len(list(tmp_path.glob("outlines/[!.]*.npz"))) < 3 and run.poll() is None:
            time.sleep(0.005)
        run.kill()
    done = {path: path.stat().st_mtime_ns for path in tmp_path.glob("outlines/[!.]*.npz")}
    assert 3 <= len(done) < 16
    pd.testing.assert_frame_equal(table(follow(video, chunk_s=1, cache=tmp_path)), alone, check_exact=True)
    assert done == {path: path.stat().st_mtime_ns for path in done}


def test_a_tracked_video_is_not_decoded_again_until_it_changes(video, take, tmp_path, monkeypatch):
    path = tmp_path / "cage.mp4"
    path.write_bytes(video.read_bytes())
    follow(path)
    with monkeypatch.context() as patch:
        for name in ("read_frames", "survey", "scan"):
            patch.delattr(pipeline, name)
        assert misses(follow(path.rename(tmp_path / "renamed.mp4")), take.centre)[:400].max() < 3
    other = act("", 3, seed=9)
    assert misses(follow(other.save(tmp_path / "renamed.mp4")), other.centre).max() < 3


def test_the_cache_for_72_hours_stays_under_2_gb(video, tmp_path):
    follow(video, cache=tmp_path)
    assert sum(path.stat().st_size for path in tmp_path.glob("outlines/*")) / 16 * 72 * 3600 < 2e9


def marked(picture, colour):
    """Where a colour is drawn, as a complex point."""
    y, x = np.nonzero(np.abs(picture.astype(int) - colour).sum(axis=2) < 90)
    return complex(np.median(x), np.median(y)) if len(x) else None


def test_the_overlay_shows_the_asked_frames_with_the_nose_in_place(video, take, tmp_path):
    ethotrace("overlay", video, "--start", 2, "--end", 4, "-o", tmp_path / "overlay.mp4")
    with av.open(str(tmp_path / "overlay.mp4")) as container:
        pictures = [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]
    assert len(pictures) == 60
    for number in (0, 59):
        nose = marked(pictures[number][: -drawing.STRIP], drawing.NOSE_DOT) * 240 / 640
        assert abs(nose - take.spine[60 + number, 0]) < 4


def test_the_contact_sheet_outlines_the_animal_only_where_it_was_seen(video, tmp_path):
    ethotrace("sheet", video, "-o", tmp_path / "sheet.png")
    sheet = cv2.imread(str(tmp_path / "sheet.png"))
    tiles = [tile for row in np.vsplit(sheet[drawing.OVERVIEW :], 5) for tile in np.hsplit(row, 6)]
    assert [marked(tile, drawing.NOSE_DOT) is not None for tile in tiles[:18]] == [True] * 16 + [False] * 2


@pytest.mark.parametrize(("span", "message"), [((99, 100), "ends at 16.0 s"), ((5, 2), "not a span")])
def test_an_overlay_outside_the_recording_is_refused(video, tmp_path, span, message):
    assert message in ethotrace(
        "overlay", video, "--start", span[0], "--end", span[1], "-o", tmp_path / "o.mp4", fails=True
    )


def test_the_round_arena_agrees_with_another_tracker(data, tmp_path):
    ethotrace("track", data / "video/round.mp4", "--workers", 1, "-o", tmp_path / "track.csv")
    both = read(tmp_path / "track.csv").merge(read(data / "video/round-tracktor.csv"), on="frame")
    distance = np.hypot(both["x_x"] - both["x_y"], both["y_x"] - both["y_y"])
    assert distance.median() < 3
    assert (distance < 8).mean() > 0.99


def test_nose_and_tail_agree_with_the_labelled_stills(data, tmp_path):
    both = table(follow(data / "video/stills.mp4", cache=tmp_path)).merge(
        read(data / "video/stills.csv"), on="frame"
    )
    nose, tail = (
        np.hypot(*(both[f"{end}_{axis}_x"] - both[f"{end}_{axis}_y"] for axis in "xy"))
        for end in ("nose", "tail")
    )
    assert nose.median() < 6
    assert tail.median() < 8
    assert (nose < 40).mean() > 0.95
