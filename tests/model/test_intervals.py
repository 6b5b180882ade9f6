import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ethotrace.model import Arena, Intervals, Track

spans = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9)).map(lambda x: (x[0], sum(x))), max_size=8)


def test_overlapping_and_touching_spans_merge():
    assert Intervals.union([(5, 6), (0, 2), (1, 3), (3, 4)]).spans() == [(0, 4), (5, 6)]


@given(spans, st.integers(0, 50), st.integers(0, 20))
def test_covered_time_equals_counting_seconds(spans, start, length):
    seconds = {second for first, last in spans for second in range(first, last)}
    union = Intervals.union(spans)
    assert union.total_s == len(seconds)
    assert union.covered_s(start, start + length) == len(seconds & set(range(start, start + length)))
    assert union.contains(np.array(start + 0.5)) == (start in seconds)


@given(spans, spans)
def test_taking_away_equals_the_difference_of_sets(kept, taken):
    def seconds(spans):
        return {second for first, last in spans for second in range(int(first), int(last))}

    assert seconds(Intervals.union(kept).without(Intervals.union(taken)).spans()) == seconds(kept) - seconds(
        taken
    )


def test_an_arena_sets_the_origin_and_the_scale():
    pool = Arena(shape="circle", centre=(320, 240), radius=200, width_cm=120)
    assert pool.to_cm(np.array([[520, 240], [320, 140]])) == pytest.approx(np.array([[60, 0], [0, -30]]))


def test_a_track_refuses_time_that_does_not_rise():
    with pytest.raises(ValueError, match="rise"):
        Track(np.array([0.0, 0.0]), np.zeros((2, 2)))
