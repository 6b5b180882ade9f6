"""Whole studies at full size, beside a tenth of that: time, peak memory and disk."""

import shutil
from pathlib import Path

import app
import pandas as pd
from harness import ethotrace, loop, main


def _step(name: str, *arguments) -> None:
    seconds, megabytes = ethotrace(*arguments)
    print(f"  {name}: {seconds:.1f} s, largest process {megabytes:.0f} MB", flush=True)


def _runs(study: Path) -> None:
    _step("check", "check", study)
    _step("run", "run", study)
    _step("run again", "run", study)
    for name in ("cache", "results", "results/report.html"):
        size = sum(path.stat().st_size for path in (study / name, *(study / name).rglob("*")))
        print(f"  {name}: {size / 1e6:.1f} MB")


def _camera_day(data: Path, folder: Path, hours: int) -> None:
    """Each hour is three minutes of simulated retching and then 57 of a mouse that never rests, in two files."""
    (folder / "videos").mkdir(parents=True, exist_ok=True)
    for hour in range(hours):
        loop(data / f"retching/round-{hour % 2 + 1}.mp4", folder / f"videos/shrew1-part{2 * hour + 1}.mp4", 1)
        loop(data / "video/round.mp4", folder / f"videos/shrew1-part{2 * hour + 2}.mp4", 10 + (hour % 3 == 0))
    study = folder / "study"
    shutil.rmtree(study, ignore_errors=True)
    _step("init", "init", study, folder / "videos", "--assay", "emesis")
    _runs(study)
    measures = pd.read_csv(study / "results/measures.csv").iloc[0]
    print(f"  observed {measures['observed_s'] / 3600:.2f} h, with {measures['episodes']} episodes")
    app.measure(study, "#emesis", "#candidate", "s", presses=20, pause_ms=1000)


def hours(data: Path, work: Path) -> None:
    _camera_day(data, work / "hours", 2)


def day(data: Path, work: Path) -> None:
    _camera_day(data, work / "day", 24)


def _cohorts(data: Path, study: Path, copies: int) -> None:
    """The swim study several times over. Each copy is of new animals, and is moved a little to be no duplicate."""
    shutil.rmtree(study, ignore_errors=True)
    (study / "tracks").mkdir(parents=True)
    design = pd.read_csv(data / "epfl/recordings.csv", dtype=str)
    for name, file in zip(design["recording"], design["file"], strict=True):
        track = pd.read_csv(data / "epfl" / file)
        for copy in range(copies):
            moved = track.assign(x=track["x"] + 0.5 * (copy % 3), y=track["y"] + 0.5 * (copy // 3))
            moved.round(3).to_csv(study / f"tracks/{name}-{copy}.csv", index=False)
    design = pd.concat(
        design.assign(recording=design["recording"] + f"-{copy}", animal=design["animal"] + f"-{copy}")
        for copy in range(copies)
    )
    design.assign(file="tracks/" + design["recording"] + ".csv").to_csv(study / "recordings.csv", index=False)
    shutil.copyfile(data / "epfl/study.toml", study / "study.toml")
    print(f"{len(design):,} trials")
    _runs(study)
    app.measure(study, "#label", "#segment", "1", presses=50, pause_ms=100)


def maze(data: Path, work: Path) -> None:
    for copies in (1, 10):
        _cohorts(data, work / f"maze-{copies}", copies)


if __name__ == "__main__":
    main(__doc__, hours=hours, day=day, maze=maze)
