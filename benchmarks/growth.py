"""Every command, function and screen, on a small input and on ten times as much."""

import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from operator import attrgetter
from pathlib import Path

import epfl
import numpy as np
import pandas as pd
from harness import ethotrace, loop, main
from matplotlib import pyplot
from playwright.sync_api import sync_playwright

import ethotrace as et
from ethotrace.io.tracks import ReadOptions, read_export

import posing  # isort: skip (from tests, which the harness makes importable)

POOL = et.Arena(
    shape="circle", centre=(0, 0), radius=100, width_cm=200, goal={"centre": (-50, 10), "radius": 6}
)
SECONDS = defaultdict(list)


def _timed(name: str, work, *arguments, **options):
    started = time.perf_counter()
    result = work(*arguments, **options)
    SECONDS[name].append(time.perf_counter() - started)
    return result


def _function(name: str, *arguments, **options):
    """Each is called once before it is timed, so that loading its libraries does not hide its growth."""
    function = attrgetter(name)(et)
    function(*arguments, **options)
    return _timed(name, function, *arguments, **options)


def _commands(*lines) -> None:
    for arguments in lines:
        _timed(" ".join(x for x in arguments[:2] if isinstance(x, str)), ethotrace, *arguments)


def _screens(study: Path) -> None:
    command = [sys.executable, "-m", "ethotrace", "open", study, "--port", "0", "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            address = re.search(r"http\S+", _timed("open", server.stdout.readline))[0]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(address)
            page.locator("nav a").first.wait_for()
            for name in page.locator("nav a").all_inner_texts():
                page.goto("about:blank")
                page.goto(f"{address}#{name.lower()}")
                page.locator("main .card").first.wait_for(timeout=600_000)
                SECONDS[f"the screen {name}"].append(page.evaluate("performance.now()") / 1000)
        finally:
            server.kill()


def _at_both_sizes(measure):
    def part(data: Path, work: Path) -> None:
        SECONDS.clear()
        for times in (1, 10):
            shutil.rmtree(folder := work / f"{measure.__name__}-{times}", ignore_errors=True)
            folder.mkdir()
            measure(data, folder, times)
        table = pd.DataFrame.from_dict(SECONDS, "index", columns=["small, s", "large, s"])
        print(measure.__doc__)
        print(table.assign(ratio=table["large, s"] / table["small, s"]).round(3).to_string(), flush=True)

    return part


def swims(data: Path, work: Path, times: int) -> None:
    """68 and 680 real swims, with their labels from each of two raters."""
    study, file = epfl.first_trials(data, work / "maze", 68 * times), work / "labels.csv"
    labels = pd.concat(map(pd.read_csv, sorted(data.glob("epfl/scored/*.csv"))))
    design = pd.read_csv(study / "recordings.csv", dtype=str)
    design.assign(group=design["animal"].factorize()[0] % 2).to_csv(study / "recordings.csv", index=False)
    labels[labels["recording"].isin(design["recording"])].to_csv(file, index=False)
    _commands(("init", work / "new", study / "tracks", "--assay", "watermaze"), ("check", study))
    ethotrace("labels", "import", study, file, "--rater", "first")
    _commands(
        ("labels", "import", study, file, "--rater", "second"),
        ("train", study),
        ("run", study),
        ("validate", study),
        ("compare", study / "results/measures.csv", "--by", "group", "-o", work / "tests.csv"),
        ("labels", "export", study, "-o", work / "export.csv"),
    )
    _screens(study)
    opened = et.Study(study)
    timeline, measures = (
        _timed("Study.results.timeline", lambda: opened.results.timeline),
        opened.results.tables["measures"],
    )
    tracks = _timed("read_track", lambda: [et.read_track(study / x) for x in design["file"]])
    for name in ("measures", "strategies", "strategy_measures"):
        (function := getattr(et.watermaze, name))(tracks[0], POOL)
        _timed(f"watermaze.{name}, for each", list, (function(x, POOL) for x in tracks))
    _function("scoring.agreement", _timed("Study.labels", lambda: opened.labels))
    _function("scoring.time_by_class", timeline)
    _function("scoring.time_shares", timeline)
    _function("plot.occupancy", tracks, POOL)
    _function("plot.timeline", timeline)
    _function("plot.by_group", measures, "latency_s", "group")
    pyplot.close("all")
    name = labels["recording"][labels["recording"].isin(design["recording"])].iloc[0]
    pd.read_csv(track := study / design.set_index("recording")["file"][name]).round(1).to_csv(
        track, index=False
    )
    _commands(("labels", "attach", study, name), ("labels", "withdraw", study, work / "export.csv"))


def sessions(data: Path, work: Path, times: int) -> None:
    """2 and 20 minutes of real place avoidance; and 300 and 3,000 simulated marks by each of two raters."""
    (work / "tracks").mkdir()
    shutil.unpack_archive(data / "avoidance/trials-1-and-5.tar.xz", work / "files", filter="data")
    source = min(work.glob("files/**/*_Room_*"))
    lines = source.read_bytes().splitlines(keepends=True)
    (file := work / "tracks" / source.name).write_bytes(b"".join(lines[: 3000 * times]))
    _commands(
        ("convert", file, "-o", work / "track.csv"),
        ("init", work / "study", file, "--assay", "avoidance"),
        ("run", work / "study"),
    )
    track, arena = _function("read_track", file), read_export(file, ReadOptions()).arena
    zone = {"name": "middle", "shape": "circle", "centre": arena.centre, "radius": arena.radius / 1.3}
    arena = et.Arena(**arena.model_dump() | {"zones": [zone]})
    for name in ("openfield.measures", "avoidance.measures", "zones.measures"):
        _function(name, track, arena)
    _function("plot.track", track, arena, _function("zones.visits", track, arena))
    rng = np.random.default_rng(0)
    first, second = (
        [
            et.Span("a", at_s, at_s + 1, "emesis", rater)
            for at_s in 10 * np.arange(300 * times) + rng.random(300 * times)
        ]
        for rater in "AB"
    )
    _function("scoring.match", first, second)
    _function("scoring.agreement", first + second, rejection="not_emesis")
    _function("scoring.consensus", first + second, "emesis", "not_emesis")


def poses(data: Path, work: Path, times: int) -> None:
    """Four simulated animals with three behaviours, for 1 and for 10 minutes."""
    study = posing.write_study(work / "study", 4, 60 * times)
    _commands(
        ("labels", "import", study, study / "truth.csv"),
        ("train", study),
        ("run", study),
        ("validate", study),
    )
    _screens(study)


def videos(data: Path, work: Path, times: int) -> None:
    """A real mouse with simulated retching, for 3 and for 30 minutes."""
    video, study = loop(data / "retching/box-2.mp4", work / "box.mp4", times), work / "cage"
    _commands(
        ("track", video, "-o", work / "track.csv"),
        ("emesis", video, "-o", work / "episodes.csv"),
        ("init", study, video, "--assay", "emesis"),
        ("check", study),
        ("run", study),
        ("sheet", study, "--recording", "box", "-o", work / "sheet.png"),
        ("overlay", study, "--recording", "box", "-o", work / "overlay.mp4", "--end", 10 * times),
    )
    _screens(study)
    _timed("retching.episodes", et.retching.episodes, _timed("read_video", et.read_video, video))
    _commands(
        (
            "teach",
            video,
            "--animal",
            *pd.read_csv(work / "track.csv").loc[0, ["x", "y"]],
            "-o",
            work / "tracker.npz",
        )
    )


if __name__ == "__main__":
    main(__doc__, **{x.__name__: _at_both_sizes(x) for x in (swims, sessions, poses, videos)})
