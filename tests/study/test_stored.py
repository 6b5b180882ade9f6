"""What format 1 saved still opens and means the same; what a later format saves is refused."""

import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from commands import edit, ethotrace, read
from stored import FORMAT_1, copy_of

from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.errors import InputError
from ethotrace.io import bundles
from ethotrace.io.atomic import sha256_of
from ethotrace.model import Bundle
from ethotrace.study.folder import StudyFolder

LIST_SHA256 = "42b3eb4c3bfdc7a47f6db547dd9a163359043e37d8fdc23de6a8966195d014c5"
MODELS = [
    ("watermaze", "default"),
    ("watermaze", "roda"),
    ("emesis", "default"),
    ("emesis", "huang"),
    ("motifs", "default"),
    ("classes", "default"),
]


def test_the_studies_are_those_that_the_first_release_saved():
    """If this fails, restore the files. The list of their hashes never changes."""
    listed = FORMAT_1.with_suffix(".sha256").read_text(encoding="utf-8")
    assert hashlib.sha256(listed.encode()).hexdigest() == LIST_SHA256
    pinned = {name: digest for digest, name in (line.split() for line in listed.splitlines())}
    files = [path for path in FORMAT_1.glob("*/**/*") if path.is_file() and path.parent.name != "expected"]
    assert {path.relative_to(FORMAT_1).as_posix(): sha256_of(path) for path in files} == pinned


@pytest.mark.parametrize("name", ["watermaze", "emesis", "motifs", "classes"])
def test_every_label_is_there(tmp_path, name):
    study = copy_of(name, tmp_path / "study")
    assert "0 problems" in ethotrace("check", study)
    ethotrace("labels", "export", study, "-o", tmp_path / "labels.csv")
    expected = read(FORMAT_1 / f"expected/{name}-labels.csv")
    pd.testing.assert_frame_equal(read(tmp_path / "labels.csv")[list(expected)], expected)


@pytest.mark.parametrize(("name", "method"), MODELS)
def test_each_model_answers_as_it_did(tmp_path, name, method):
    study = copy_of(name, tmp_path / "study")
    (study / "labels/journal.jsonl").unlink()  # so that only the model can give the answers
    ethotrace("run", study, "--method", method, "--workers", 1)
    expected = read(FORMAT_1 / f"expected/{name}-{method}.csv")
    found = read(study / "results" / ("episodes.csv" if name == "emesis" else "segments.csv"))
    assert found["recording"].tolist() == expected["recording"].tolist()
    assert found["start_s"].tolist() == pytest.approx(expected["start_s"].tolist(), abs=0.3)
    if name != "emesis":
        assert np.mean(found["label"].fillna("") == expected["label"].fillna("")) > 0.98
    used = json.loads((study / "results/provenance.json").read_bytes())["sha256"]
    assert f"models/{'motifs' if name == 'motifs' else method}.npz" in used


@pytest.mark.parametrize("file", ["study.toml", "labels/journal.jsonl", "models/default.npz"])
def test_a_newer_format_is_refused_and_left_alone(tmp_path, monkeypatch, file):
    study = copy_of("classes", tmp_path / "study")
    if file.endswith(".npz"):
        with monkeypatch.context() as later:
            later.setattr(bundles, "FORMAT", 2)
            bundles.write_bundle(study / file, Bundle())
    else:
        edit(
            study / file,
            *(("format = 1", "format = 2") if file == "study.toml" else ('"format": 1', '"format": 3')),
        )
    before = (study / file).read_bytes()
    for command in ("check", "run"):
        said = ethotrace(command, study, fails=True)
        assert str(study / file) in said
        assert "newer ethotrace" in said
    assert (study / file).read_bytes() == before


def test_an_emesis_model_of_the_first_release_is_the_first_stage():
    stored = bundles.read_bundle(FORMAT_1 / "emesis/models/default.npz")
    model, built_in = StudyFolder.open(FORMAT_1 / "emesis").detector("default").model, Cascade()
    assert np.array_equal(model.first.slopes, stored.arrays["slopes"])
    assert not np.array_equal(model.first.slopes, built_in.first.slopes)
    assert (model.network, model.blend.tolist()) == (built_in.network, built_in.blend.tolist())


def spoiled(bundle):
    """The model with each of its parts in turn missing, cut short or of another kind."""
    arrays, facts = dict(bundle.arrays), dict(bundle.facts["model"])
    for name, array in arrays.items():
        for other in ({}, {name: array[:-1]}, {name: np.full(array.shape, np.nan)}):
            if name != "correction" or other:
                yield Bundle({key: x for key, x in arrays.items() if key != name} | other, bundle.facts)
    for name in set(facts) - {"outlines", "seed"}:
        yield Bundle(arrays, {**bundle.facts, "model": {key: x for key, x in facts.items() if key != name}})
    for name in {"traits", "names"} & set(facts):
        yield Bundle(arrays, {**bundle.facts, "model": facts | {name: facts[name][:-1]}})


@pytest.mark.parametrize(
    "path", sorted(FORMAT_1.glob("*/models/*.npz")), ids=lambda x: f"{x.parts[-3]}-{x.stem}"
)
def test_a_model_that_cannot_be_used_is_named_with_a_remedy(tmp_path, path):
    study = StudyFolder.open(copy_of(path.parts[-3], tmp_path / "study"))
    for model in spoiled(bundles.read_bundle(path)):
        bundles.write_bundle(study.model_path(path.stem), model, lasting=False)
        with pytest.raises(InputError, match=rf"{path.name} is not a model that .* Train again"):
            study.shape() if path.stem == "shape" else study.detector(path.stem)
    assert "is not a model that" in ethotrace(
        "run",
        study.folder,
        "--method",
        "default" if path.stem in ("shape", "motifs") else path.stem,
        fails=True,
    )
