"""The default detector on the outlines of simulated animals."""

import numpy as np
import pytest
from filming import act

from ethotrace.assays.emesis.candidates import Candidates, bouts_in
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.detection import detect
from ethotrace.assays.emesis.episode import amplitude, interval_s
from ethotrace.assays.emesis.settings import Detection
from ethotrace.model import Outlines, Span
from ethotrace.scoring.matching import Overlap, match
from ethotrace.simulate.acts import EPISODES, groom


def found(outlines, band=(3.5, 8.0)):
    """Episodes and near misses, after adding a tracker's noise."""
    noise = np.random.default_rng(0).normal(0, 0.04, outlines.points.shape)
    noisy = Outlines(
        outlines.time_s, outlines.centre, outlines.points + noise, outlines.shading, outlines.quality
    )
    model = Cascade().at(band)
    bouts = Candidates(**bouts_in(noisy, float(np.median(np.diff(outlines.time_s))), band, model.network))
    spans = detect(bouts, model, Detection())
    return spans.labelled("emesis"), spans.labelled("not_emesis")


def pairs(take, detected):
    truth = [Span("", x.start_s, x.end_s, "emesis", events_s=x.retches_s) for x in take.episodes]
    return [
        (true, detected[n]) for true, n in zip(truth, match(truth, detected), strict=True) if n is not None
    ]


@pytest.mark.parametrize("kind", EPISODES)
def test_each_kind_of_episode_is_found(kind):
    take = act(f"{kind} walk " * 20, 70, seed=500)
    detected, _ = found(take.outlines())
    assert len(take.episodes) >= 8
    assert len(pairs(take, detected)) >= 0.75 * len(take.episodes)
    assert len(detected) <= len(take.episodes)


@pytest.mark.parametrize("fps", [25, 30, 60])
def test_retches_are_counted_and_timed_between_frames_at_any_frame_rate(fps):
    take = act("typical walk " * 20, 60, seed=501, fps=fps)
    matched = pairs(take, found(take.outlines())[0])
    exact = [(true, ours) for true, ours in matched if len(true.events_s) == len(ours.events_s)]
    assert len(exact) >= 0.8 * len(take.episodes)
    assert np.median([abs(1 / interval_s(a) - 1 / interval_s(b)) for a, b in exact]) < 0.06
    assert np.median(np.abs(np.concatenate([np.subtract(a.events_s, b.events_s) for a, b in exact]))) < 0.012


@pytest.mark.parametrize("seed", range(502, 508))
def test_dropped_frames_change_no_count(seed):
    outlines = act("typical walk " * 20, 40, seed=seed).outlines()
    whole, holed = (found(x)[0] for x in (outlines, outlines[np.arange(len(outlines)) % 11 != 5]))
    assert len(whole) > 5
    assert [len(x.events_s) for x in holed] == [len(x.events_s) for x in whole]


@pytest.mark.parametrize("behaviour", ["walk", "rest", "pant", "sniff", "chew", "scratch", "shake", "groom"])
def test_other_behaviour_raises_nothing(behaviour):
    for seed in range(503, 508):
        assert len(found(act(f"{behaviour} walk " * 40, 60, seed=seed).outlines())[0]) == 0


def test_episodes_that_follow_each_other_closely_are_all_kept():
    take = act("typical " * 20, 60, seed=508)
    detected, _ = found(take.outlines())
    assert len(pairs(take, detected)) == len(detected) == 20


def test_an_episode_needs_no_stillness_beside_it_and_does_not_run_on_into_grooming():
    take, rng = act("typical rest:2 " * 12, 60, seed=509), np.random.default_rng(509)
    for episode in take.episodes:
        for ends_s in (
            (episode.start_s - 1.5, episode.start_s + 0.1),
            (episode.end_s - 0.1, episode.end_s + 1.5),
        ):
            groom(take.motion[slice(*take.motion.time_s.searchsorted(ends_s))], rng)
    matched = pairs(take, found(take.outlines())[0])
    assert sum(abs(len(a.events_s) - len(b.events_s)) <= 1 for a, b in matched) >= 0.75 * len(take.episodes)


@pytest.mark.parametrize("rate_hz", [1.5, 5.4])
def test_a_wide_range_of_rates_finds_episodes_at_both_its_ends(rate_hz):
    take = act("typical walk " * 20, 60, seed=510, rate_hz=rate_hz)
    assert len(pairs(take, found(take.outlines(), (1.0, 8.0))[0])) >= 0.85 * len(take.episodes) > 4


def test_isolated_retches_are_candidates_and_not_counted():
    take = act("single rest:2 pair rest:2 " * 9, 60, seed=504)
    detected, doubtful = found(take.outlines())
    lone = [event for event in take.events if event.retches_s]
    assert len(detected) <= 1
    assert sum(
        any(Overlap.of(x, e.start_s, e.end_s).shared_s > 0 for x in doubtful) for e in lone
    ) >= 0.7 * len(lone)


def test_a_slower_species_needs_only_its_range_of_rates():
    take = act("typical walk " * 20, 90, seed=505, rate_hz=0.9)
    assert pairs(take, found(take.outlines())[0]) == []
    assert len(pairs(take, found(take.outlines(), (0.6, 1.4))[0])) >= 0.75 * len(take.episodes) > 4


def test_amplitude_is_the_swing_of_the_length_even_if_no_frame_catches_it():
    time_s = np.arange(60) / 30
    length = 100 - 8 * np.sin(np.pi * 6 * time_s) ** 2  # 5 frames a retch, and its height always between two
    sizes = np.c_[length, np.full(60, 40)]
    assert amplitude(time_s, sizes, (np.arange(1, 9) + 0.5) / 6, 1 / 6) == pytest.approx(8 / 96, rel=0.01)


def test_a_split_detection_matches_once():
    def span(start_s, end_s):
        return Span("", start_s, end_s, "emesis")

    truth, detected = [span(0, 1), span(5, 6), span(8, 9)], [span(0, 0.4), span(0.45, 1), span(5, 20)]
    assert match(truth, detected) == [1, None, None]
