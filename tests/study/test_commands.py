"""The commands on a small water-maze study, as a user runs them."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from commands import edit, ethotrace, read

from ethotrace.io.names import find_parts
from ethotrace.simulate.studies import write_watermaze_study
from ethotrace.study.folder import StudyFolder


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pristine") / "maze"
    write_watermaze_study(folder, animals=2)
    edit(folder / "study.toml", "[arenas", "[roda]\nmin_clusters = 14\nmax_clusters = 16\nfolds = 3\n[arenas")
    return folder


@pytest.fixture
def study(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "étude 1")


def test_help_loads_no_numerical_library():
    code = "import sys, ethotrace.cli; print({'numpy', 'pandas', 'av', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_labels_train_and_run(study):
    truth = read(study / "simulated-truth.csv")
    assert f"Imported {len(truth)} labels" in ethotrace(
        "labels", "import", study, study / "simulated-truth.csv"
    )
    assert "Imported 0 labels" in ethotrace("labels", "import", study, study / "simulated-truth.csv")
    ethotrace("labels", "export", study, "-o", study / "out.csv")
    pd.testing.assert_frame_equal(read(study / "out.csv"), truth)
    ethotrace("train", study, "--method", "roda", "--workers", 1)
    shutil.rmtree(study / "labels")  # so only the model can give the strategies
    ethotrace("run", study, "--method", "roda", "--workers", 1)
    assert list(read(study / "results/measures.csv"))[:6] == [
        "recording",
        "animal",
        "group",
        "day",
        "trial",
        "found_goal",
    ]
    assert read(study / "results/strategies.csv")["label"].nunique() >= 5
    assert "data in this report is simulated" in (study / "results/report.html").read_text(encoding="utf-8")
    assert "models/roda.npz" in json.loads((study / "results/provenance.json").read_bytes())["sha256"]


def test_a_bad_file_is_named_and_hides_no_other_result(study):
    (study / "tracks/c01-t02.csv").write_text("time_s,x,y\n0,1,one\n")
    (study / "tracks/c01-t03.csv").unlink()
    said = ethotrace("run", study, fails=True)
    assert "c01-t02.csv, line 2" in said
    assert "c01-t03.csv does not exist" in said
    measures = read(study / "results/measures.csv")
    assert len(measures) == 48
    assert measures.loc[measures["path_length_cm"].isna(), "recording"].tolist() == ["c01-t02", "c01-t03"]


def test_names_stay_text_and_old_results_go(study):
    edit(study / "recordings.csv", ",lesion,", ",=<b>$x^$</b>,")
    edit(study / "recordings.csv", ",c01,", ",026,")
    (study / "results").mkdir()
    (study / "results/provenance.json").write_text('{"files": ["stale.csv", "../study.toml"]}')
    for name in ("stale.csv", "my notes.txt"):
        (study / "results" / name).touch()
    ethotrace("run", study)
    assert ",026,control," in (study / "results/measures.csv").read_text()
    assert ",'=<b>$x^$</b>," in (study / "results/measures.csv").read_text()
    assert "<b>$x" not in (study / "results/report.html").read_text(encoding="utf-8")
    assert not (study / "results/stale.csv").exists()
    assert (study / "results/my notes.txt").exists()
    assert (study / "study.toml").exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("study.toml", "trial_limit_s", "trial_limit", "Did you mean `trial_limit_s`?"),
        ("study.toml", "format = 1", "format = 2", "newer ethotrace"),
        ("study.toml", "radius = 75", "radius = -1", "`arenas.pool.radius`"),
        ("study.toml", '"watermaze"', "watermaze", "line 2"),
        ("study.toml", "width_cm = 150", "", "width_cm"),
        ("recordings.csv", "c01-t02,", "c01-t01,", "line 3: recording c01-t01 is already on line 2"),
        ("recordings.csv", ",file,", ",path,", "no header with the columns recording, file"),
    ],
)
def test_bad_input_gets_a_message(study, file, old, new, message):
    edit(study / file, old, new)
    assert message in ethotrace("run", study, fails=True)


@pytest.mark.parametrize(
    ("row", "message"),
    [("c1-t01,1,2,scanning", "Did you mean `c01-t01`?"), ("c01-t01,1,2,scaning", "slip for `scanning`")],
)
def test_one_bad_label_stops_the_whole_import(study, row, message):
    (study / "scores.csv").write_text(f"recording,start_s,end_s,label\nc01-t01,0,5,chaining\n{row}\n")
    said = ethotrace("labels", "import", study, study / "scores.csv", fails=True)
    assert "line 3" in said
    assert message in said
    assert StudyFolder.open(study).journal.labels() == []


def test_measures_come_out_while_comparisons_wait_for_the_design(study):
    read(study / "recordings.csv")[["recording", "file"]][:3].to_csv(study / "recordings.csv", index=False)
    assert "Groups were not compared: `animal` is empty" in ethotrace("run", study)
    assert read(study / "results/measures.csv")["path_length_cm"].count() == 3


def test_a_second_run_is_kept_out(study):
    with StudyFolder.open(study).exclusive():
        assert "in use by another run" in ethotrace("run", study, fails=True)


def test_an_export_never_overwrites_an_input(study):
    assert "would be overwritten" in ethotrace(
        "labels", "export", study, "-o", study / "recordings.csv", fails=True
    )


def test_parts_are_in_the_order_of_their_numbers(tmp_path):
    names = ["cage.mp4", "cage 2.mp4", "Cage 10.mp4"]
    for name in names:
        (tmp_path / name).touch()
    assert [path.name for path in find_parts(tmp_path, "*.mp4")] == names
