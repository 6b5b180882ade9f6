"""The main commands beside the first release; and commands, functions and screens on a small and a large input."""

import re
import resource
import shutil
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import av
import cv2
import epfl
import pandas as pd
from harness import ethotrace, loop, main
from playwright.sync_api import sync_playwright
from tracking import decoding_s

import ethotrace as et

from encoding import encode  # isort: skip (from tests, which the harness makes importable)

ROOT, RELEASE = Path(__file__).resolve().parents[1], "dd2006b"
POOL = et.Arena(
    shape="circle", centre=(0, 0), radius=100, width_cm=200, goal={"centre": (-50, 10), "radius": 6}
)


def _versions(work: Path) -> dict[str, dict[str, str]]:
    """The environment in which the command is of each version. Both use the libraries that are installed."""
    if not (old := work.resolve() / RELEASE).exists():
        subprocess.run(["git", "clone", "--quiet", ROOT, old], check=True)
        subprocess.run(["git", "-C", old, "checkout", "--quiet", RELEASE], check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", old / "src", ROOT / "src"], check=True)
    return {"0.1.0": {"PYTHONPATH": str(old / "src")}, "now": {"PYTHONPATH": str(ROOT / "src")}}


def _maze(data: Path, study: Path, trials: int) -> Path:
    shutil.rmtree(study, ignore_errors=True)
    (study / "tracks").mkdir(parents=True)
    design = pd.read_csv(data / "epfl/recordings.csv", dtype=str).head(trials)
    for name in ("study.toml", *design["file"]):
        shutil.copyfile(data / "epfl" / name, study / name)
    design.to_csv(study / "recordings.csv", index=False)
    return study


def _full_hd(data: Path, work: Path) -> Path:
    """Eight minutes of a real mouse, enlarged."""
    if not (clip := work / "full-hd.mp4").exists():
        with av.open(str(data / "video/box.mp4")) as container:
            frames = (x.to_ndarray(format="gray") for x in islice(container.decode(video=0), 600))
            wide = (cv2.copyMakeBorder(x, 0, 0, 107, 107, cv2.BORDER_REPLICATE) for x in frames)
            encode(clip, (cv2.resize(x, (1920, 1080), interpolation=cv2.INTER_CUBIC) for x in wide))
    return loop(clip, work / "full-hd-x24.mp4", 24)


def tracking(data: Path, work: Path) -> None:
    versions, output = _versions(work), ("-o", work / "track.csv")
    for name, own in versions.items():  # the first of these compiles
        seconds = min(ethotrace("track", data / "video/bedding.mp4", *output, **own)[0] for _ in range(3))
        print(f"10 s clip, {name}: {seconds:.1f} s", flush=True)
    for video in (loop(data / "video/round.mp4", work / "round-x6.mp4", 6), _full_hd(data, work)):
        alone_s = decoding_s(video)
        for name, own in versions.items():
            seconds = ethotrace("track", video, *output, **own)[0]
            print(
                f"{video.name}, {name}: {seconds:.1f} s, {seconds / alone_s:.2f} times decoding", flush=True
            )


def running(data: Path, work: Path) -> None:
    for name, own in _versions(work).items():
        seconds = min(ethotrace("run", _maze(data, work / "one", 1), **own)[0] for _ in range(3))
        print(f"{name}: one track {seconds:.1f} s")
        study = _maze(data, work / "all", 684)
        print(f"{name}: 684 trials {ethotrace('run', study, **own)[0]:.1f} s")
        print(f"{name}: again {ethotrace('run', study, **own)[0]:.1f} s")
        pd.read_csv(track := min(study.glob("tracks/*"))).iloc[:-25].to_csv(track, index=False)
        print(f"{name}: after a trial changed {ethotrace('run', study, **own)[0]:.1f} s", flush=True)


def validating(data: Path, work: Path) -> None:
    for name, own in reversed(_versions(work).items()):
        study = _maze(data, work / "validated", 684)
        for labels in sorted(data.glob("epfl/scored/*.csv")):
            ethotrace("labels", "import", study, labels, **own)
        before_s = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        seconds = ethotrace("validate", study, **own)[0]
        cpu_s = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before_s
        error = 1 - epfl.is_right(pd.read_csv(study / "results/validation.csv").fillna("")).mean()
        print(f"{name}: {seconds:.0f} s, {cpu_s:.0f} CPU seconds, error {error:.2%}", flush=True)


def first_demo(data: Path, work: Path) -> None:
    for name, own in _versions(work).items():
        shutil.rmtree(folder := work.resolve() / "demo", ignore_errors=True)
        print(
            f"{name}: {ethotrace('demo', folder, NUMBA_CACHE_DIR=str(folder / 'compiled'), **own)[0]:.0f} s"
        )


def _timed(name: str, work, *arguments, **options):
    started = time.perf_counter()
    result = work(*arguments, **options)
    print(f"  {name}: {time.perf_counter() - started:.3f} s", flush=True)
    return result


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
                print(f"  the screen {name}: {page.evaluate('performance.now()') / 1000:.3f} s", flush=True)
        finally:
            server.kill()


def _commands(*lines) -> None:
    for arguments in lines:
        _timed(" ".join(x for x in arguments[:2] if isinstance(x, str)), ethotrace, *arguments)


def paths(data: Path, work: Path) -> None:
    labels = pd.concat(map(pd.read_csv, sorted(data.glob("epfl/scored/*.csv"))))
    for trials in (68, 684):
        print(f"{trials} trials")
        study, file = _maze(data, work / "maze", trials), work / "labels.csv"
        design = pd.read_csv(study / "recordings.csv", dtype=str)
        labels[labels["recording"].astype(str).isin(design["recording"])].to_csv(file, index=False)
        shutil.rmtree(work / "new", ignore_errors=True)
        _commands(
            ("init", work / "new", study / "tracks", "--assay", "watermaze"),
            ("check", study),
            ("convert", min(study.glob("tracks/*")), "-o", work / "track.csv"),
            ("labels", "import", study, file, "--rater", "first"),
            ("labels", "import", study, file, "--rater", "second"),
            ("train", study),
            ("run", study),
            ("labels", "export", study, "-o", work / "export.csv"),
        )
        _screens(study)
        opened = et.Study(study)
        tracks = _timed("read_track", lambda: list(map(et.read_track, study.glob("tracks/*"))))  # noqa: B023
        for function in (et.watermaze.measures, et.watermaze.strategies, et.openfield.measures):
            _timed(f"{function.__module__}.{function.__name__}", list, (function(x, POOL) for x in tracks))
        _timed("scoring.agreement", et.scoring.agreement, opened.labels)
        _timed("scoring.time_shares", et.scoring.time_shares, opened.results.timeline)
        _timed("plot.occupancy", et.plot.occupancy, tracks, POOL)
        _timed("plot.timeline", et.plot.timeline, opened.results.timeline)
        _commands(("labels", "withdraw", study, work / "export.csv"))


def videos(data: Path, work: Path) -> None:
    for times in (1, 10):
        print(f"{3 * times} minutes")
        video, study = loop(data / "retching/box-2.mp4", work / f"box-2-x{times}.mp4", times), work / "cage"
        shutil.rmtree(study, ignore_errors=True)
        _commands(
            ("track", video, "-o", work / "track.csv"),
            ("emesis", video, "-o", work / "episodes.csv"),
            ("init", study, video, "--assay", "emesis"),
            ("check", study),
            ("run", study),
            ("sheet", study, "--recording", video.stem, "-o", work / "sheet.png"),
            ("overlay", study, "--recording", video.stem, "-o", work / "overlay.mp4", "--end", 10),
        )
        _screens(study)


if __name__ == "__main__":
    parts = tracking, running, validating, first_demo, paths, videos
    main(__doc__, **{part.__name__: part for part in parts})
