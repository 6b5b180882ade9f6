"""What was saved with a journal of format 2 still opens and means the same."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import posing
import pytest
from commands import ethotrace, read
from stored import FORMAT_1

from ethotrace.assays.emesis import network
from ethotrace.assays.watermaze.default.features import Windows
from ethotrace.assays.watermaze.default.model import StrategyModel
from ethotrace.io.atomic import sha256_of
from ethotrace.model import Track
from ethotrace.study.counting import Labels
from ethotrace.study.folder import StudyFolder
from ethotrace.study.models import read_model
from ethotrace.study.training_record import Origin, origin_of

FORMAT_2 = Path(__file__).parents[1] / "format-2"
LIST_SHA256 = "1c079637dee73b5a58ac040138375d8461d44b50ddda6204788fd395ef5f4172"


def test_the_studies_are_as_they_were_saved():
    """If this fails, restore the files. The list of their hashes never changes."""
    listed = FORMAT_2.with_suffix(".sha256")
    assert sha256_of(listed) == LIST_SHA256
    pinned = {
        name: digest for digest, name in map(str.split, listed.read_text(encoding="utf-8").splitlines())
    }
    files = [path for path in FORMAT_2.glob("*/**/*") if path.is_file() and path.parent.name != "expected"]
    assert {path.relative_to(FORMAT_2).as_posix(): sha256_of(path) for path in files} == pinned


@pytest.mark.parametrize("name", ["classes", "parts"])
def test_every_label_is_where_it_was(tmp_path, name):
    study = shutil.copytree(FORMAT_2 / name, tmp_path / "study")
    assert "0 problems" in ethotrace("check", study)
    ethotrace("labels", "export", study, "-o", tmp_path / "labels.csv")
    pd.testing.assert_frame_equal(
        read(tmp_path / "labels.csv"), read(FORMAT_2 / f"expected/{name}-labels.csv")
    )


def test_the_model_still_knows_its_labels(tmp_path):
    study = StudyFolder.open(shutil.copytree(FORMAT_2 / "classes", tmp_path / "study"))
    assert origin_of(Labels.of(study), "default") == Origin(
        "The model was given 12 of our own labels to learn from."
    )


def test_an_emesis_model_brings_its_own_network(tmp_path, monkeypatch):
    monkeypatch.setattr(network, "read_bundle", None)  # so that the built-in one cannot be read
    network.Network.built_in.cache_clear()
    video, found = FORMAT_1 / "emesis/026.mp4", tmp_path / "found.csv"
    ethotrace("emesis", video, "--model", FORMAT_2 / "emesis.npz", "-o", found, "--workers", 1)
    assert read(found)["start_s"].tolist() == pytest.approx([1.165, 6.202], abs=0.1)


def test_a_model_of_strategies_brings_its_own_network():
    model = read_model(FORMAT_2 / "strategies.npz", "watermaze", {"default": StrategyModel.from_bundle})
    arcs = [radius * np.exp(1j * np.linspace(1, 1 + 2.5 / radius, 48)) for radius in (0.93, 0.52)]
    windows = [
        Windows.of(Track(np.arange(48), np.c_[x.real, x.imag]), 0.5, np.array([[0, 2.4]])) for x in arcs
    ]
    chances = model.probabilities(Windows.join(windows).features())
    assert [model.names[n] for n in chances.argmax(axis=1)] == ["thigmotaxis", "chaining"]
    assert chances.max(axis=1) == pytest.approx([0.992, 0.98], abs=0.002)


def test_a_model_of_behaviours_finds_the_same_bouts(tmp_path):
    study = posing.write_study(tmp_path, 1, 40)
    (study / "models").mkdir()
    shutil.copy(FORMAT_2 / "behaviours.npz", study / "models")
    ethotrace("run", study, "--workers", 1)
    found = read(study / "results/measures.csv").iloc[0]
    assert found[["behaviour_groom_s", "behaviour_explore_s"]].tolist() == pytest.approx(
        [12.24, 13.28], abs=0.1
    )
