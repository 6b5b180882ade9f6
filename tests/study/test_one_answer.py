"""What is decided in several places is decided alike: for a run, for `check`, for `compare` and in the app."""

import numpy as np
import pandas as pd
import pytest
from commands import ethotrace, read
from labelling import design, field, film, give

import ethotrace as et
from ethotrace.assays.base import totals_in
from ethotrace.assays.registry import assay_named
from ethotrace.study.comparing import declared
from ethotrace.study.folder import StudyFolder
from ethotrace.web.labels import raters
from ethotrace.web.overview import problems
from ethotrace.web.session import Session

FLOATS = {"behaviour_float_s": 2.0, "behaviour_float_share": 0.1, "behaviour_float_occurred": 1}


def compared(assay, **columns):
    table = pd.DataFrame({"recording": ["a", "b"], "animal": "x", "group": "g", **columns})
    return declared(assay_named(assay), table, et.Design.of(table))


def test_a_behaviour_in_a_pool_is_tested_once_and_not_as_a_strategy():
    found = compared("watermaze", scanning_s=1.0, scanning_share=0.5, **FLOATS).measures
    assert [(x.name, x.family) for x in found] == [
        ("scanning_share", "strategies"),
        ("behaviour_float_share", "behaviours"),
    ]


def test_the_mean_bout_of_a_course_is_that_of_all_its_bouts():
    quiet = {"episodes": 0, "retches": 0, "had_emesis": 0, "latency_s": 100.0, "observed_s": 100.0}
    bouts = {"behaviour_groom_bouts": [1, 9], "behaviour_groom_mean_bout_s": [10.0, 1.0]}
    course = compared("emesis", injection_s=["0", "-100"], **quiet, **bouts).table
    assert course["behaviour_groom_mean_bout_s"].tolist() == [pytest.approx(1.9)]


def test_only_our_own_columns_are_totals():
    ours = [
        "path_length_cm",
        "immobile_s",
        "zone_nest_s",
        "zone_nest_entries",
        "explored_cube_s",
        "goal_crossings",
    ]
    others = [
        "body_length_cm",
        "injection_s",
        "rotarod_s",
        "zone_nest_latency_s",
        "zone_nest_share",
        "observed_s",
    ]
    assert totals_in(pd.DataFrame(columns=ours + others)) == ours


def test_a_users_length_is_not_compared_per_minute(tmp_path):
    study = field(tmp_path / "study", "abcdef")
    rows = [f"{x},{x}.csv,{x},{n // 3},{(30, 60)[n // 3]},{8 + n % 3}" for n, x in enumerate("abcdef")]
    design(study, "recording,file,animal,group,end_s,body_length_cm", *rows)
    ethotrace("run", study, "--workers", 1)
    tests = et.compare(study / "results/measures.csv", "group").tables["comparisons"].set_index("measure")
    assert tests.loc["body_length_cm", "effect"] == pytest.approx(0)


@pytest.mark.parametrize(
    ("last_s", "starts_s"), [(600.04, [0, 300]), (599.96, [0, 300]), (610, [0, 300, 600])]
)
def test_a_sliver_of_time_is_no_bin(tmp_path, last_s, starts_s):
    study, time_s = field(tmp_path, "a"), np.linspace(0, last_s, 3000)
    circling = {"time_s": time_s, "x": 30 * np.cos(time_s / 3), "y": 30 * np.sin(time_s / 3)}
    pd.DataFrame(circling).to_csv(study / "a.csv", index=False)
    ethotrace("run", study, "--workers", 1)
    bins = read(study / "results/time_bins.csv")
    assert bins["from_s"].tolist() == starts_s
    assert bins["observed_s"].sum() == pytest.approx(last_s)


def test_a_blank_cage_is_noticed_before_the_run(tmp_path):
    study = field(tmp_path)
    design(study, "recording,file,animal,group,cage", "a,a.csv,a,x,1", "b,b.csv,b,y,")
    with (study / "study.toml").open("a") as settings:
        settings.write('[compare]\ncluster = "cage"\n')
    assert "`cage` is empty for 1 recording" in ethotrace("check", study)
    assert not problems(Session(study, was_a_study=True))["designed"]


def test_a_reason_to_omit_is_not_lost_beside_ok(tmp_path):
    design(field(tmp_path), "recording,file,exclude,omit", "a,a.csv,ok,lesion missed", "b,b.csv,,")
    assert "`omit` gives 'lesion missed' for `exclude`" in " ".join(
        ethotrace("check", tmp_path, fails=True).split()
    )


def test_the_app_counts_an_expulsion_as_agreeing_and_leaves_out_the_excluded(tmp_path):
    for seed, name in enumerate("ab"):
        film(tmp_path / f"{name}.mp4", 4, seed)
    (tmp_path / "study.toml").write_text('assay = "emesis"\n')
    design(tmp_path, "recording,file,exclude", "a,a.mp4,", "b,b.mp4,")
    marks = ("a", "emesis", "AB"), ("a", "expulsion", "CD"), ("b", "emesis", "AB"), ("b", "not_emesis", "CD")
    give(tmp_path, [(name, 1, 2, label, rater) for name, label, rater in marks])
    design(tmp_path, "recording,file,exclude", "a,a.mp4,", "b,b.mp4,unwell")
    assert [(x["spans"], x["agreement"]) for x in raters(Session(tmp_path, was_a_study=True))] == [(1, 1)]


def test_the_video_on_which_an_arena_was_drawn_is_an_input_even_if_excluded(tmp_path):
    arena = 'shape = "rectangle"\ncorners = [[0, 0], [9, 9]]\ndrawn_on = "a"\n'
    (tmp_path / "study.toml").write_text(f'assay = "openfield"\n[arenas.box]\n{arena}')
    design(tmp_path, "recording,file,exclude", "a,a.mp4,empty box", "b,b.mp4,", "c,c.mp4,unwell")
    assert [path.name for path in StudyFolder.open(tmp_path).files] == ["a.mp4", "b.mp4"]
