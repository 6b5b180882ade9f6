from hypothesis import given
from hypothesis import strategies as st

from ethotrace import Span, Spans
from ethotrace.scoring import Matching, match
from ethotrace.scoring.matching import SAME_EVENT, candidate_pairs
from ethotrace.scoring.review import review_order

spans = st.lists(
    st.builds(
        lambda name, start, length: Span(name, start, start + length, "x"),
        st.sampled_from("ab"),
        st.integers(0, 40),
        st.integers(0, 9),
    ),
    max_size=10,
)


@given(spans, spans)
def test_the_quick_search_finds_what_trying_every_pair_does(first, second):
    for rule in (SAME_EVENT, Matching(of_both=0.3)):
        every = {
            (m, n)
            for m, a in enumerate(first)
            for n, b in enumerate(second)
            if a.recording == b.recording and rule.holds(a, b)
        }
        assert set(candidate_pairs(first, second, rule)) == every


def test_a_key_press_takes_the_nearest_event_and_an_exact_fit_comes_first():
    events = [Span("a", 1, 2, "x"), Span("a", 3, 4, "x")]
    assert match([Span("a", 4.2, 4.2, "x"), Span("a", 9, 9, "x")], events, SAME_EVENT) == [1, None]
    assert match([Span("a", 0.5, 1.8, "x"), Span("a", 1, 2, "x")], events) == [None, 0]


def test_the_most_doubtful_are_reviewed_first():
    answers = Spans(
        Span("a", n, n + 1, "x", confidence=x) for n, x in enumerate([0.9, float("nan"), 0.1, 0.55])
    )
    assert review_order(answers).start_s.tolist() == [2, 3, 0, 1]
    assert review_order(answers, first=[answers[0]]).start_s.tolist() == [0, 2, 3, 1]
