"""Recordings that a person scored from end to end, in files as labs export them. No model is involved."""

import numpy as np
import pandas as pd
import posing
import pytest
from commands import edit, ethotrace
from stored import copy_of

import ethotrace as et


@pytest.fixture
def study(tmp_path):
    return posing.write_study(tmp_path, 2, 40)


def give(study, name, rows, *options):
    (study / name).write_text("recording,start_s,end_s,label\n" + "\n".join(rows.split()))
    ethotrace("labels", "import", study, study / name, *options)


def measured(study, *names):
    return et.run(study, workers=1).tables["measures"][list(names)].astype(float).to_numpy().ravel().tolist()


def test_a_file_for_each_behaviour_says_nothing_of_the_others(study):
    give(study, "groom.csv", "m0,0,40,scored m0,2,5,groom m1,0,40,scored")
    give(study, "rear.csv", "m0,0,40,scored m0,4,6,rear")
    found = measured(study, "behaviour_groom_s", "behaviour_rear_s")
    assert found == pytest.approx([3, 2, 0, np.nan], nan_ok=True)


def test_a_file_for_each_recording_says_what_did_not_happen(study):
    give(study, "first.csv", "m0,0,40,scored m0,2,5,groom m0,4,6,rear")
    give(study, "second.csv", "m1,0,40,scored m1,1,2,groom")
    give(study, "more.csv", "m1,8,9,dig")
    assert measured(study, *(f"behaviour_{x}_s" for x in ("groom", "rear", "dig"))) == [3, 2, 0, 1, 0, 1]


def test_a_file_of_grooming_is_no_review_of_emesis(tmp_path):
    study = copy_of("emesis", tmp_path / "study")
    episodes = et.run(study, workers=1).tables["episodes"]
    with (study / "study.toml").open("a") as file:
        file.write('\n[behaviours]\nnames = ["grooming"]\n')
    give(study, "more.csv", "110,0,99,scored 110,1,2,grooming 026,0,99,scored")
    pd.testing.assert_frame_equal(et.run(study, workers=1).tables["episodes"], episodes)
    assert sorted(measured(study, "behaviour_grooming_s")) == [0, 1]


@pytest.mark.parametrize("on_import", [True, False])
def test_watched_time_follows_a_new_name(study, on_import):
    give(
        study, "a.csv", "m0,0,40,scored_freezing m0,2,5,freezing", *["--rename", "freezing=still"] * on_import
    )
    edit(study / "study.toml", "[tracks]", '[labels]\nfreezing = "still"\n' * (not on_import) + "[tracks]")
    measures = et.run(study, workers=1).tables["measures"]
    assert measures["behaviour_still_s"].iloc[0] == 3
    assert "behaviour_freezing_s" not in measures


def test_latency_counts_from_a_stated_start_and_a_gap_cuts_no_labelled_bout(study):
    points = posing.poses(0, 40)[0]
    for place in points.values():
        place[:375] = place[625:700] = np.nan
    posing.write_poses(study / "m0.csv", points)
    (study / "recordings.csv").write_text("recording,file,start_s\nm0,m0.csv,5\n")
    give(study, "a.csv", "m0,0,40,scored m0,20,38,groom")
    names = [f"behaviour_groom_{x}" for x in ("latency_s", "s", "bouts")]
    assert measured(study, *names, "behaviours_observed_s") == pytest.approx([15, 18, 1, 25])


def test_behaviours_end_with_a_swim(tmp_path):
    pool = '[arenas.pool]\nshape = "circle"\ncentre = [150, 120]\nradius = 250\nwidth_cm = 150\n'
    goal = "goal = {centre = [370, 120], radius = 10}\n"
    study = posing.write_study(
        tmp_path, 1, 40, "watermaze", f'[behaviours]\nnames = ["paddle"]\n{pool}{goal}'
    )
    edit(study / "study.toml", "[tracks]", "trial_limit_s = 30\n[tracks]")
    give(study, "a.csv", "m0,0,40,scored_paddle m0,28,35,paddle")
    assert measured(study, "duration_s", "behaviours_observed_s", "behaviour_paddle_s") == pytest.approx(
        [30, 30, 2]
    )
