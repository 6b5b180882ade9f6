"""A small open-field study with two plain motifs."""

import numpy as np
import pandas as pd
from commands import read

TOML = """assay = "openfield"
bin_s = 30
[arenas.box]
shape = "circle"
centre = [0, 0]
radius = 40
width_cm = 80
[motifs]
count = 2
"""


def write_study(folder):
    """Four animals that run along the wall for 10 s and rest for 10 s, five times over."""
    rng, time_s = np.random.default_rng(0), np.arange(0, 100, 0.04)
    for animal in "abcd":
        angle = np.cumsum((time_s // 10 % 2 == 0) * 0.04 * rng.uniform(0.4, 0.5))
        x, y = 35 * np.array([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.05, (2, len(angle)))
        pd.DataFrame({"time_s": time_s, "x": x, "y": y}).to_csv(folder / f"{animal}.csv", index=False)
    (folder / "recordings.csv").write_text(
        "recording,file,animal\n" + "".join(f"{x},{x}.csv,{x}\n" for x in "abcd")
    )
    (folder / "study.toml").write_text(TOML)
    return folder


def at(study, time_s):
    """What the animals are doing then."""
    rows = read(study / "results/strategies.csv")
    return set(rows.loc[(rows["start_s"] < time_s) & (rows["end_s"] > time_s), "label"])
