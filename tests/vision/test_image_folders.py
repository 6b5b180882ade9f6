"""A folder of numbered images is a video."""

import cv2
import numpy as np
import pytest
from commands import ethotrace, read
from encoding import save_images
from filming import act

from ethotrace.errors import InputError
from ethotrace.io.video import read_frames, scan


@pytest.fixture(scope="module")
def take():
    return act("", 4, furnished=False)


@pytest.fixture(scope="module")
def frames(take):
    return list(take.frames)


def test_each_command_takes_a_folder_and_names_what_is_wrong_with_it(tmp_path, take, frames):
    kept = np.r_[0:40, 43:120]
    folder = save_images(tmp_path / "cage 1.5", [frames[n] for n in kept], numbers=kept + 1)
    (folder / "frame100.png").write_bytes(b"")
    assert "--fps" in ethotrace("track", folder, "-o", tmp_path / "out.csv", fails=True)
    options = folder, "--fps", 30, "--workers", 1, "-o"
    said = ethotrace("track", *options, folder / "out.csv")
    assert "missing, and are gaps in the track: 41–43" in said
    assert "damaged" in said
    track = read(folder / "out.csv")
    assert track["time_s"].to_numpy() == pytest.approx(kept / 30, abs=1e-5)
    assert kept[track["x"].isna()].tolist() == [99]
    assert np.abs(track["x"] + 1j * track["y"] - take.centre[kept]).max() < 2.5
    for command, output in (("emesis", "a.csv"), ("sheet", "a.png"), ("overlay", "a.mp4")):
        ethotrace(command, *options, tmp_path / output)
        assert (tmp_path / output).stat().st_size


@pytest.mark.parametrize(
    ("name", "numbers", "places"),
    [
        ("{}.jpg", [8, 9, 10, 12], [0, 1, 2, 4]),
        ("cam2_{:04}_v1.BMP", [0, 1, 2], [0, 1, 2]),
        ("käfig{}.tif", [10, 20, 40], [0, 1, 3]),
        ("at{}ms.png", [0, 33, 67, 100], [0, 1, 2, 3]),
    ],
)
def test_numbers_give_the_order_and_the_gaps(tmp_path, name, numbers, places):
    save_images(tmp_path, [np.full((16, 16, 3), 40 * n, np.uint8) for n in places], name, numbers)
    save_images(tmp_path, [np.zeros((8, 8), np.uint8)], "background{}.png")
    video = scan(tmp_path, 10)
    found = [(frame.time_s * 10, video.luma(frame.picture).mean() / 40) for frame in read_frames(video)]
    assert np.array(found) == pytest.approx(np.c_[places, places], abs=0.05)


@pytest.mark.parametrize("names", [("left{}.png", "right{}.png"), ("trial1_{}.png", "trial2_{}.png")])
def test_two_series_in_one_folder_are_refused(tmp_path, frames, names):
    for name in names:
        save_images(tmp_path, frames[:5], name)
    with pytest.raises(InputError, match="not numbered as one series"):
        scan(tmp_path, 30)


def test_stacks_are_refused(tmp_path, frames):
    for number in range(2):
        cv2.imwritemulti(str(tmp_path / f"{number}.tif"), frames[:3])
    with pytest.raises(InputError, match="is a stack"):
        scan(tmp_path, 30)


def test_a_study_finds_folders_and_notices_a_changed_image(tmp_path, frames):
    folder, study = save_images(tmp_path / "raw" / "rat1.a", frames), tmp_path / "study"
    (folder / "camera.txt").write_text("gain 2\n")
    save_images(tmp_path / "raw" / "figures", frames[:3])
    ethotrace("init", study, tmp_path / "raw", "--assay", "emesis", "--fps", 30)
    rows = read(study / "recordings.csv")[["recording", "file", "fps"]]
    assert rows.to_numpy().tolist() == [["rat1.a", "../raw/rat1.a", 30]]
    ethotrace("run", study, "--workers", 1)
    assert "out of date" not in ethotrace("check", study)
    save_images(folder, frames[1:2])
    assert "rat1.a changed" in ethotrace("check", study)
