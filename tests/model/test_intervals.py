import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ethotrace.model import Arena, Intervals, Track

spans = st.lists(st.tuples(st.integers(0, 40), st.integers(1, 9)).map(lambda x: (x[0], sum(x))), max_size=8)


def test_overlapping_and_touching_spans_merge():
    assert Intervals.of([(5, 6), (0, 2), (1, 3), (3, 4)]).pairs() == [(0, 4), (5, 6)]


@given(spans, st.integers(0, 50), st.integers(0, 20))
def test_covered_time_equals_counting_seconds(spans, start, length):
    seconds = {second for first, last in spans for second in range(first, last)}
    union = Intervals.of(spans)
    assert union.total_s == len(seconds)
    assert union.covered_s(start, start + length) == len(seconds & set(range(start, start + length)))
    assert union.contains(np.array(start + 0.5)) == (start in seconds)


@given(spans, spans)
def test_the_algebra_equals_that_of_sets(first, second):
    def seconds(pairs):
        return {second for start, end in pairs for second in range(int(start), int(end))}

    a, b = Intervals.of(first), Intervals.of(second)
    for operation in (operator.sub, operator.and_, operator.or_):
        assert seconds(operation(a, b).pairs()) == operation(seconds(first), seconds(second))


def test_close_intervals_merge_and_short_ones_drop():
    times = Intervals.of([(0, 1), (1.5, 2), (4, 4.5), (7, 9)])
    assert times.merge_close(0.5).pairs() == [(0, 2), (4, 4.5), (7, 9)]
    assert times.drop_short(1).shift(1).pairs() == [(1, 2), (8, 10)]
    assert Intervals.from_frame(times.to_frame()).pairs() == times.pairs()


def test_an_arena_sets_the_origin_and_the_scale():
    pool = Arena(shape="circle", centre=(320, 240), radius=200, width_cm=120)
    assert pool.to_cm(np.array([[520, 240], [320, 140]])) == pytest.approx(np.array([[60, 0], [0, -30]]))


def test_a_track_refuses_time_that_does_not_rise():
    with pytest.raises(ValueError, match="rise"):
        Track(np.array([0.0, 0.0]), np.zeros((2, 2)))
