"""What a second run is spared, and what the cache lets go of."""

import shutil

import pandas as pd
import pytest
from commands import edit, ethotrace, read, tables
from stored import copy_of

import ethotrace as et
from ethotrace.report import saving
from ethotrace.study import loading
from ethotrace.vision import pipeline

ONE = ("--workers", 1)


def refuse(*_, **__):
    raise AssertionError("this was done before")


def entries(study, stage):
    return {path.name for path in (study / "cache" / stage).glob("*.npz")}


@pytest.fixture
def swims(tmp_path):
    return copy_of("watermaze", tmp_path / "study")


def test_an_unchanged_study_is_not_read_again(swims, monkeypatch):
    first = et.run(swims, workers=1)
    monkeypatch.setattr(loading, "Experiment", refuse)
    again = et.run(swims, workers=1)
    assert (again.headline, again.notes, list(again.tables)) == (
        first.headline,
        first.notes,
        list(first.tables),
    )
    for name, table in first.tables.items():
        pd.testing.assert_frame_equal(again.tables[name], table)


def shorten_a_track(study):
    path = min((study / "tracks").iterdir())
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-20]))


def regroup(study):
    table = read(study / "recordings.csv")
    table.assign(group=table["group"].replace("lesion", "drug")).to_csv(study / "recordings.csv", index=False)


@pytest.mark.parametrize(
    "change",
    [
        shorten_a_track,
        regroup,
        lambda study: edit(study / "study.toml", "trial_limit_s = ", "trial_limit_s = 21 # "),
        lambda study: [shutil.rmtree(study / name) for name in ("models", "labels")],
        lambda study: (study / "results/measures.csv").unlink(),
    ],
)
def test_after_any_change_a_run_equals_a_fresh_one(swims, tmp_path, change):
    ethotrace("run", swims, *ONE)
    change(swims)
    changed = tables(swims)
    fresh = shutil.copytree(swims, tmp_path / "fresh", ignore=shutil.ignore_patterns("cache", "results"))
    for study in (swims, fresh):
        ethotrace("run", study, *ONE)
    assert changed != tables(swims) == tables(fresh)
    assert entries(swims, "figures") == entries(fresh, "figures")


def test_an_unchanged_figure_is_not_drawn_again(swims, monkeypatch):
    ethotrace("run", swims, *ONE)
    figures = {path.name: path.read_bytes() for path in (swims / "results/figures").iterdir()}
    shutil.rmtree(swims / "results")
    monkeypatch.setattr(saving, "printed", refuse)
    ethotrace("run", swims, *ONE)
    assert {path.name: path.read_bytes() for path in (swims / "results/figures").iterdir()} == figures


def test_tracking_is_kept_for_as_long_as_a_recording_can_use_it(tmp_path, monkeypatch):
    study = copy_of("emesis", tmp_path / "study")
    assert "MB" in ethotrace("run", study, *ONE)
    both, rows = entries(study, "outlines"), read(study / "recordings.csv")
    monkeypatch.setattr(pipeline, "_track_chunk", refuse)
    rows.assign(exclude=["ill", ""]).to_csv(study / "recordings.csv", index=False)
    ethotrace("run", study, *ONE)
    rows.to_csv(study / "recordings.csv", index=False)
    (study / "026.mp4").rename(tmp_path / "026.mp4")
    assert et.run(study, workers=1).problems
    assert entries(study, "outlines") == both
    rows.query("recording == '110'").to_csv(study / "recordings.csv", index=False)
    ethotrace("run", study, *ONE)
    assert set() < entries(study, "outlines") < both


def test_one_swim_gets_no_curves(swims):
    read(swims / "recordings.csv").head(1).to_csv(swims / "recordings.csv", index=False)
    for name in ("labels", "models"):
        shutil.rmtree(swims / name)
    ethotrace("run", swims, *ONE)
    drawn = {path.stem for path in (swims / "results/figures").glob("*.png")}
    assert {"paths", "timeline", "occupancy"} <= drawn
    assert not drawn & {"learning", "spatial", "strategy-curves", "strategy-use", "trial-strategies"}
