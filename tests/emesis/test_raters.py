"""Several raters, unknown names and a changed clock, from imported labels to counts."""

import shutil

import pandas as pd
import pytest
from commands import edit, ethotrace, read
from filming import act
from labelling import design, give

from ethotrace.jobs import Runner
from ethotrace.study.analysis import analyse
from ethotrace.study.folder import StudyFolder
from ethotrace.study.loading import load

WATCHED = ("a", 0, 99, "scored")
TEN = [("a", 1.1 * n, 1.1 * n + 0.5, "emesis") for n in range(10)]


def tables(folder):
    """Those of a run, without the time that its figures take."""
    study = StudyFolder.open(folder)
    return analyse(study, load(study, Runner(1)), "default")[0].tables


@pytest.fixture(scope="module")
def tracked(tmp_path_factory):
    study, take = tmp_path_factory.mktemp("raters"), act("typical walk typical walk", 12, seed=600)
    take.save(study / "a-1.mp4")
    (study / "study.toml").write_text('assay = "emesis"\n')
    design(study, "recording,file", "a,a-*.mp4")
    assert len(tables(study)["episodes"]) == 2
    return study, [("a", x.start_s, x.end_s, "emesis") for x in take.episodes]


@pytest.fixture
def study(tracked, tmp_path):
    return shutil.copytree(tracked[0], tmp_path / "study")


@pytest.fixture
def truth(tracked):
    return tracked[1]


def agreement(found):
    return found["raters"][["spans", "agreement"]].to_numpy().tolist()


def test_misses_count_and_the_order_of_import_does_not(study, tmp_path):
    other = shutil.copytree(study, tmp_path / "other")
    files = [("anna/scores.csv", TEN), ("ben/scores.csv", TEN[:3])]
    for folder, order in ((study, files), (other, files[::-1])):
        for name, rows in order:
            give(folder, [*rows, WATCHED], name=name)
    found = tables(study)
    assert (agreement(found), len(found["disputes"])) == ([[10, 0.3]], 7)
    for name, table in tables(other).items():
        pd.testing.assert_frame_equal(table, found[name])


def test_the_rater_consensus_settles_a_dispute(study, truth):
    give(study, [*truth, WATCHED], "--rater", "anna", name="anna.csv")
    give(study, [WATCHED], "--rater", "ben", name="ben.csv")
    assert tables(study)["disputes"]["outcome"].tolist() == ["tied", "tied"]
    give(study, [truth[0], (*truth[1][:3], "not_emesis")], "--rater", "consensus")
    ethotrace("run", study, "--workers", 1)
    assert read(study / "results/episodes.csv")["reviewed"].tolist() == [1]
    assert read(study / "results/raters.csv")["agreement"].tolist() == [0]
    assert not (study / "results/disputes.csv").exists()


@pytest.mark.parametrize("ben", ["trimmed", "superseded", "one press", "two presses"])
def test_marks_of_one_event_are_one_event(study, truth, ben):
    rows = {
        "trimmed": [(name, start + 0.6, end - 0.5, what) for name, start, end, what in truth],
        "superseded": [(*truth[0][:3], "not_emesis"), *truth],
        "one press": [(name, end + 0.9, None, what) for name, _, end, what in truth],
        "two presses": [
            (name, end + late, None, what) for name, _, end, what in truth for late in (-0.5, 0.4)
        ],
    }[ben]
    anna = [(name, end - 0.2, None, what) for name, _, end, what in truth] if "press" in ben else truth
    give(study, [*anna, WATCHED], "--rater", "anna", name="anna.csv")
    give(study, [*rows, WATCHED], "--rater", "ben", name="ben.csv")
    found = tables(study)
    assert (len(found["episodes"]), agreement(found), "disputes" in found) == (2, [[2, 1]], False)


def test_an_unknown_name_in_scored_time_stops_the_count_until_it_is_mapped(study, truth):
    give(study, [*((*row[:3], "Vomit") for row in truth), ("a", 10, 11, "groom")])
    assert "Not used: 3 labels of an unknown name" in ethotrace("check", study)
    give(study, [WATCHED], name="watched.csv")
    assert "meant by `groom`, `vomit` under [labels]" in ethotrace("run", study, fails=True)
    edit(study / "study.toml", "\n", '\n[labels]\nVomit = "emesis"\ngroom = "ignore"\n')
    assert tables(study)["episodes"]["reviewed"].tolist() == [1, 1]
    assert "unknown name" not in ethotrace("check", study)


def test_a_part_in_front_neither_adds_episodes_nor_shortens_the_latency(study, truth):
    give(study, [*truth, WATCHED])
    act("walk", 2, seed=1).save(study / "a-0.mp4")
    measures = tables(study)["measures"]
    assert (measures["episodes"][0], measures["latency_s"][0]) == (
        2,
        pytest.approx(truth[0][1] + 2, abs=0.05),
    )
