"""Zones on real files: the nose at two objects against EthoVision's own columns, and a plus maze from its corners."""

import shutil
from pathlib import Path

import pandas as pd
from harness import ethotrace, main

from ethotrace.io.sheets import read_sheets

COLUMN = "In zone(round object {} / Nose-point)"
OBJECTS = ("left", "right")


def samples_in(path: Path) -> pd.DataFrame:
    rows = read_sheets(path)[0].rows
    header = next(number for number, cells in enumerate(rows) if cells and cells[0] == "Trial time")
    return pd.DataFrame(rows[header + 2 :], columns=rows[header]).apply(pd.to_numeric, errors="coerce")


def objects(data: Path, work: Path) -> None:
    """The exports do not hold the zones' shapes, so each is the box round the noses that EthoVision put in it."""
    files, study = sorted((data / "dry-mazes").glob("novel-object-*.xlsx")), work / "objects"
    tables = {path.stem: samples_in(path) for path in files}
    both, zones = pd.concat(tables.values()), []
    for name in OBJECTS:
        noses = both.loc[both[COLUMN.format(name)] == 1, ["X nose", "Y nose"]]
        corners = [noses.min().tolist(), noses.max().tolist()]
        zones.append(f'{{ name = "{name}", shape = "rectangle", corners = {corners}, by = "nose" }}')
    shutil.rmtree(study, ignore_errors=True)
    ethotrace("init", study, *files, "--assay", "novelobject")
    text = (study / "study.toml").read_text()
    (study / "study.toml").write_text(text.replace("shape =", f"zones = [{', '.join(zones)}]\nshape =", 1))
    ethotrace("run", study)
    ours = pd.read_csv(study / "results/measures.csv", index_col="recording")
    for recording, table in tables.items():
        for name in OBJECTS:
            theirs_s = table[COLUMN.format(name)].sum() * table["Recording time"].diff().mean()
            ours_s = ours.loc[recording, f"explored_{name}_s"]
            print(
                f"{recording} {name}: {ours_s:.2f} s against {theirs_s:.2f} s ({ours_s / theirs_s - 1:+.1%})"
            )


def plus_maze(data: Path, work: Path) -> None:
    shutil.rmtree(study := work / "plus-maze", ignore_errors=True)
    ethotrace("init", study, data / "dry-mazes/plus-maze.csv", "--assay", "plusmaze", "--fps", 25)
    text = (study / "study.toml").read_text()
    ruler = 'ruler = { between = ["tl", "br"], cm = 65.5 }\n'
    (study / "study.toml").write_text(text.replace("shape =", f"{ruler}shape =", 1))
    ethotrace("run", study)
    print(pd.read_csv(study / "results/measures.csv").iloc[0].dropna().to_string())
    print(pd.read_csv(study / "results/visits.csv").to_string())


if __name__ == "__main__":
    main(__doc__, objects=objects, plus_maze=plus_maze)
