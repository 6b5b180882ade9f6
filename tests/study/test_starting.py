"""`init` and `check`, as a user runs them."""

import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from commands import edit, ethotrace, read
from filming import act, film_swim
from stored import copy_of

from ethotrace.io.tracks import read_track
from ethotrace.simulate.swim import simulate_swim
from ethotrace.study.folder import StudyFolder
from ethotrace.study.tracks import track_of

PATTERN = ("--pattern", "{group}_{animal}_d{day}_t{trial}")


def settings(study):
    return tomllib.loads((study / "study.toml").read_text())


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """In pixels: the pool has a radius of 225 about (320, 240), and the goal is at (236, 318)."""
    folder, rng = tmp_path_factory.mktemp("lab") / "exports", np.random.default_rng(3)
    folder.mkdir()
    for number in range(24):
        track = simulate_swim("", number % 4 / 3, rng)[0]
        table = pd.DataFrame(
            {"time": track.time_s, "x": 3 * track.xy[:, 0] + 320, "y": 3 * track.xy[:, 1] + 240}
        )
        table.round(2).to_csv(
            folder / f"{('sham', 'tbi')[number // 12]}_0{number // 4}_d1_t{number % 4 + 1}.csv", index=False
        )
    return folder


@pytest.fixture
def study(exports, tmp_path):
    shutil.copytree(exports, tmp_path / "exports")
    ethotrace(
        "init", tmp_path / "study", tmp_path / "exports", "--assay", "watermaze", "--width-cm", 150, *PATTERN
    )
    return tmp_path / "study"


def test_the_design_comes_from_the_names_and_the_geometry_from_the_paths(study):
    assert read(study / "recordings.csv").iloc[13].tolist() == [
        "tbi_03_d1_t2",
        "../exports/tbi_03_d1_t2.csv",
        "03",
        "tbi",
        1,
        2,
    ]
    pool = settings(study)["arenas"]["pool"]
    assert [*pool["centre"], pool["radius"]] == pytest.approx([320, 240, 225], abs=9)
    assert pool["goal"]["centre"] == pytest.approx([236, 318], abs=12)
    assert settings(study)["trial_limit_s"] == 60
    assert "0 problems" in ethotrace("check", study)


def test_what_cannot_be_known_is_said_and_not_guessed(exports, tmp_path):
    said = ethotrace("init", tmp_path / "s", exports, "--assay", "watermaze")
    assert "`width_cm`" in said
    assert "The `animal` of 24 recordings is not known" in said
    assert "no real size" in ethotrace("check", tmp_path / "s", fails=True)
    edit(tmp_path / "s/study.toml", "# width_cm", "width_cm")
    ethotrace("check", tmp_path / "s")


def test_adding_files_keeps_what_the_user_wrote(study):
    design = read(study / "recordings.csv").assign(Sex="é")
    (study / "recordings.csv").write_bytes(saved := design.to_csv(index=False, sep=";").encode("cp1252"))
    edit(study / "study.toml", '# title = "My study"', 'title = "Mine"')
    before, exports = (study / "study.toml").read_bytes(), study.parent / "exports"
    assert "Added 0" in ethotrace("init", study, exports, "--assay", "watermaze")
    assert (study / "recordings.csv").read_bytes() == saved
    shutil.copy(exports / "tbi_03_d1_t2.csv", exports / "tbi_09_d2_t1.csv")
    (exports / "notes.txt").write_text("Water at 22 degrees")
    said = ethotrace("init", study, exports, "--assay", "watermaze", *PATTERN, fails=True)
    assert "Added 1 recording" in said
    assert "notes.txt" in said
    pd.testing.assert_frame_equal(read(study / "recordings.csv")[:24], design)
    assert (study / "recordings.csv.1.bak").read_bytes() == saved
    assert (study / "study.toml").read_bytes() == before


def test_check_lists_every_problem_at_once(study):
    exports = study.parent / "exports"
    edit(study / "study.toml", "trial_limit_s = 60", "trial_limit_s = 60\nsed = 1")
    edit(study / "recordings.csv", "t1.csv,00,sham", "t1.csv,00,tbi")
    edit(study / "recordings.csv", ",05,tbi", ",05,T BI")
    edit(study / "recordings.csv", "../exports/sham_01_d1_t2", "../exports/sham_01_d1_t1")
    (exports / "sham_02_d1_t1.csv").unlink()
    tracks = {name: read(exports / f"tbi_0{name}_d1_t1.csv") for name in "345"}
    tracks["3"].loc[100:400, "x"] = np.nan
    tracks["3"].loc[450:, ["x", "y"]] = [640, 480] - tracks["3"].loc[450:, ["x", "y"]]
    tracks["4"][["x", "y"]] /= 3
    tracks["5"]["time"] *= 1000
    for name, track in tracks.items():
        track.to_csv(exports / f"tbi_0{name}_d1_t1.csv", index=False)
    said = ethotrace("check", study, fails=True)
    for expected in (
        "Did you mean `seed`?",
        "Animal 00 is in the groups sham",
        "'T BI' and 'tbi' differ only in case or spaces",
        "sham_01_d1_t1 and sham_01_d1_t2 are the same data",
        "sham_02_d1_t1.csv does not exist",
        "tbi_03_d1_t1.csv has 1 impossible jump",
        "tbi_04_d1_t1.csv lie outside the arena",
        "milliseconds",
    ):
        assert expected in said


def test_a_goal_that_is_not_where_paths_end_gives_no_numbers(study):
    centre = settings(study)["arenas"]["pool"]["goal"]["centre"]
    edit(study / "study.toml", str(centre), "[400, 160]")
    assert "successful paths of day 1 end near [23" in ethotrace("run", study, fails=True)


def test_a_slip_in_the_design_holds_back_only_the_comparisons_and_spikes_add_no_length(study):
    path = study.parent / "exports/sham_00_d1_t1.csv"
    track = read(path)
    length_cm = (
        np.hypot(*np.diff(track.dropna()[["x", "y"]], axis=0).T).sum()
        * StudyFolder.open(study).recordings[0].arena.cm_per_unit
    )
    track.loc[200:201, ["x", "y"]], track.loc[300, ["x", "y"]] = (
        [640, 480] - track.loc[200:201, ["x", "y"]],
        0,
    )
    track.to_csv(path, index=False)
    edit(study / "recordings.csv", ",05,tbi", ",05,TBI")
    assert "count as lost" in ethotrace("run", study, "--workers", 1, fails=True)
    assert read(study / "results/measures.csv")["path_length_cm"][0] == pytest.approx(length_cm, abs=1)
    assert not (study / "results/comparisons.csv").exists()


def test_a_treatment_within_animals_is_no_slip(study):
    design = read(study / "recordings.csv")
    design.assign(group=np.where(design["trial"] > 2, "drug", "saline")).to_csv(
        study / "recordings.csv", index=False
    )
    assert "0 problems" in ethotrace("check", study)


def test_videos_in_parts_are_one_recording(tmp_path):
    for name in ("shrew026_part1.mp4", "shrew026_part2.mp4", "shrew110.mp4"):
        act("", 0.5, seed=len(name) + int(name[-5])).save(tmp_path / "videos" / name)
    ethotrace("init", tmp_path / "s", tmp_path / "videos", "--assay", "emesis")
    assert [(r.id, r.animal, len(r.files)) for r in StudyFolder.open(tmp_path / "s").recordings] == [
        ("shrew026", "026", 2),
        ("shrew110", "110", 1),
    ]
    ethotrace("check", tmp_path / "s")


def test_the_pool_is_proposed_from_the_picture(tmp_path):
    film_swim(simulate_swim("", 0, np.random.default_rng(0), limit_s=3)[0], 75).save(tmp_path / "swim.mp4")
    ethotrace("init", tmp_path / "s", tmp_path / "swim.mp4", "--assay", "watermaze")
    pool = settings(tmp_path / "s")["arenas"]["pool"]
    assert [*pool["centre"], pool["radius"]] == pytest.approx([160, 140, 130], abs=3)


def test_an_rtrack_project_with_a_probe_a_moved_goal_and_milliseconds(exports, tmp_path):
    project = shutil.copytree(exports, tmp_path / "rtrack/Data").parent
    (project / "A.txt").write_text(
        "type = mwm\ntime.units = s\narena.bounds = circle 320 240 225\ngoal = circle 236 318 15"
    )
    (project / "B 2.txt").write_text(
        "time.units = ms\narena.bounds = circle 320 240 225\ngoal = circle 400 160 15\nold.goal = circle 236 318 15"
    )
    read(exports / "sham_00_d1_t2.csv").eval("time = 1000 * time").to_csv(
        project / "Data/ms.csv", index=False
    )
    (project / "Experiment.csv").write_text(
        "_TrackID,_TargetID,_Day,_Trial,_Arena,_TrackFile,_TrackFileFormat,Strain,Probe\n"
        "T1,007,1,1,A.txt,sham_00_d1_t1.csv,raw.csv,B6,FALSE\nT2,007,2,1,B 2,ms.csv,raw.csv,B6,TRUE\n"
    )
    ethotrace("init", tmp_path / "s", project, "--assay", "watermaze", "--width-cm", 150)
    ethotrace("run", tmp_path / "s", "--workers", 1)
    measures = read(tmp_path / "s/results/measures.csv")
    assert measures[["animal", "group"]].to_numpy().tolist() == [["007", "B6"]] * 2
    assert (
        measures["found_goal"].isna().tolist()
        == measures["old_goal_zone_s"].notna().tolist()
        == [False, True]
    )
    assert measures["duration_s"][1] == pytest.approx(read(exports / "sham_00_d1_t2.csv")["time"].max())


def rtrack_project(folder, keys, track, bounds=",", layout="raw.csv"):
    (folder / "A.txt").write_text(f"arena.bounds = circle 0 0 95\ngoal = circle 0 80 5\n{keys}")
    (folder / "swim.csv").write_text(track)
    (folder / "Experiment.csv").write_text(
        "_TrackID,_TargetID,_Arena,_TrackFile,_TrackFileFormat,_PathStart,_PathEnd\n"
        f"T1,7,A.txt,swim.csv,{layout},{bounds}\n"
    )
    return "init", folder / "s", folder / "Experiment.csv", "--assay", "watermaze"


@pytest.mark.parametrize(
    ("unit", "ticks", "header"),
    [
        ("s", 1, "Time,X,Y\n"),
        ("25", 25, "Time,X,Y\n"),
        ("1/60", 1 / 60, "Time,X,Y\n"),
        ("ms", 1000, "Time (ms),X,Y\n"),
        ("ms", 1000, ""),
    ],
)
def test_rtracks_bounds_diameter_and_units_apply(tmp_path, unit, ticks, header):
    track = header + "".join(f"{n / 10 * ticks},{n - 50},0\n" for n in range(100))
    keys, layout = f"time.units = {unit}\narena.diameter = 120", "raw.csv" if header else "raw.nh.csv"
    ethotrace(*rtrack_project(tmp_path, keys, track, f"{2 * ticks},{7 * ticks}", layout))
    study = StudyFolder.open(tmp_path / "s")
    (recording,) = study.recordings
    assert (recording.start_s, recording.end_s, recording.arena.width_cm) == (2, 7, 120)
    np.testing.assert_allclose(track_of(study, recording)[0].time_s, np.arange(20, 71) / 10)


@pytest.mark.parametrize("keys", ["time.units = 0", "time.units = frames", "arena.diameter = 1.2"])
def test_an_rtrack_value_that_cannot_be_right_is_named(tmp_path, keys):
    assert keys.split()[0] in ethotrace(*rtrack_project(tmp_path, keys, "t,x,y\n0,1,1\n"), fails=True)


def test_the_real_rtrack_sheet(data, tmp_path):
    ethotrace("init", tmp_path / "s", data / "formats/written/rtrack/Experiment.xlsx", "--assay", "watermaze")
    assert "Checked 6 recordings: 0 problems" in ethotrace("check", tmp_path / "s")


def test_the_roda_project_gives_the_tracks_and_labels_of_the_study(data, tmp_path):
    if not find_spec("matio"):
        pytest.skip("mat-io is not installed")
    ethotrace("init", tmp_path / "s", data / "roda-project", "--assay", "watermaze")
    ours, theirs = StudyFolder.open(tmp_path / "s"), StudyFolder.open(data / "epfl")
    assert ours.settings.arenas == theirs.settings.arenas
    for a, b in zip(ours.recordings, theirs.recordings, strict=True):
        assert (a.id, a.animal, a.group) == (b.id, b.animal, {"control": "1", "stress": "2"}[b.group])
        np.testing.assert_allclose(read_track(a.files[0]).xy, read_track(b.files[0]).xy, atol=1e-5)
    scored = pd.concat(map(read, (data / "epfl/scored").iterdir()))
    labels = [(x.recording, round(x.start_s, 3), round(x.end_s, 3), x.label) for x in ours.journal.labels()]
    assert sorted(labels) == sorted(scored.itertuples(index=False, name=None))


def test_a_roda_project_without_its_library_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matio", None)
    (tmp_path / "my_trajectories.mat").touch()
    assert '".[roda]"' in ethotrace("init", tmp_path / "s", tmp_path, "--assay", "watermaze", fails=True)


def test_reading_a_roda_project_leaves_the_options_of_pandas_alone(tmp_path):
    (tmp_path / "my_trajectories.mat").touch()
    program = """import contextlib, ethotrace, pandas
before = pandas.Series(["text"]).dtype
with contextlib.suppress(ethotrace.InputError):
    ethotrace.init("s", ".", assay="watermaze")
assert pandas.Series(["text"]).dtype == before"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_a_pattern_given_later_fills_only_the_empty_cells(exports, tmp_path):
    study = tmp_path / "s"
    ethotrace("init", study, exports, "--assay", "watermaze", "--width-cm", 150)
    assert "`animal` is empty for 24 recordings" in ethotrace("check", study)
    design = pd.read_csv(study / "recordings.csv", dtype=str)
    design.assign(group=["mine", *[""] * 23]).to_csv(study / "recordings.csv", index=False)
    assert "--width-cm was not used" in ethotrace(
        "init", study, exports, "--assay", "watermaze", *PATTERN, "--width-cm", 9
    )
    design = read(study / "recordings.csv")
    assert design["group"].tolist()[:2] == ["mine", "sham"]
    assert design["animal"].notna().sum() == len(design) == 24


def test_moved_files_are_one_problem_and_are_not_added_twice(study):
    moved = (study.parent / "exports").rename(study.parent / "exports 2026")
    assert ethotrace("check", study, fails=True).count("does not exist") == 1
    assert "correct the `file` column" in ethotrace("init", study, moved, "--assay", "watermaze", fails=True)
    assert len(read(study / "recordings.csv")) == 24


def test_a_limit_that_cuts_trials_short_and_a_key_without_its_heading_are_named(study):
    edit(study / "study.toml", "trial_limit_s = 60", "trial_limit_s = 30")
    assert "goes on well past `trial_limit_s`" in ethotrace("run", study, "--workers", 1)
    edit(study / "study.toml", "# reference", "reference")
    assert "It belongs under [compare]" in ethotrace("check", study, fails=True)


def test_the_parts_of_a_listed_recording_are_not_added_again(tmp_path):
    study = copy_of("emesis", tmp_path / "study")
    (study / "recordings.csv").write_text("recording,file\nboth,*.mp4\n")
    assert "Added 0" in ethotrace("init", study, study / "026.mp4", study / "110.mp4", "--assay", "emesis")
