import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ethotrace import Design, Intervals, Span, Spans, Track
from ethotrace.io import spans as stored
from ethotrace.io.bundles import read_bundle, write_bundle

SOME = Spans(
    [
        Span(
            "026",
            1,
            3,
            "emesis",
            events_s=(1.5, 2.5),
            model="default",
            confidence=0.9,
            values={"amplitude": 0.1},
        ),
        Span("026", 5, 5, "emesis", rater="é"),
        Span("110", 0, 2, ""),
    ],
    {"026": Intervals.of([(0, 4), (5, 9)]), "110": Intervals.of()},
    ["emesis"],
)
times = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9)).map(lambda x: (x[0], sum(x))), max_size=8)


def test_spans_survive_a_data_frame_and_a_file(tmp_path):
    write_bundle(tmp_path / "a.npz", stored.to_bundle({"some": SOME, "none": Spans()}))
    read = stored.from_bundle(read_bundle(tmp_path / "a.npz"))
    for again in (Spans.from_frame(SOME.to_frame()), read["some"]):
        assert again == SOME
        pd.testing.assert_frame_equal(again.to_frame(), SOME.to_frame())
    assert (read["some"].observed["026"].pairs(), read["some"].vocabulary) == ([(0, 4), (5, 9)], ("emesis",))
    assert read["none"] == []


def test_a_cut_span_keeps_its_own_events_and_a_key_press_stays():
    cut = SOME.of("026").intersect(Intervals.of([(2, 6)]))
    assert [(x.start_s, x.end_s, x.events_s) for x in cut] == [(2, 3, (2.5,)), (5, 5, ())]
    assert cut.observed["026"].pairs() == [(2, 4), (5, 6)]


def test_the_time_of_several_recordings_is_never_mixed():
    with pytest.raises(ValueError, match="several recordings"):
        SOME.intervals()


@given(times, times, st.integers(0, 3))
def test_the_algebra_of_spans_agrees_with_that_of_their_time(own, other, gap_s):
    spans, window = Spans(Span("a", *pair, "x") for pair in own), Intervals.of(other)
    assert spans.intersect(window).intervals().pairs() == (spans.intervals() & window).pairs()
    merged = [(x.start_s, x.end_s) for x in spans.merge_close(gap_s)]
    assert merged == spans.intervals().merge_close(gap_s).pairs()


def test_named_points_follow_their_track():
    track = Track([0, 1, 2], [(0, 0), (np.nan, np.nan), (2, 0)], {"nose": [(1, 0), (2, 0), (3, 0)]}, "px")
    assert track.observed().points["nose"].tolist() == [[1, 0], [3, 0]]
    assert Track.from_frame(track.to_frame(), "px").to_frame().equals(track.to_frame())


def test_occasions_are_in_order_whatever_the_type_of_their_column():
    table = pd.DataFrame({"group": ["b", "WT", None], "day": [10, 2, None]})
    located = Design.of(table).locate(table)
    assert located[["group", "tick", "step"]].to_numpy().tolist() == [
        ["b", "10", 2],
        ["WT", "2", 1],
        ["no group", "all", 0],
    ]
    assert Design.of(table).levels == ("WT", "b")
