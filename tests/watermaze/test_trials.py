"""When a trial starts, and whether it ended in success."""

import numpy as np
import pytest

import ethotrace as et
from ethotrace.assays.watermaze.settings import Arrival
from ethotrace.assays.watermaze.trials import Trial, swim_in

STUDY = """assay = "watermaze"
%s
[arenas.pool]
shape = "circle"
centre = [0, 0]
radius = 75
width_cm = 150
goal = { centre = [40, 0], radius = 5 }
"""
POOL = et.Arena(shape="circle", centre=(0, 0), radius=75, width_cm=150, goal={"centre": (40, 0), "radius": 5})


def circling(seconds, end_deg, *, lost=(0, 0), radius=55):
    """Round the pool at 20 cm/s, ending at an angle. At 0 that is 10 cm from the platform's edge."""
    time_s = np.arange(round(10 * seconds) + 1) / 10
    place = radius * np.exp(1j * (np.radians(end_deg) + 20 / radius * (time_s - seconds)))
    place[(time_s >= lost[0]) & (time_s < lost[1])] = np.nan * (1 + 1j)
    return et.Track(time_s, np.c_[place.real, place.imag])


def run(folder, tracks, settings="", **columns):
    for name, track in tracks.items():
        track.to_frame().to_csv(folder / f"{name}.csv", index=False)
    rows = [
        ",".join([name, f"{name}.csv", *(str(x[n]) for x in columns.values())])
        for n, name in enumerate(tracks)
    ]
    (folder / "recordings.csv").write_text("\n".join([",".join(["recording", "file", *columns]), *rows]))
    (folder / "study.toml").write_text(STUDY % settings)
    outcome = et.run(folder, workers=1)
    return outcome.tables["measures"].set_index("recording"), " ".join(outcome.notes)


def test_running_out_of_time_near_the_goal_is_a_failure_with_no_stated_limit(tmp_path):
    """There are two limits, as on two days, and neither is stated."""
    tracks = {"a": circling(40, 90), "b": circling(40, 200), "near": circling(40, 0), "long": circling(90, 0)}
    found, _ = run(tmp_path, tracks | {"success": circling(23.4, 0), "slow": circling(71.3, 0)})
    assert found["found_goal"].to_dict() == {"a": 0, "b": 0, "near": 0, "long": 0, "success": 1, "slow": 1}
    assert "The time limit was 40 s or 90 s" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("limit_s", [60, None])
@pytest.mark.parametrize("lost_s", [0.5, 2, 8])
def test_a_trial_whose_last_samples_are_lost_ran_out_of_time(limit_s, lost_s):
    track = circling(60, np.degrees(20 / 55 * lost_s), lost=(60.05 - lost_s, 99))
    found = et.watermaze.measures(track, POOL, trial_limit_s=limit_s)
    assert found[["found_goal", "latency_s", "speed_cm_s"]].tolist() == pytest.approx([0, 60, 20], abs=0.01)


def test_an_animal_that_vanishes_by_the_platform_for_most_of_the_trial_has_no_outcome(tmp_path):
    beside, on = (circling(60, np.degrees(20 / r * 40), lost=(20.05, 99), radius=r) for r in (55, 40))
    found, notes = run(tmp_path, {"beside": beside, "on": on}, "trial_limit_s = 60")
    assert found.loc["beside", ["found_goal", "latency_s"]].isna().all()
    assert "whether it found it is unknown" in notes
    assert found.loc["on", ["found_goal", "latency_s"]].tolist() == pytest.approx([1, 19.7], abs=0.1)


def test_samples_lost_at_the_start_never_shorten_a_latency_unremarked(tmp_path):
    """One is first seen in open water, so it was swimming. The others may have been released only then."""
    tracks = {"open": circling(20, 0, lost=(0, 5), radius=50), "wall": circling(20, 0, lost=(0, 5))}
    found, notes = run(
        tmp_path, tracks | {"stated": circling(21, 0, lost=(0, 5))}, "trial_limit_s = 60", start_s=["", "", 1]
    )
    assert found["latency_s"].to_dict() == pytest.approx({"open": 20, "wall": 15, "stated": 20})
    assert found["unseen_start_s"].tolist() == pytest.approx([5, 0, 4])
    assert "`start_s` in recordings.csv: wall." in notes


def test_in_a_dry_maze_touching_is_enough(tmp_path):
    track = circling(60, np.degrees(20 / 40 * 50), radius=40)  # which passes over the goal after 10 s
    assert et.watermaze.measures(track, POOL, trial_limit_s=60)["found_goal"] == 0
    found, _ = run(tmp_path, {"a": track}, "trial_limit_s = 60\n[arrival]\nstay_s = 0")
    assert found.loc["a", ["found_goal", "latency_s"]].tolist() == pytest.approx([1, 9.7], abs=0.1)


def test_a_trial_that_the_studys_duration_cuts_off_by_the_platform_is_a_failure(tmp_path):
    found, _ = run(tmp_path, {"a": circling(50, np.degrees(20 / 55 * 27))}, "duration_s = 23")
    assert found.loc["a", ["found_goal", "latency_s"]].tolist() == pytest.approx([0, 23])


def test_a_length_that_long_gaps_would_shorten_is_withheld(tmp_path):
    found, notes = run(
        tmp_path, {"brief": circling(60, 180, lost=(20, 23)), "long": circling(60, 90, lost=(20, 35))}
    )
    assert found["path_length_cm"].tolist() == pytest.approx([1200, np.nan], rel=0.01, nan_ok=True)
    assert found["speed_cm_s"].tolist() == pytest.approx([20, 20], rel=0.01)
    assert "withheld: long." in notes


@pytest.mark.parametrize(("stated", "refused"), [("", True), ("no", False), ("yes", False)])
def test_a_probe_that_is_not_marked_is_not_taken_for_failures(tmp_path, stated, refused):
    tracks = {f"a{n}": circling(10 + n, 0) for n in range(6)} | {
        f"p{n}": circling(60, 50 + 9 * n) for n in range(6)
    }
    design = {"animal": "uvwxyz" * 2, "day": "111111222222", "probe": [""] * 6 + [stated] * 6}
    found, _ = run(tmp_path, tracks, **design)
    assert found["duration_s"].isna().tolist() == [False] * 6 + [refused] * 6
    assert not refused or "looks like a probe" in found["problem"].iloc[-1]


@pytest.mark.parametrize(("seconds", "refused"), [(60, True), (25, False)])
def test_a_probe_that_is_marked_for_only_some_animals_is_queried(tmp_path, seconds, refused):
    tracks = {f"a{n}": circling(10 + n, 0) for n in range(3)}
    tracks |= {"p0": circling(60, 50), "p1": circling(60, 90), "p2": circling(seconds, 0)}
    found, _ = run(tmp_path, tracks, animal="xyzxyz", day="111222", probe=["", "", "", "yes", "yes", ""])
    assert found["duration_s"].isna().tolist() == [False] * 5 + [refused]
    assert not refused or "others are marked as probes" in found["problem"].iloc[-1]


@pytest.mark.parametrize(("logged_s", "found"), [(None, True), (np.inf, False)])
def test_a_pause_at_the_platform_is_no_arrival_if_the_tracker_logs_them_and_logged_none(logged_s, found):
    time_s = np.arange(601) / 10
    place = 40 * np.exp(0.5j * np.interp(time_s, [0, 6, 10, 60], [-6, 0, 0, 45]))
    trial = Trial(et.Track(time_s, np.c_[place.real, place.imag]), POOL, logged_s=logged_s)
    assert swim_in(trial, 60, [], Arrival()).found_goal is found


def turning(seconds, swim_on_s=0, *, swing_cm=10):
    """Swims to the platform's centre in 5 s, and so is within 2 cm of its edge after 4.65 s. There its head sweeps
    out and back once a second. Then it may swim round the pool."""
    time_s = np.arange(round(20 * (5 + seconds + swim_on_s)) + 1) / 20
    on_s, after_s = (time_s - 5).clip(0, seconds), (time_s - 5 - seconds).clip(min=0)
    sweeps = swing_cm * np.abs(np.sin(np.pi * on_s)) * np.exp(2j * on_s)
    place = (-60 + 20 * time_s.clip(max=5) + sweeps) * np.exp(0.5j * after_s.clip(max=3 + np.sin(after_s)))
    return et.Track(time_s, np.c_[place.real, place.imag])


@pytest.mark.parametrize(("seconds", "swim_on_s"), [(4, 0), (9, 0), (55, 0), (7, 48)])
def test_turning_round_on_the_platform_is_no_part_of_the_swim(seconds, swim_on_s):
    found = et.watermaze.measures(turning(seconds, swim_on_s), POOL, trial_limit_s=60)
    assert found[["found_goal", "latency_s"]].tolist() == pytest.approx([1, 4.65], abs=0.06)
    assert found["path_length_cm"] == pytest.approx(93, abs=1.5)


@pytest.mark.parametrize("track", [turning(4, 51), turning(55, swing_cm=20)], ids=["brief", "wide"])
def test_a_search_round_the_platform_is_no_arrival(track):
    found = et.watermaze.measures(track, POOL, trial_limit_s=60)
    assert found[["found_goal", "latency_s"]].tolist() == [0, 60]


def test_a_pause_is_no_arrival_though_the_animal_was_put_on_the_platform_after_the_limit():
    time_s = np.arange(631) / 10
    place = 40 * np.exp(1j * np.interp(time_s, [0, 6, 10, 61, 63], [-3, 0, 0, 8 * np.pi, 8 * np.pi]))
    trial = Trial(et.Track(time_s, np.c_[place.real, place.imag]), POOL, logged_s=np.inf)
    assert swim_in(trial, 60, [], Arrival()).found_goal is False
