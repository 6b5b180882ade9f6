"""The EPFL study as the benchmarks use it."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import ethotrace
from ethotrace.jobs import Runner
from ethotrace.study.folder import StudyFolder
from ethotrace.study.loading import load


def labelled_copy(data: Path, folder: Path, settings: str = "") -> Path:
    """A copy of the study with all four files of labels, and any further `settings`."""
    if not folder.exists():
        shutil.copytree(data / "epfl", folder, copy_function=shutil.copyfile)
        for path in (folder, *folder.iterdir()):
            path.chmod(0o755)
        for path in sorted(folder.glob("scored/*.csv")):
            ethotrace.import_labels(folder, path)
    (folder / "study.toml").write_text((data / "epfl/study.toml").read_text() + settings)
    return folder


def experiment(folder: Path):
    return load(StudyFolder.open(folder), Runner()).experiment


def is_right(validation: pd.DataFrame, answers: str = "predicted") -> np.ndarray:
    return np.array(
        [x in label.split("+") for x, label in zip(validation[answers], validation["label"], strict=True)]
    )


def first_trials(data: Path, study: Path, trials: int) -> Path:
    shutil.rmtree(study, ignore_errors=True)
    (study / "tracks").mkdir(parents=True)
    design = pd.read_csv(data / "epfl/recordings.csv", dtype=str).head(trials)
    for name in ("study.toml", *design["file"]):
        shutil.copyfile(data / "epfl" / name, study / name)
    design.to_csv(study / "recordings.csv", index=False)
    return study
