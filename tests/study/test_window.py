"""`start_s` and `end_s` in recordings.csv."""

import pytest
from commands import ethotrace, read

POOL = """assay = "watermaze"
trial_limit_s = 60
[arenas.pool]
shape = "circle"
centre = [0, 0]
radius = 100
width_cm = 200
goal = { centre = [0, 80], radius = 5 }
"""


def study_of(folder, *windows, settings=POOL, file="a.csv"):
    """A swim of 10 cm/s for 15 s, which is lost from 8 s to 12 s."""
    rows = (f"{n / 10},{'' if 80 <= n < 120 else n - 75},0\n" for n in range(151))
    (folder / file).write_text("t,x,y\n" + "".join(rows))
    (folder / "study.toml").write_text(settings)
    design = (f"r{n},{file},{window}\n" for n, window in enumerate(windows))
    (folder / "recordings.csv").write_text("recording,file,start_s,end_s\n" + "".join(design))
    return folder


def test_measures_count_from_the_start(tmp_path):
    ethotrace("run", study_of(tmp_path, "2,7", ",0:00:04", "8,"), "--workers", 1)
    measures = read(tmp_path / "results/measures.csv")
    assert measures["duration_s"].tolist() == measures["latency_s"].tolist() == pytest.approx([5, 4, 7])
    # The third swam 70 cm, of which 30 were seen.
    assert measures["path_length_cm"].tolist() == pytest.approx([50, 40, float("nan")], rel=0.02, nan_ok=True)
    assert measures["observed_s"].tolist() == pytest.approx([5, 4, 3])


def test_times_stay_on_the_recordings_clock_and_follow_a_changed_window(tmp_path):
    for start_s in (2, 3):
        ethotrace(
            "run", study_of(tmp_path, f"{start_s},7", settings=POOL.replace("0, 80", "0, 0")), "--workers", 1
        )
        assert read(tmp_path / "results/strategies.csv")["start_s"].min() == start_s


@pytest.mark.parametrize(
    ("window", "message"), [("7,2", "line 2: `start_s`"), ("soon,", "line 2: start_s"), ("20,", "0 samples")]
)
def test_a_window_that_cannot_be_right_is_named(tmp_path, window, message):
    assert message in ethotrace("check", study_of(tmp_path, window), fails=True)
