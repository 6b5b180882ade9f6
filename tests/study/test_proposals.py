"""The wall, scale, goals, probes and time limit that `init` proposes."""

import shutil

import numpy as np
import pandas as pd
import pytest
from commands import edit, ethotrace, read

import ethotrace as et
from ethotrace.io.tracks import read_export
from ethotrace.study.folder import StudyFolder

FIRST, SECOND = -30 + 25j, 30 - 25j


def swim(path, goal=None, *, radius=67.0, scale=1.0, seconds=60.0, lost_s=0.0, unit=""):
    """Circle at `radius` for the whole trial or, with a `goal`, for a while and then go there."""
    rng = np.random.default_rng(list(path.name.encode()))
    time_s = np.arange(0, rng.uniform(25, 45) if goal else seconds + 0.01, 0.2)
    place = radius * np.exp(1j * (rng.uniform(0, 6) + 0.3 * time_s))
    if goal:
        place[-25:] = np.linspace(place[-25], goal, 25)
    place[time_s > time_s[-1] - lost_s] = complex(np.nan, np.nan)
    save(path, time_s, scale * place, unit)


def save(path, time_s, place, unit=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"time": time_s, f"x{unit}": place.real, f"y{unit}": place.imag}).to_csv(path, index=False)


def init(folder, *options, assay="watermaze", fails=False):
    said = ethotrace("init", folder / "s", folder / "lab", "--assay", assay, *options, fails=fails)
    return StudyFolder.open(folder / "s"), said


@pytest.mark.parametrize(("scale", "unit"), [(1, ""), (0.01, ""), (10, " (mm)")])
@pytest.mark.parametrize("typed_later", [False, True])
def test_a_true_width_moves_the_wall_and_not_the_scale(tmp_path, scale, unit, typed_later):
    for number in range(3):
        swim(tmp_path / f"lab/{number}.csv", scale=scale, unit=unit)
    study, _ = init(tmp_path, *(() if typed_later else ("--width-cm", 150)))
    if typed_later:
        edit(
            tmp_path / "s/study.toml", f"width_cm = {study.recordings[0].arena.width_cm:g}", "width_cm = 150"
        )
    pool = StudyFolder.open(tmp_path / "s").recordings[0].arena
    assert (pool.cm_per_unit, pool.radius) == pytest.approx((1 / scale, 75 * scale))


@pytest.mark.parametrize(("scale", "within"), [(1, 1e-6), (9, 0.025)])
def test_the_wall_of_a_box_allows_for_the_body(tmp_path, scale, within):
    corners = np.tile([2.5 + 2.5j, 47.5 + 2.5j, 47.5 + 37.5j, 2.5 + 37.5j], 3)
    time_s = np.arange(0, 55, 0.1)
    save(tmp_path / "lab/a.csv", time_s, scale * np.interp(time_s / 5, range(12), corners))
    box = init(tmp_path, "--width-cm", 50, assay="openfield")[0].recordings[0].arena
    assert box.cm_per_unit == pytest.approx(1 / scale, rel=within)
    assert np.ptp(box.corners, axis=0) * box.cm_per_unit == pytest.approx([50, 40], abs=0.5)


def test_pixels_that_do_not_show_the_wall_get_no_scale(tmp_path):
    xy = np.random.default_rng(0).normal(300, 60, (600, 2))
    save(tmp_path / "lab/a.csv", np.arange(600.0), xy @ [1, 1j])
    study, said = init(tmp_path, "--width-cm", 50, assay="openfield", fails=True)
    assert "seldom run along the wall" in said
    assert study.recordings[0].arena.width_cm is None


def test_a_width_that_does_not_fit_the_unit_is_refused():
    with pytest.raises(ValueError, match="remove `unit`"):
        et.Arena(shape="circle", centre=(0, 0), radius=100, unit="cm", width_cm=120)


def test_a_moved_goal_gives_two_arenas_and_probes_keep_the_one_before(tmp_path):
    for animal in range(3):
        for day, goal in enumerate([FIRST, FIRST, None, SECOND, SECOND], 1):
            for trial in (1, 2) if goal else (1,):
                name = f"lab/rat{animal}_day{day}_trial{trial}{'' if goal else '_Probe'}.csv"
                swim(tmp_path / name, goal if animal else None)
    study, _ = init(tmp_path, "--width-cm", 150)
    for recording in study.recordings:
        day, pool = int(recording.factor("day")), recording.arena
        assert abs(complex(*pool.goal.centre) - (FIRST if day < 4 else SECOND)) < 3
        assert pool.old_goal == (None if day < 4 else study.recordings[0].arena.goal)
        assert recording.factor("probe") == "yes" * (day == 3)


def test_goals_of_different_animals_are_no_reversal(tmp_path):
    for animal in range(4):
        for trial in range(1, 5):
            swim(tmp_path / f"lab/rat{animal}_trial{trial}.csv", trial > 1 and (FIRST, SECOND)[animal % 2])
    for recording in init(tmp_path)[0].recordings:
        assert abs(complex(*recording.arena.goal.centre) - (FIRST, SECOND)[int(recording.animal) % 2]) < 3
        assert recording.arena.old_goal is None


def test_a_failed_trial_between_two_goals_is_given_neither(tmp_path):
    for number, goal in enumerate([None, *[FIRST] * 4, None, *[SECOND] * 4, None]):
        swim(tmp_path / f"lab/t{number}.csv", goal)
    study, said = init(tmp_path, fails=True)
    assert [r.id for r in study.recordings if r.exclusion] == ["t5"]
    assert "which goal was in place for 1 recording: t5" in said


def test_probes_are_named_by_files_folders_and_other_columns(tmp_path):
    names = ["a", "b_probe", "c_no-probe", "d", "e", "f", "ProbeTrial/g"]
    for name in names:
        swim(tmp_path / f"lab/probe study/{name}.csv")
    (tmp_path / "lab/key.csv").write_text("file,phase,platform\nd,Probe 2,\ne,,none\nf,probe tomorrow,NE\n")
    marked = {r.id for r in init(tmp_path)[0].recordings if r.factor("probe")}
    assert marked == {"b_probe", "d", "e", "g"}


@pytest.mark.parametrize(
    ("lengths_s", "lost_s", "limit_s"),
    [([60, 60, 60], 8, 60), ([60.4] * 5 + [62, 64, 69], 0, 60), ([41, 47, 55, 60, 66], 0, None)],
)
def test_the_limit_counts_lost_samples_and_allows_for_a_late_hand(tmp_path, lengths_s, lost_s, limit_s):
    for number, seconds in enumerate(lengths_s):
        swim(tmp_path / f"lab/{number}.csv", seconds=seconds, lost_s=lost_s)
    assert init(tmp_path)[0].settings.trial_limit_s == limit_s


@pytest.mark.parametrize(("states", "arrivals"), [("01533", [0.12]), ("01010", [])])
def test_tracker_gives_its_goal_and_arrivals(tmp_path, states, arrivals):
    header = (
        "%%BEGIN_HEADER\n%Paradigm.0 ( PlacePreference )\n%ArenaDiameter_m.0 ( 1.80 )\n"
        "%TrackerResolution_PixPerCM.0 ( 1.5 )\n%ArenaCenterXY.0 ( 127.5 127.5 )\n"
        "%ReinforcedSector.0 ( 38.25 127.5 7 )\n%Sample.0 ( FrameCount 1msTimeStamp RoomX RoomY State )\n"
        "%%END_HEADER\n"
    )
    samples = "".join(f"{n}\t{40 * n}\t40\t126\t{state}\n" for n, state in enumerate(states))
    (tmp_path / "a.dat").write_text(header + samples)
    export = read_export(tmp_path / "a.dat")
    assert {kind: x.tolist() for kind, x in export.events.items()} == {"arrivals": arrivals}
    assert (export.arena.goal.centre, export.arena.goal.radius, export.arena.width_cm) == (
        (38.25, 127.5),
        7,
        180,
    )


def test_a_lab_whose_headers_give_each_goal(data, tmp_path):
    shutil.unpack_archive(data / "prague-maze/swims.tar.xz", tmp_path / "lab", filter="data")
    study, _ = init(tmp_path, "--pattern", "*.fin.{animal}-S{trial}_Room")
    exports = [read_export(r.files[0]) for r in study.recordings]
    assert [r.arena for r in study.recordings] == [x.arena for x in exports]
    assert sum(len(x.events["arrivals"]) > 0 for x in exports) == 89
    design = read(tmp_path / "s/recordings.csv").assign(seconds=[x.track.time_s[-1] for x in exports])
    assert (design["animal"].nunique(), study.settings.trial_limit_s) == (38, 60)
    means = design.groupby("group")["seconds"].mean().to_dict()
    assert means == pytest.approx({"saline": 26.5, "LY": 18.7, "MK": 30.3, "MK-LY": 53.2}, abs=0.15)


def test_a_lab_whose_headers_name_the_wrong_goal(data, tmp_path):
    shutil.unpack_archive(data / "mouse-maze/study.tar.xz", tmp_path / "raw", filter="data")
    sheet = next((tmp_path / "raw").rglob("Experiment.xlsx"))
    et.init(tmp_path / "true", sheet, assay="watermaze")
    et.init(tmp_path / "ours", sheet.with_name("Data"), assay="watermaze", width_cm=190)
    truth = {r.id: r for r in StudyFolder.open(tmp_path / "true").recordings}
    ours = StudyFolder.open(tmp_path / "ours")
    placed = [r for r in ours.recordings if not r.exclusion]
    assert (ours.settings.trial_limit_s, len(truth)) == (120, 300)
    assert len(placed) >= 285
    for recording in placed:
        pool, true = recording.arena, truth[recording.id].arena
        assert pool.cm_per_unit == pytest.approx(1)
        assert np.hypot(*np.subtract(pool.goal.centre, true.goal.centre)) < true.goal.radius
        assert (pool.old_goal is None) == (true.old_goal is None)


def test_a_parking_place_does_not_move_the_wall(tmp_path):
    time_s = np.arange(0, 60, 0.2)
    for number in range(3):
        place = 100 + 100j + 67 * np.exp(1j * (number + 0.3 * time_s))
        save(tmp_path / f"lab/{number}.csv", time_s, np.where((time_s > 20) & (time_s < 35), 0, place))
    assert init(tmp_path, "--width-cm", 150)[0].recordings[0].arena.centre == pytest.approx((100, 100), abs=1)
