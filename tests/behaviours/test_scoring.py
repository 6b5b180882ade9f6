"""From labelled spans to whole recordings, on simulated poses and on two real mice."""

import shutil

import numpy as np
import pandas as pd
import posing
import pytest
from commands import edit, ethotrace, read, tables
from stored import copy_of

import ethotrace as et
from ethotrace.assays.ethogram import bodies
from ethotrace.assays.ethogram.analysis import Session, in_bins, measure

ONE = ("--workers", 1)


def import_some(study, query):
    read(study / "truth.csv").query(query).to_csv(study / "some.csv", index=False)
    ethotrace("labels", "import", study, study / "some.csv")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """On m0 to m2. Nobody has labelled m3."""
    study = posing.write_study(tmp_path_factory.mktemp("poses") / "study", 4, 100)
    import_some(study, "recording != 'm3'")
    ethotrace("train", study, *ONE)
    return study


@pytest.fixture
def study(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "study")


def f1(study, name, recording="m3"):
    truth = et.Spans.from_frame(read(study / "truth.csv")).of(recording).labelled(name).intervals()
    found = et.Study(study).results.ethogram.of(recording).labelled(name).intervals()
    return 2 * (truth & found).total_s / (truth.total_s + found.total_s)


def test_an_unseen_animal_is_scored_and_a_persons_word_counts_in_the_others(study):
    outcome = et.run(study, workers=1)
    assert min(f1(study, name) for name in ("groom", "scratch", "explore")) > 0.7
    assert f1(study, "groom", "m0") == pytest.approx(1)
    by = outcome.tables["behaviours"].groupby("recording")["scored_by"].agg(set)
    assert by.tolist() == [{"person"}] * 3 + [{"model"}]
    measures, bins = outcome.tables["measures"], outcome.tables["behaviour_bins"]
    for column in ("behaviour_groom_s", "behaviour_groom_bouts", "behaviours_observed_s"):
        assert bins.groupby("recording")[column].sum().tolist() == pytest.approx(measures[column].tolist())
    assert {x.recording for x in et.Study(study).results.clips} == {"m3"}
    again = et.compare(study / "results/measures.csv", "group").tables["comparisons"]
    pd.testing.assert_frame_equal(
        again.query("family == 'behaviours'"), outcome.tables["comparisons"], rtol=1e-6
    )


def test_measures_by_hand():
    bouts = {"groom": et.Intervals.of([(15, 25), (40, 42)]), "rear": et.Intervals.of()}
    session = Session(10, et.Intervals.of([(10, 30), (35, 55)]), bouts)
    found = {name.removeprefix("behaviour_"): value for name, value in measure(session).items()}
    expected = {"behaviours_observed_s": 40, "groom_s": 12, "groom_share": 0.3, "groom_bouts": 2}
    expected |= {
        "groom_mean_bout_s": 6,
        "groom_occurred": 1,
        "groom_latency_s": 5,
        "rear_s": 0,
        "rear_share": 0,
    }
    expected |= {"rear_bouts": 0, "rear_mean_bout_s": np.nan, "rear_occurred": 0, "rear_latency_s": 45}
    assert found == pytest.approx(expected, nan_ok=True)
    bins = pd.DataFrame(in_bins(session, 10))[
        ["behaviours_observed_s", "behaviour_groom_s", "behaviour_groom_bouts"]
    ]
    assert bins.T.to_numpy().tolist() == [[10, 10, 5, 10, 5], [5, 5, 0, 2, 0], [1, 0, 0, 1, 0]]


@pytest.mark.parametrize("change", ["view", "names", "several animals", "flat table", "doubtful parts"])
def test_the_same_animal_in_another_file_gets_the_same_bouts(study, change):
    before, points = et.run(study, workers=1).tables["measures"].iloc[3], posing.poses(3, 100)[0]
    rng = np.random.default_rng(0)
    if change == "view":
        points = {name: 700 - 2.3j * place.conj() for name, place in points.items()}
    if change == "names":
        names = {"nose": "Snout", "left_ear": "earL", "tail_base": "Tail start", "obj_1": "Obj 1"}
        points = {names.get(name, name): place for name, place in reversed(points.items())}
    if change == "doubtful parts":
        points = {name: np.where(rng.random(len(x)) < 0.03, np.nan, x) for name, x in points.items()}
    posing.write_poses(study / "m3.csv", points, "mouse" if change == "several animals" else None)
    if change == "flat table":
        et.read_track(study / "m3.csv", fps=25).to_frame().to_csv(study / "m3.csv", index=False)
    after = et.run(study, workers=1).tables["measures"].iloc[3]
    seconds = [f"behaviour_{name}_s" for name in ("groom", "scratch", "explore")]
    assert after[seconds].tolist() == pytest.approx(
        before[seconds].tolist(), rel=0.1 if "doubt" in change else 0.02
    )


def test_a_faster_camera_is_scored_and_a_much_slower_one_needs_new_training(study):
    points, truth = posing.poses(3, 100, fps=60)
    posing.write_poses(study / "m3.csv", points)
    et.Spans(et.Span("m3", *row) for row in truth).to_frame().to_csv(study / "truth.csv", index=False)
    read(study / "recordings.csv").assign(fps=[25, 25, 25, 60]).to_csv(study / "recordings.csv", index=False)
    et.run(study, workers=1)
    assert min(f1(study, name) for name in ("groom", "explore")) > 0.7
    posing.write_poses(study / "m3.csv", {name: place[::5] for name, place in points.items()})
    edit(study / "recordings.csv", ",60", ",12")
    assert "with 25 frames a second, which m3 does not have" in ethotrace("run", study, *ONE, fails=True)
    ethotrace("train", study, *ONE)
    et.run(study, workers=1)
    assert f1(study, "explore") > 0.7


def test_a_session_without_objects_has_no_exploration_and_one_without_a_part_is_refused(study):
    points = posing.poses(3, 100)[0]
    posing.write_poses(study / "m3.csv", {name: x for name, x in points.items() if "obj" not in name})
    outcome = et.run(study, workers=1)
    assert outcome.tables["measures"]["behaviour_explore_s"].iloc[3] == 0
    assert "m3: the fixed point `obj_1` is not there" in " ".join(outcome.notes)
    posing.write_poses(study / "m3.csv", {name: x for name, x in points.items() if name != "nose"})
    assert "the point `nose`, which m3 does not have" in ethotrace("run", study, *ONE, fails=True)


def test_time_in_which_the_animal_is_lost_is_not_observed(study):
    points = posing.poses(3, 100)[0]
    for place in points.values():
        place[500:1000] = np.nan
    posing.write_poses(study / "m3.csv", points)
    assert et.run(study, workers=1).tables["measures"]["behaviours_observed_s"].iloc[3] == pytest.approx(80)
    assert not et.Study(study).results.ethogram.of("m3").intersect(et.Intervals.of([(20, 40)]))


def test_the_pieces_of_a_long_recording_change_nothing(study, monkeypatch):
    whole = et.run(study, workers=1).tables["behaviours"]
    monkeypatch.setattr(bodies, "PIECE_S", 7.0)
    shutil.rmtree(study / "cache")
    pd.testing.assert_frame_equal(et.run(study, workers=1).tables["behaviours"], whole)


def test_validation_never_sees_the_animal_that_it_scores(tmp_path):
    """Only m3 has a tic, so only a model that had seen m3 could find one."""
    study = posing.write_study(tmp_path, 4, 100)
    import_some(study, "recording != 'm3' and label in ('scored', 'scratch')")
    false = [(0, 100, "scored_tic"), *((at_s, at_s + 2, "tic") for at_s in range(5, 95, 9))]
    et.Spans(et.Span("m3", *row) for row in false).to_frame().to_csv(study / "false.csv", index=False)
    ethotrace("labels", "import", study, study / "false.csv")
    said = ethotrace("validate", study, *ONE)
    assert "0.00 for tic" in said
    assert "Its bouts in them count as missed" in said
    held_out, animals = (read(study / f"results/{name}.csv") for name in ("held_out", "validation_animals"))
    assert list(held_out)[:4] == ["recording", "start_s", "end_s", "label"]
    scratch = (
        held_out.query("label == 'scratch'").eval("end_s - start_s").groupby(held_out["recording"]).sum()
    )
    own = animals.query("behaviour == 'scratch'")
    assert own["predicted_s"].tolist() == pytest.approx(scratch.tolist()[:3], abs=0.01)
    assert own["frame_f1"].iloc[:3].min() > 0.6
    first = tables(study)
    ethotrace("validate", study, "--workers", 2)
    assert tables(study) == first


def test_bouts_with_no_scored_time_teach_nothing(tmp_path):
    study = posing.write_study(tmp_path, 2, 100)
    assert "No behaviour is scored yet" in ethotrace("run", study, *ONE)
    assert len(et.Study(study).results.clips) == 20
    import_some(study, "label != 'scored'")
    for command in ("train", "validate"):
        assert "add the label `scored`" in ethotrace(command, study, *ONE, fails=True)
    assert "behaviour_groom_s" not in et.run(study, workers=1).tables["measures"]


def test_a_model_is_refused_once_its_labels_are_withdrawn_and_serves_another_assay(study, tmp_path):
    box = '[arenas.box]\nshape = "rectangle"\ncorners = [[0, 0], [300, 240]]\nwidth_cm = 40\n'
    other = posing.write_study(tmp_path / "other", 4, 100, "openfield", box)
    shutil.copytree(study / "models", other / "models")
    assert {"path_length_cm", "motif_1_share", "behaviour_groom_s"} <= set(
        et.run(other, workers=1).tables["measures"]
    )
    assert f1(other, "groom") > 0.7
    read(study / "some.csv").tail(1).to_csv(study / "wrong.csv", index=False)
    ethotrace("labels", "withdraw", study, study / "wrong.csv")
    assert "behaviours.npz is out of date" in ethotrace("run", study, *ONE, fails=True)


def test_scored_time_does_not_silence_a_copied_model(study, tmp_path):
    other = posing.write_study(tmp_path / "other", 4, 100)
    shutil.copytree(study / "models", other / "models")
    import_some(other, "recording == 'm3' and label in ('scored', 'scratch')")
    et.run(other, workers=1)
    assert f1(other, "groom") > 0.7


def test_an_open_field_has_behaviours_beside_its_motifs(tmp_path):
    box = '[arenas.box]\nshape = "rectangle"\ncorners = [[0, 0], [300, 240]]\nwidth_cm = 40\n'
    study = posing.write_study(tmp_path, 4, 100, "openfield", f'[behaviours]\nnames = ["Groom"]\n{box}')
    import_some(study, "recording != 'm3' and label in ('scored', 'groom')")
    ethotrace("train", study, *ONE)
    assert [path.name for path in (study / "models").iterdir()] == ["behaviours.npz"]
    outcome = et.run(study, workers=1)
    assert {"motifs", "behaviours", "activity"} <= set(outcome.tables["comparisons"]["family"])
    assert f1(study, "groom") > 0.7
    assert "for groom" in ethotrace("validate", study, *ONE)


def test_a_review_of_emesis_says_nothing_about_grooming(tmp_path):
    study = copy_of("emesis", tmp_path / "study")
    episodes = et.run(study, workers=1).tables["episodes"]
    with (study / "study.toml").open("a") as file:
        file.write('\n[behaviours]\nnames = ["grooming"]\n')
    (study / "more.csv").write_text(
        "recording,start_s,end_s,label\n110,0,99,scored_grooming\n110,1,2,grooming\n"
    )
    assert "Kept" not in ethotrace("labels", "import", study, study / "more.csv")
    outcome = et.run(study, workers=1)
    pd.testing.assert_frame_equal(outcome.tables["episodes"], episodes)
    seconds = outcome.tables["measures"].set_index("recording")["behaviour_grooming_s"]
    assert seconds.to_dict() == pytest.approx({"026": np.nan, "110": 1}, nan_ok=True)


def test_freezing_carries_over_between_two_real_mice(data, tmp_path):
    """They differ in frame rate, scale and points. The bars are the F1 of BehaviorDEPOT's own answers."""
    for name, fps in (("mouse-1", 50), ("mouse-2", 30)):
        et.init(tmp_path, data / f"freezing/{name}.csv", assay="behaviour", fps=fps)
    et.import_labels(tmp_path, data / "freezing/labels.csv")
    first, second = et.validate(tmp_path, workers=1).tables["validation_animals"]["frame_f1"].round(2)
    assert (first >= 0.90, second >= 0.84) == (True, True)
