"""Times with no unit are seconds, unless a frame rate or another column shows otherwise."""

import numpy as np
import pytest

import ethotrace as et


@pytest.mark.parametrize(
    ("header", "row", "fps", "step_s"),
    [
        ("time", lambda n: n, 25, 0.04),
        ("time", lambda n: 40 * n, 25, 0.04),
        ("time", lambda n: n / 1500, 25, 0.04),
        ("time", lambda n: n / 5, 25, 0.2),
        ("time", lambda n: n, None, 1),
        ("time_s", lambda n: n, 25, 1),
        ("time,fps", lambda n: f"{n},25", None, 0.04),
        ("time,seconds", lambda n: f"{n},{n / 25}", None, 0.04),
    ],
)
def test_the_unit_of_time(tmp_path, header, row, fps, step_s):
    (tmp_path / "a.csv").write_text(f"{header},x,y\n" + "".join(f"{row(n)},1,2\n" for n in range(9)))
    np.testing.assert_allclose(et.read_track(tmp_path / "a.csv", fps=fps).time_s, step_s * np.arange(9))


def test_absent_frames_keep_their_place_in_deeplabcuts_layout(tmp_path):
    (tmp_path / "a.csv").write_text("frame,x,y\n" + "".join(f"{n},{n + 1},2\n" for n in (0, 1, 2, 5, 6)))
    et.convert(tmp_path / "a.csv", tmp_path / "b.csv", fps=10, layout="deeplabcut")
    track = et.read_track(tmp_path / "b.csv", fps=10)
    np.testing.assert_array_equal(track.xy[:, 0], [1, 2, 3, np.nan, np.nan, 6, 7])
