"""The queue, the totals and the wait for group tests, on made-up candidates whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from reviewing import Animal, progress_of, review

import ethotrace as et
from ethotrace.assays.emesis.candidates import Candidates
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.features import FEATURES
from ethotrace.assays.emesis.network import EMBEDDING
from ethotrace.errors import InputError
from ethotrace.model import Span, Spans
from ethotrace.scoring.matching import SAME_TIME, matched

NETWORK_ALONE = Cascade(blend=np.r_[0, 0, 1, np.zeros(EMBEDDING)])


def animal(name, episodes, others=(), *, hours=72, habits=(), hidden=0, seed=0, **more):
    """From the log odds of its episodes, of its other bouts, and of those of one habit, which all look alike."""
    rng, odds = np.random.default_rng([seed, *name.encode()]), np.r_[episodes, others, habits]
    count, slots = len(odds), np.arange(5, 3600 * hours - 5, 5.0)
    start_s = rng.choice(slots, count + hidden, replace=False)
    truth = [Span(name, x, x + 1, "emesis") for x in np.r_[start_s[: len(episodes)], start_s[count:]]]
    embedding, start_s = rng.normal(0, 0.7, (count, EMBEDDING)), start_s[:count]
    embedding[count - len(habits) :, :4] += 3
    fives, retches_s = np.full(count, 5), (start_s[:, None] + np.linspace(0.1, 0.9, 5)).ravel()
    features = np.zeros((count, len(FEATURES)))
    bouts = Candidates(start_s, start_s + 1, fives, 0.01 * fives, fives, features, odds, embedding, retches_s)
    return Animal(name, bouts, Spans(truth), hours, model=NETWORK_ALONE, **more)


def cohort(seed):
    """Three animals with many episodes and three with few. Each has about 14 false alarms."""
    rng = np.random.default_rng(seed)
    return [
        animal(
            f"a{n}",
            rng.normal(10, 5, count),
            rng.exponential(1.5, 1500) - 7,
            hidden=rng.poisson(0.07 * count),
            seed=seed,
        )
        for n, count in enumerate(rng.poisson([16, 16, 16, 5, 5, 5]))
    ]


def said(own, item, label):
    own.say(replace(item, label=label, rater="rater", model=""))


@pytest.mark.parametrize("seed", range(3))
def test_a_fallible_rater_soon_recovers_the_episodes_and_the_totals_cover_the_truth(seed):
    animals = cohort(seed)
    assert progress_of(animals).queue.tests_wait
    looks = review(animals, np.random.default_rng(seed), at_once=30)
    progress, true = progress_of(animals), np.array([len(x.truth) for x in animals])
    assert looks.max() <= 150
    assert not progress.queue.tests_wait
    proposed = sum(matched(x.truth, x.pool.proposed, SAME_TIME).sum() for x in animals)
    right = np.concatenate([matched(x.judged.verdicts.episodes, x.truth, SAME_TIME) for x in animals])
    assert right.sum() >= 0.95 * proposed
    assert right.mean() >= 0.95
    totals = progress.totals
    assert (
        (totals["estimated_low"] <= true) & (true <= totals["estimated_high"])
    ).sum() >= 5  # of six 95% intervals
    assert (totals["estimated_high"] - totals["estimated_low"] <= 4 + true / 2).all()


@pytest.mark.parametrize(("hours", "wait"), [(0.05, False), (72, True)])
def test_however_sure_the_detector_is_tests_wait_for_long_recordings_only(hours, wait):
    progress = progress_of([animal(name, [20] * 8, hours=hours) for name in "ab"])
    assert progress.queue.tests_wait == wait
    assert (progress.totals["estimated_low"] < 7).tolist() == [wait] * 2
    assert progress.totals[["confirmed", "only_detected"]].to_numpy().tolist() == [[0, 8]] * 2


def test_rejections_in_one_short_recording_make_tests_wait_for_the_rest():
    first, second = (animal(name, [], [12] * 10, hours=0.1) for name in "ab")
    for item in first.pool.proposed:
        said(first, item, "not_emesis")
    assert progress_of([first, second]).queue.tests_wait


def test_detections_before_the_injection_count_as_evidence_of_false_alarms_and_need_no_look():
    def expected(baseline):
        return progress_of([animal("a", [20] * 10, hours=1), baseline])

    quiet, busy = (expected(animal("b", [], [9] * count, hours=1, injection_s=3600)) for count in (0, 6))
    assert busy.expected_false_alarms[0] > 3 > 0.3 > quiet.expected_false_alarms[0]
    assert {x.recording for x in busy.queue.items[: busy.queue.needed]} == {"a"}


def test_a_surprising_verdict_is_asked_for_again_and_an_expected_one_is_not():
    own = animal("a", [15] * 6, [-6])
    sure, *_, low = sorted(own.pool.proposed, key=lambda x: -x.confidence)

    def again():
        queue = progress_of([own]).queue
        return list(queue.items[queue.again])

    said(own, sure, "emesis")
    assert again() == []
    said(own, low, "emesis")
    assert again() == [low]
    said(own, low, "emesis")
    assert again() == []
    assert progress_of([own]).totals["confirmed"].tolist() == [2]


def test_a_faint_piece_of_an_episode_is_not_proposed_beside_it():
    own = animal("a", [9, 9, -2, -2])
    start_s = np.array([10, 11.5, 13, 16.0])
    bouts = replace(own.bouts, start_s=start_s, end_s=start_s + 1)
    assert [x.start_s for x, _ in NETWORK_ALONE.best_bouts(bouts)] == [10, 11.5, 16]


def test_a_corrected_episode_is_not_asked_for_again():
    own = animal("a", [15] * 6, [-6])
    low = own.pool.proposed.labelled("not_emesis")[0]
    said(own, replace(low, events_s=low.events_s[1:]), "emesis")
    assert not progress_of([own]).queue.again.any()


def test_where_the_network_fails_on_a_labs_animals_the_checks_show_it_and_the_review_recovers():
    """Its episodes get the lowest odds, and only the first stage finds them a little likelier than the rest."""
    own = animal("a", [-8] * 30, [-8] * 1000)
    own.pool.terms[matched(own.pool.proposed, own.truth, SAME_TIME), 1] += 4
    own.pool.terms[matched(own.pool.proposed, own.truth, SAME_TIME), -4:] += 1.5
    review([own], np.random.default_rng(0), slips=0, at_once=10, most=150)
    assert len(own.judged.verdicts.episodes) >= 0.9 * 30


def test_an_imported_verdict_is_taken_as_it_stands():
    own = animal("a", [15] * 6, [-6])
    label = replace(own.pool.proposed.labelled("not_emesis")[0], label="emesis", model="")
    own.say(label, imported={label})
    assert not progress_of([own]).queue.again.any()


def test_rejecting_some_of_a_habit_sinks_the_rest_and_they_are_each_others_look_alikes():
    own = animal("a", [10] * 10, [-0.7] * 20, habits=[-0.2] * 20, hours=3)
    habit = own.pool.proposed[np.isclose(own.pool.odds, -0.2)]

    def places():
        items = progress_of([own]).queue.items.labelled("not_emesis")
        return np.flatnonzero(matched(items, habit, SAME_TIME)).mean() / len(items)

    queue = progress_of([own]).queue
    groups = [x for item, x in zip(queue.items, queue.look_alikes(500, 7), strict=True) if item in habit]
    assert all(queue.items[n] in habit for group in groups for n in group)
    assert places() < 0.4
    for item in habit[:5]:
        said(own, item, "not_emesis")
    assert places() > 0.6


def test_the_search_goes_equally_deep_whatever_an_animals_count():
    low = np.linspace(-9, -1, 200)
    animals = [animal("few", [20] * 3, low), animal("many", [20] * 40, low)]
    for own in animals:  # so that no candidate could set a latency
        own.say(Span(own.name, 1, 2, "emesis"))
    queue = progress_of(animals).queue
    deep = pd.Series([x.recording for x in queue.items[: queue.needed].labelled("not_emesis")]).value_counts()
    assert deep["few"] == pytest.approx(deep["many"], rel=0.15)


def test_random_spans_are_mixed_in_stay_the_same_and_go_when_watched():
    (own,) = animals = cohort(0)[:1]
    queue = progress_of(animals).queue
    spans = queue.items[: queue.needed].labelled("scored")
    assert len(spans) == 12
    assert not matched(spans, own.pool.proposed.labelled("emesis"), SAME_TIME).any()
    assert queue.items.index(spans[0]) < queue.needed / 2
    said(own, spans[0], "scored")
    assert set(progress_of(animals).queue.items.labelled("scored")) == set(spans[1:])


def test_a_recording_watched_throughout_has_an_exact_total_and_its_misses_raise_the_others():
    watched, other = animal("a", [15] * 10, hours=2, hidden=10), animal("b", [15] * 10, hours=2)
    before = progress_of([watched, other]).totals["estimated"][1]
    watched.say(Span("a", 0, 7200, "scored"), *watched.truth)
    totals = progress_of([watched, other]).totals
    assert totals.iloc[0].tolist() == [20, 0, 20, 20, 20, 0]
    assert before < 11 < 14 < totals["estimated"][1]


def test_an_animal_with_no_candidate_has_a_total_and_no_queue():
    progress = progress_of([animal("a", [], hours=0.01)])
    assert progress.totals.iloc[0, :4].tolist() == [0, 0, 0, 0]
    assert (len(progress.queue.items), progress.queue.look_alikes(500, 7)) == (0, [])


def test_compare_waits_too_on_a_studys_own_table():
    table = pd.DataFrame(
        {"animal": list("abcdef"), "group": ["vehicle", "drug"] * 3, "episodes": [9, 2, 14, 3, 20, 5]}
    )
    table = table.assign(had_emesis=1, latency_s=60, retches=50, observed_s=3600, mean_duration_s=1)
    assert len(et.compare(table.assign(expected_false_alarms=0.05), "group").tables["comparisons"])
    with pytest.raises(InputError, match="false alarms could be a material share"):
        et.compare(table.assign(expected_false_alarms=1.0), "group")
