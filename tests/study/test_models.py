"""A model knows its labels; and which labels of segments count."""

import shutil
from itertools import permutations

import pytest
from commands import edit, ethotrace, read
from labelling import design, field, give, turns
from stored import copy_of

import ethotrace as et
from ethotrace.jobs import Runner
from ethotrace.model import Span
from ethotrace.scoring.stretches import settle
from ethotrace.study.analysis import analyse
from ethotrace.study.folder import StudyFolder
from ethotrace.study.loading import load

ONE = ("--workers", 1)


def findings(folder):
    """What a run finds, without the time that its figures take."""
    study = StudyFolder.open(folder)
    return analyse(study, load(study, Runner(1)), "default")[0]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    study = field(tmp_path_factory.mktemp("models") / "study")
    give(study, [*turns(), ("a", 0, 60, "scored")])
    assert "Trained on 12 labels" in ethotrace("train", study, *ONE)
    return study


@pytest.fixture
def study(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "moved")


def test_scored_is_no_class(study):
    assert StudyFolder.open(study).detector("default").names == ("resting", "running")


@pytest.mark.parametrize(
    "change",
    [
        lambda study: give(study, turns()[1:], "--replace"),
        lambda study: give(study, [("a", 0, 10, "resting")], name="second look.csv"),
        lambda study: give(study, [("a", 0, 10, "resting", "consensus")], name="settled.csv"),
        lambda study: design(study, "recording,file,exclude", "a,a.csv,", "b,b.csv,ill"),
        lambda study: design(study, "recording,file", "a,a.csv"),
    ],
    ids=["withdrawn", "changed", "overruled", "excluded", "removed"],
)
def test_a_stale_model_is_refused(study, change):
    change(study)
    for command in ("check", "run"):
        assert "default.npz is out of date" in ethotrace(command, study, fails=True)


def test_a_model_stays_current_through_what_changes_no_label(study):
    give(study, turns()[1:], "--replace")
    give(study, turns(), "--rater", "anna", "--replace")
    ethotrace("train", study, *ONE)
    give(study, turns()[1:], "--rater", "anna", "--replace")
    give(study, turns(), "--rater", "anna")
    edit(study / "recordings.csv", "a,a.csv", "first,a.csv")
    assert not [note for note in et.check(study).notes if "model" in note]
    assert "12 of our own labels" in findings(study).methods


def test_a_model_stays_current_when_its_labels_are_attached_again(study):
    edit(study / "b.csv", "time_s", "time")
    ethotrace("check", study, fails=True)
    ethotrace("labels", "attach", study, "b")
    ethotrace("check", study)


def test_added_labels_are_mentioned_once(study):
    give(study, [("a", 2, 8, "running")], name="more.csv")
    assert sum("not learned from the 1 label added" in note for note in findings(study).notes) == 1


def test_a_copied_model_works_and_claims_no_labels(study, tmp_path):
    other = field(tmp_path / "other", "ac")
    give(other, turns("a"))
    shutil.copytree(study / "models", other / "models")
    methods = findings(other).methods
    assert "12 labels of another study" in methods
    assert " our " not in methods


def test_a_model_of_format_1_says_that_its_labels_are_unknown(tmp_path):
    found = findings(copy_of("classes", tmp_path / "study"))
    assert "does not record which labels" in found.methods
    assert " our " not in found.methods


def test_raters_of_segments_give_one_label_in_any_order():
    said = {"anna": "x x x x+y", "ben": "x y y y", "carl": "x y - -", "consensus": "- - - -"}
    own = [
        [Span("a", n, n + 5, x, who) for n, x in enumerate(text.split()) if x != "-"]
        for who, text in said.items()
    ]
    for order in permutations(own):
        settled = settle([label for labels in order for label in labels])
        assert [(x.start_s, x.label) for x in settled.labels] == [(0, "x"), (1, "y"), (3, "y")]
        assert settled.disputes[["start_s", "outcome"]].to_numpy().tolist() == [[1, "y"], [2, "tied"]]
    settled = settle([Span("a", 2, 7, "x", "consensus"), *own[0], *own[1]])
    assert (settled.labels[1].rater, settled.disputes["start_s"].tolist()) == ("consensus", [1])


def test_the_classes_that_one_file_lists_for_a_whole_trial_all_stand(study):
    give(study, [("a", 0, 59, "old")], name="first.csv")
    give(study, [("a", 0, 59, "x"), ("a", 0, 59, "y")], name="trials.csv")
    data = load(StudyFolder.open(study), Runner(1)).experiment
    assert {x.label for x in (*data.labels, *data.listed_with) if x.end_s == 59} == {"x", "y"}


def test_a_superseded_label_is_not_validated(study):
    give(study, [("a", 0, 10, "resting")], name="second look.csv")
    ethotrace("validate", study, *ONE)
    table = read(study / "results/validation.csv")
    assert (len(table), table.query("recording == 'a' and start_s == 0")["label"].tolist()) == (
        12,
        ["resting"],
    )
