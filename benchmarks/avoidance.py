"""Place avoidance on 20 real rats: the tracker's own log, the disc's rate, learning, and the motifs' stability."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from harness import ethotrace, main


def _samples(path: Path) -> pd.DataFrame:
    """The file's columns, read with none of ethotrace's code."""
    text = path.read_text().split("%%END_HEADER")[1]
    rows = np.array([line.split()[1:6] for line in text.strip().splitlines()], dtype=float)
    return pd.DataFrame(rows, columns=["ms", "x", "y", "sector", "state"])


def _true_rpm(room: pd.DataFrame, arena: pd.DataFrame) -> float:
    """From the angle between the animal's places in the two frames, which the tracker measured."""
    both = room.merge(arena, on="ms").query("x_x > 0 and x_y > 0")
    here, there = (both[f"x_{frame}"] + 1j * both[f"y_{frame}"] - 127.5 * (1 + 1j) for frame in "xy")
    far = np.abs(here) > 40
    turns = np.unwrap(np.angle(here / there)[far]) / (2 * np.pi)
    return np.polyfit(both["ms"][far] / 60_000, turns, 1)[0]


def study(data: Path, work: Path) -> None:
    folder, files = work / "avoidance", work / "avoidance-files"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.unpack_archive(data / "avoidance/trials-1-and-5.tar.xz", files, filter="data")
    rooms = sorted(files.rglob("*_Room_*"))
    ethotrace("init", folder, *rooms, "--assay", "avoidance", "--pattern", "{group}{trial}r{animal}_Room_*")
    print(f"run: {ethotrace('run', folder)[0]:.0f} s")
    ours = pd.read_csv(folder / "results/measures.csv", index_col="recording")
    for path in rooms:
        room = _samples(path)
        ours.loc[path.stem, "onsets"] = ((room["state"] == 2) & (room["state"].shift() != 2)).sum()
        ours.loc[path.stem, "in_sector"] = (room.loc[room["state"] != 5, "sector"] % 2).mean()
        if (arena := path.with_name(path.name.replace("Room", "Arena"))).exists():
            ours.loc[path.stem, "true_rpm"] = _true_rpm(room, _samples(arena))
    print(
        f"{ours['shocks'].sum()} shocks; as the state column has in {(ours['shocks'] == ours['onsets']).sum()} files"
    )
    print(
        f"share of time in the sector: at most {(ours['sector_1_share'] - ours['in_sector']).abs().max():.3f} off"
    )
    print((ours["rpm"] - ours["true_rpm"]).rename("rpm less the true rate").describe().round(3))
    print(ours.groupby(["group", "trial"])["entrances"].agg(["mean", "sem"]).round(1))
    print(re.search(r"Found again[^;]*", (folder / "results/report.html").read_text())[0])


if __name__ == "__main__":
    main(__doc__, study=study)
