"""Counts and rates worked by hand."""

import numpy as np
import pandas as pd
import pytest

from ethotrace.assays.emesis.episode import detected
from ethotrace.assays.emesis.tally import Tally, injection_s, microstructure
from ethotrace.model import Intervals, Recording

HOUR = 3600


def tally(starts_h, observed_h, injection="0", retches=5):
    episodes = [
        detected(h * HOUR, h * HOUR + 1, h * HOUR + 0.2 * np.arange(retches), 0.05, 1, "default")
        for h in starts_h
    ]
    recording = Recording("r", (), {"Injection (s)": injection})
    return Tally.of(recording, episodes, Intervals.of(HOUR * np.array(observed_h)), acute_s=24 * HOUR)


def test_rates_divide_by_the_time_observed_after_the_injection():
    measures = tally([0.5, 3, 4, 30], [(0, 5), (25, 33)], injection="1:00:00").measures(24 * HOUR)
    expected = {
        "had_emesis": 1,
        "latency_s": 2 * HOUR,
        "observed_s": 12 * HOUR,
        "episodes": 3,
        "retches": 15,
        "episodes_per_hour": 0.25,
        "acute_episodes_per_hour": 0.5,
        "delayed_retches_per_hour": 5 / 8,
        "mean_rate_hz": 5,
        "mean_interval_ms": 200,
    }
    assert {name: measures[name] for name in expected} == pytest.approx(expected)


def test_with_no_episode_the_latency_is_censored_and_an_unseen_phase_is_unknown():
    measures = tally([], [(0, 2)]).measures(24 * HOUR)
    assert (measures["had_emesis"], measures["latency_s"], measures["acute_episodes"]) == (0, 2 * HOUR, 0)
    assert pd.isna(measures["delayed_episodes"])


def test_an_animals_recordings_join_on_the_clock_of_the_injection():
    course = Tally.join(
        [tally([1.5], [(0, 24)]), tally([2, 3], [(0, 12)], injection="-48:00:00")]
    ).time_course()
    days = course[course["bin"] == "day"]
    assert days["episodes"].tolist() == [1, pd.NA, 2]
    assert days["episodes_per_hour"].tolist() == pytest.approx([1 / 24, np.nan, 2 / 12], nan_ok=True)
    assert course[course["bin"] == "minute"].set_index("from_s")["episodes"][5400] == 1


def test_microstructure_is_the_mean_of_animals_means():
    own = {"a": tally([1, 2, 3], [(0, 9)], retches=4), "b": tally([1], [(0, 9)], retches=8)}
    episodes = pd.concat(
        x.episodes.assign(source="detected", group="g", animal=name) for name, x in own.items()
    )
    row = microstructure(episodes).query("phase == 'all' and measure == 'retches'").iloc[0]
    assert row[["mean", "sem", "animals", "episodes"]].tolist() == pytest.approx([6, 2, 2, 4])


def test_an_unclear_time_of_injection_is_refused():
    with pytest.raises(ValueError, match="hours and minutes"):
        injection_s(Recording("r", (), {"injection_s": "9:45"}))
