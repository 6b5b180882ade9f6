"""What labels say about a behaviour, worked by hand."""

import pytest

from ethotrace.assays.ethogram.truth import rater_agreement, truth_of
from ethotrace.model import Span, Spans
from ethotrace.model.body_parts import usual_names
from ethotrace.scoring.matching import LATEST_PRESS_S as LATE_S


def said(*rows):
    """When grooming is present, and when it is absent."""
    truth = truth_of(Spans(Span("a", *row) for row in rows), "groom")
    return truth.present.pairs(), truth.absent.pairs()


@pytest.mark.parametrize(
    ("rows", "present", "absent"),
    [
        ([(0, 10, "scored"), (2, 3, "groom"), (20, 21, "groom")], [(2, 3), (20, 21)], [(0, 2), (3, 10)]),
        ([(2, 3, "groom"), (4, 5, "rear")], [(2, 3)], []),
        ([(0, 10, "scored"), (2, 6, "rear"), (4, 8, "groom")], [(4, 8)], [(0, 4), (8, 10)]),
        ([(0, 10, "scored_rear"), (10, 20, "scored_groom")], [], [(10, 20)]),
        ([(0, 10, "scored"), (2, 3, "groom+rear")], [], [(0, 2), (3, 10)]),
        ([(0, 10, "scored"), (2, 2, "groom")], [], []),
        ([(0, 10, "scored"), (2, 3, "groom", "AB")], [(2, 3)], [(0, 2), (3, 10)]),
        ([(0, 20, "scored"), (2, 5, "groom"), (3, 3, "groom")], [(2, 5)], [(0, 2), (5, 20)]),
        (
            [(0, 20, "scored"), (2, 5, "groom"), (12, 12, "groom")],
            [(2, 5)],
            [(0, 2), (5, 12 - LATE_S), (15, 20)],
        ),
        ([], [], []),
    ],
)
def test_only_scored_time_is_negative(rows, present, absent):
    assert said(*rows) == (present, absent)


def test_most_raters_decide_and_the_arbiter_outweighs_them():
    two = [(0, 10, "scored", "AB"), (0, 10, "scored", "CD"), (2, 5, "groom", "AB"), (4, 7, "groom", "CD")]
    assert said(*two) == ([(4, 5)], [(0, 2), (7, 10)])
    assert said(*two, (0, 10, "scored", "EF"), (2, 5, "groom", "EF")) == ([(2, 5)], [(0, 2), (5, 10)])
    assert said(*two, (3, 6, "scored", "consensus")) == ([], [(0, 2), (3, 6), (7, 10)])
    table = rater_agreement(Spans((Span("a", *row) for row in two), vocabulary=["groom"]))
    assert table.to_numpy().tolist() == [["groom", "AB", "CD", 10, pytest.approx(1 / 3)]]


def test_labs_names_for_parts_meet():
    ours = ["Nose", "Left Ear", "Right Ear", "Tailbase", "Mid-Back", "Tail", "Left hip", "body_center"]
    theirs = ["snout", "l_ear", "earr", "tail_start", "midback", "tail", "hip_l", "BodyCentre"]
    assert {usual_names(ours)[name]: own for name, own in usual_names(theirs).items()} == dict(
        zip(ours, theirs, strict=True)
    )
    assert list(usual_names(["Mouse_nose", "rat_tail_base"]).items()) == [
        ("nose", "Mouse_nose"),
        ("tail_base", "rat_tail_base"),
    ]
    assert usual_names(["nose", "tail"]) == {"nose": "nose", "tail_base": "tail"}
