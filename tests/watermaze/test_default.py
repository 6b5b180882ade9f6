"""The default method, through the commands, on simulated swims."""

import shutil

import numpy as np
import pandas as pd
import pytest
from commands import edit, ethotrace, read
from filming import film_swim

from ethotrace.assays.watermaze.default.model import StrategyModel
from ethotrace.io.tracks import read_track
from ethotrace.learn.forest import Recipe
from ethotrace.simulate.studies import write_watermaze_study
from ethotrace.simulate.swim import simulate_swim

ONE = ("--workers", 1)
POOL = """assay = "watermaze"
trial_limit_s = 90
[arenas.pool]
shape = "circle"
centre = [{0.real}, {0.imag}]
radius = {1}
width_cm = {2}
goal = {{ centre = [{3.real}, {3.imag}], radius = {4} }}
"""


def study_of(folder, paths, centre=0j, radius=100, width_cm=200, goal=-50 + 10j, probe=()):
    """`paths` are (times, complex places) by name."""
    folder.mkdir()
    for name, (time_s, place) in paths.items():
        pd.DataFrame({"time_s": time_s, "x": place.real, "y": place.imag}).to_csv(
            folder / f"{name}.csv", index=False
        )
    design = {
        "recording": list(paths),
        "file": [f"{x}.csv" for x in paths],
        "probe": [x in probe for x in paths],
    }
    pd.DataFrame(design).to_csv(folder / "recordings.csv", index=False)
    (folder / "study.toml").write_text(POOL.format(centre, radius, width_cm, goal, 0.06 * radius))
    return folder


def strategies(study):
    ethotrace("run", study, *ONE)
    return read(study / "results/strategies.csv")


def agreement(a, b):
    both = a.merge(b, on=["recording", "label"])
    shared = np.minimum(both["end_s_x"], both["end_s_y"]) - np.maximum(both["start_s_x"], both["start_s_y"])
    return shared.clip(0).sum() / (a["end_s"] - a["start_s"]).sum()


def circling(radius, seconds=40, centre=0j):
    time_s = np.arange(0, seconds, 0.2)
    return time_s, centre + radius * np.exp(25j * time_s / radius)


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("default") / "maze"
    write_watermaze_study(folder, animals=2)
    return folder


@pytest.fixture
def study(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "maze")


def test_textbook_paths_and_awkward_trials(tmp_path):
    time_s, wall = circling(94)
    paths = {
        "wall": (time_s, wall),
        "ring": circling(51),
        "spot": circling(13, centre=45 - 25j),
        "direct": (time_s[:25], np.linspace(60 - 60j, -45 + 8j, 25)),
        "floats": (time_s, np.interp(np.r_[0:80, [80] * 60, 81:141], range(200), wall)),
        "only floats": (time_s, 30 + np.random.default_rng(0).normal(0, 0.2, (200, 2)) @ [1, 1j]),
        "gap": (time_s, np.where((time_s > 15) & (time_s < 25), np.nan, wall)),
        "probe": (time_s, np.r_[np.linspace(0, -50 + 10j, 20), [-50 + 10j] * 30, circling(51)[1][32:182]]),
    }
    found = dict(list(strategies(study_of(tmp_path / "s", paths, probe=["probe"])).groupby("recording")))
    assert {name: set(found[name]["label"]) for name in ("wall", "ring", "spot", "direct")} == {
        "wall": {"thigmotaxis"},
        "ring": {"chaining"},
        "spot": {"focused_search"},
        "direct": {"direct_finding"},
    }
    assert "only floats" not in found
    assert found["floats"][["start_s", "end_s"]].to_numpy().ravel() == pytest.approx(
        [0, 16, 28, 39.8], abs=0.5
    )
    assert found["gap"][["start_s", "end_s"]].to_numpy().ravel() == pytest.approx([0, 15, 25, 39.8], abs=0.01)
    assert found["probe"]["end_s"].max() == pytest.approx(39.8)


def test_turning_mirroring_units_size_and_rate_change_little(tmp_path):
    rng, plain, moved = np.random.default_rng(1), {}, {}

    def pixels(place):
        return np.conj(place) * 3j + (320 + 240j)

    for number in range(12):
        track = simulate_swim("", number / 20, rng, rate_hz=5)[0].observed()
        plain[f"t{number}"] = time_s, place = track.time_s, track.xy @ [1, 1j]
        fine_s = np.arange(0, time_s[-1] + 1e-6, 0.04)
        moved[f"t{number}"] = (
            fine_s,
            pixels(np.interp(fine_s, time_s, place)) + rng.normal(0, 0.75, (len(fine_s), 2)) @ [1, 1j],
        )
    before = strategies(study_of(tmp_path / "plain", plain, 0j, 75, 150, -28 + 26j))
    after = strategies(study_of(tmp_path / "moved", moved, pixels(0j), 225, 120, pixels(-28 + 26j)))
    assert before["label"].nunique() >= 6
    assert agreement(before, after) > 0.9


@pytest.mark.parametrize("source", ["simulated", "real"])
def test_a_filmed_swim_has_the_measures_and_strategies_of_its_path(source, request, tmp_path):
    if source == "real":
        tracks = [
            read_track(request.getfixturevalue("data") / f"epfl/tracks/c1-088-t{n:02}.csv") for n in (3, 6)
        ]
        radius, goal = 100, -50 + 10j
    else:
        tracks, radius, goal = (
            [simulate_swim("", 0.3, np.random.default_rng(7), limit_s=40)[0]],
            75,
            -28 + 26j,
        )
    seen = {f"t{number}": track.observed() for number, track in enumerate(tracks)}
    paths = study_of(
        tmp_path / "paths",
        {k: (x.time_s - x.time_s[0], x.xy @ [1, 1j]) for k, x in seen.items()},
        0j,
        radius,
        2 * radius,
        goal,
    )
    films = shutil.copytree(paths, tmp_path / "films")
    for name, track in seen.items():
        film_swim(track, radius).save(films / f"{name}.mp4")
    edit(films / "recordings.csv", ".csv", ".mp4")
    (films / "study.toml").write_text(
        POOL.format(160 + 140j, 130, 2 * radius, 160 + 140j + goal * 130 / radius, 7.8)
    )
    assert agreement(strategies(paths), strategies(films)) > 0.9
    columns = ["found_goal", "latency_s", "path_length_cm", "speed_cm_s"]
    true, filmed = (read(study / "results/measures.csv")[columns].to_numpy() for study in (paths, films))
    assert filmed == pytest.approx(true, rel=0.03)


def test_paths_unlike_any_in_training_bring_a_warning(tmp_path, study):
    zigzag = np.arange(300) / 5, np.linspace(-80, 80, 300) + 4j * (-1) ** (np.arange(300) // 2)
    assert "outside what the model has seen" in ethotrace(
        "run", study_of(tmp_path / "odd", {"z": zigzag}), *ONE
    )
    assert "outside what the model has seen" not in ethotrace("run", study, *ONE)


def test_a_few_labels_do_not_silence_the_warning_about_the_goals_place(study):
    edit(study / "study.toml", "radius = 75\nwidth_cm = 150", "radius = 105\nwidth_cm = 210")
    assert "A goal 0.36 pool radii" in ethotrace("run", study, *ONE)
    labels = read(study / "simulated-truth.csv").query("label == 'thigmotaxis'")[:3]
    labels.to_csv(study / "few.csv", index=False)
    ethotrace("labels", "import", study, study / "few.csv")
    ethotrace("train", study, *ONE)
    assert "A goal 0.36 pool radii" in ethotrace("run", study, *ONE)


def test_a_few_dozen_labels_teach_a_new_class_under_another_segmentation(study):
    truth = read(study / "simulated-truth.csv").replace({"chaining": "orbiting"})
    taught = truth[~truth["recording"].str.startswith("c02")].groupby("label").head(5)
    taught.to_csv(study / "few.csv", index=False)
    assert "Kept orbiting" in ethotrace("labels", "import", study, study / "few.csv")
    unseen = truth[truth["recording"].str.startswith("c02")]
    before = agreement(unseen, strategies(study))
    ethotrace("train", study, *ONE)
    edit(study / "study.toml", "[arenas", "[segments]\nlength_cm = 160\noverlap = 0.5\n[arenas")
    after = strategies(study)
    assert agreement(unseen.query("label == 'orbiting'"), after) > 0.7
    assert agreement(unseen, after) > before + 0.05
    assert "orbiting_s" in read(study / "results/measures.csv")


def test_suggested_segments_can_be_filled_in_and_are_not_suggested_again(study):
    strategies(study)
    offered = read(study / "results/to_label.csv")
    offered.assign(label=["scanning"] * 5 + [""] * (len(offered) - 5)).to_csv(study / "mine.csv", index=False)
    assert "Imported 5 labels" in ethotrace("labels", "import", study, study / "mine.csv")
    strategies(study)
    assert read(study / "results/to_label.csv").merge(offered[:5], on=["recording", "start_s"]).empty


def test_validation_keeps_animals_apart_and_never_uses_the_built_in_weights(study, monkeypatch):
    """One animal's labels all name a class that no other animal has, so a model that never saw it cannot get them."""
    truth = read(study / "simulated-truth.csv")
    truth.loc[truth["recording"].str.startswith("l01"), "label"] = "unique"
    pd.concat([truth, truth[:1].assign(start_s=500, end_s=510)]).to_csv(study / "labels.csv", index=False)
    ethotrace("labels", "import", study, study / "labels.csv")
    monkeypatch.delattr(StrategyModel, "built_in")
    monkeypatch.setattr("ethotrace.assays.watermaze.default.model.RECIPES", [(Recipe(15, 4), 0, 0.3)])
    said = ethotrace("validate", study, *ONE)
    rows = read(study / "results/validation.csv")
    assert len(rows) == len(truth) + 1
    assert rows.groupby(rows["recording"].str[:3])["fold"].nunique().tolist() == [1] * 4
    assert pd.isna(rows["predicted"].iloc[-1])
    assert f"{np.mean(rows['label'] != rows['predicted']):.1%} of" in said
    assert f"On the timeline it was {np.mean(rows['label'] != rows['on_timeline']):.1%}" in said
    assert rows.groupby(rows["label"] == "unique")["timeline_agreement"].max().tolist() == [1, 0]
    recall = read(study / "results/validation_recall.csv").set_index("label")["recall"]
    assert recall["unique"] == 0
    assert recall.drop("unique").mean() > 0.3
    assert read(study / "results/validation_confusion.csv").iloc[:, 1:].to_numpy().sum() == len(rows)


def test_the_built_in_model_on_the_real_study(data, tmp_path):
    study = shutil.copytree(data / "epfl", tmp_path / "epfl", copy_function=shutil.copyfile)
    study.chmod(0o755)
    read(data / "epfl/recordings.csv")[:48].to_csv(study / "recordings.csv", index=False)
    assert "outside what the model has seen" not in ethotrace("run", study, *ONE)
    timeline, measures = read(study / "results/strategies.csv"), read(study / "results/measures.csv")
    swum_s = measures["observed_s"].sum() - measures["floating_s"].sum()
    assert (
        (timeline["end_s"] - timeline["start_s"]).sum() > 0.995 * swum_s > 0.965 * measures["latency_s"].sum()
    )
