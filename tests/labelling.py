"""Small studies for tests of labels."""

import numpy as np
import pandas as pd
from commands import ethotrace
from encoding import encode

import ethotrace as et

COLUMNS = ["recording", "start_s", "end_s", "label", "rater"]


def film(path, seconds, seed):
    """A video that can be opened, and shows no animal."""
    return encode(path, np.random.default_rng(seed).integers(0, 255, (round(30 * seconds), 16, 16), np.uint8))


def walk(path, seed, clock="time_s"):
    """A minute at 5 Hz, of running and resting by turns of 10 s."""
    frames = np.arange(300)
    angle = np.cumsum(
        np.where(frames // 50 % 2, 0.002, 0.15) * np.random.default_rng(seed).uniform(0.8, 1.2, 300)
    )
    times = frames if clock == "frame" else frames / 5
    pd.DataFrame({clock: times, "x": 30 * np.cos(angle), "y": 30 * np.sin(angle)}).round(2).to_csv(
        path, index=False
    )


def field(folder, names="ab"):
    folder.mkdir(exist_ok=True)
    (folder / "study.toml").write_text(
        'assay = "openfield"\n[arenas.box]\nshape = "circle"\ncentre = [0, 0]\nradius = 40\nwidth_cm = 80\n'
        '[motifs]\ncut = "time"\ncount = 2\n'
    )
    for name in names:
        walk(folder / f"{name}.csv", ord(name))
    design(folder, "recording,file,animal", *(f"{name},{name}.csv,{name}" for name in names))
    return folder


def turns(names="ab"):
    """The true labels of `walk`."""
    return [(name, 10 * n, 10 * n + 10, ("running", "resting")[n % 2]) for name in names for n in range(6)]


def design(study, *lines):
    (study / "recordings.csv").write_text("\n".join(lines) + "\n")


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows, columns=COLUMNS[: len(rows[0])]).to_csv(path, index=False)
    return path


def give(study, rows, *options, name="scores.csv"):
    return ethotrace("labels", "import", study, save(study / name, rows), *options)


def exported(study, columns=4):
    return list(et.export_labels(study).tables["labels"].iloc[:, :columns].itertuples(index=False, name=None))
