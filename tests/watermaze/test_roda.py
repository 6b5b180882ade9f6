import numpy as np
import pytest

from ethotrace.assays.watermaze.classifier import cluster_classes, fit_classifier
from ethotrace.assays.watermaze.ensemble import deal_folds, fit_ensemble, held_out_answers, majority_vote
from ethotrace.assays.watermaze.matching import Matches, match_labels
from ethotrace.assays.watermaze.segments import Segments
from ethotrace.assays.watermaze.settings import RodaSettings
from ethotrace.assays.watermaze.vocabulary import STRATEGIES
from ethotrace.jobs import Runner
from ethotrace.model import Label

ONE_OF = np.eye(8, dtype=bool)


def matched(*labels):
    """The answers of segments that last 10 s and start each second."""
    spans = np.c_[np.arange(21.0), np.arange(21.0) + 10]
    segments = Segments(np.full(21, "a"), spans, spans, np.zeros((21, 8)))
    allowed = match_labels([Label("a", *label) for label in labels], segments).allowed
    return {i: "+".join(np.array(STRATEGIES)[row]) for i, row in enumerate(allowed) if row.any()}


def test_a_label_with_a_segments_span_labels_only_that_segment():
    assert matched((5, 15, "scanning+chaining")) == {5: "scanning+chaining"}


def test_other_labels_reach_the_segments_inside_or_most_alike():
    assert matched((4.5, 18.5, "scanning")) == dict.fromkeys(range(3, 11), "scanning")
    assert matched((0, 7, "scanning")) == {0: "scanning"}
    assert matched((5, 8, "scanning"), (9, 9, "scanning"), (5, 15, "direct_finding")) == {}


def test_the_closer_label_wins_and_equal_ones_both_count():
    assert matched((0, 30, "scanning"), (5, 15, "chaining"))[5] == "chaining"
    assert matched((5, 15, "scanning"), (5, 15, "chaining")) == {5: "scanning+chaining"}


@pytest.mark.parametrize(
    ("size", "labels", "expected"),
    [
        (81, [[2]] * 3, 2),
        (82, [[2]] * 3, -1),
        (1000, [[2]] * 10, 2),
        (1000, [[2]] * 9, -1),
        (16, [[2], [2, 4]], 2),
        (16, [[2, 4], [2, 4]], -1),
        (16, [[2], [2], [2], [4]], -1),
        (1, [], -1),
    ],
)
def test_a_cluster_needs_enough_labels_that_all_agree(size, labels, expected):
    allowed = np.zeros((size, 8), dtype=bool)
    for row, answers in zip(allowed, labels, strict=False):
        row[answers] = True
    assert cluster_classes(np.zeros(size, dtype=int), 1, allowed).tolist() == [expected]


def test_the_second_stage_parts_a_mixed_cluster():
    rng, truth = np.random.default_rng(0), np.repeat([3, 5], 50)
    features = rng.normal(0, 1, (100, 2)) + np.outer(truth, [10, 0])
    classifier = fit_classifier(features, ONE_OF[truth] & (np.arange(100) % 10 == 0)[:, None], 1, rng)
    assert classifier.parent.tolist() == [-1, 0, 0]
    assert np.array_equal(classifier.predict(features), truth)


def test_abstentions_do_not_count_and_a_tie_is_no_answer():
    winner, share = majority_vote(np.array([[1, 1, -1, 4], [1, 2, -1, -1], [2, -1, -1, -1]]))
    assert winner.tolist() == [1, -1, -1, 4]
    assert share == pytest.approx([2 / 3, np.nan, np.nan, 1], nan_ok=True)


def test_the_segments_of_one_label_share_a_fold():
    folds = deal_folds(np.r_[-1, np.repeat(np.arange(6), 3)], 3, np.random.default_rng(0))
    assert folds[0] == -1
    assert not np.ptp(folds[1:].reshape(6, 3), axis=1).any()
    assert np.bincount(folds[1:]).tolist() == [6, 6, 6]


def test_test_labels_never_touch_a_fit():
    rng = np.random.default_rng(0)
    features, folds = rng.random((300, 2)), np.arange(300) % 5 - 2
    allowed = ONE_OF[(features[:, 0] * 3).astype(int)] & (folds >= 0)[:, None]
    changed = np.where((folds == 0)[:, None], np.roll(allowed, 1, axis=1), allowed)
    before, after = (held_out_answers(features, labels, folds, 6, 0) for labels in (allowed, changed))
    assert np.mean(before[folds == 0] >= 0) > 0.5
    assert np.array_equal(before[folds == 0], after[folds == 0])
    assert not np.array_equal(before[folds == 1], after[folds == 1])


def test_no_classifier_is_kept_for_labels_that_are_noise():
    rng = np.random.default_rng(0)
    matches = Matches(ONE_OF[rng.integers(8, size=200)], np.arange(200))
    settings = RodaSettings(min_clusters=4, max_clusters=6, folds=3, max_error=1)
    assert not fit_ensemble(rng.random((200, 8)), matches, settings, 0, Runner(1)).classifiers
