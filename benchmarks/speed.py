"""The main commands beside the first release."""

import os
import resource
import shutil
import subprocess
import sys
from itertools import islice
from pathlib import Path

import av
import cv2
import epfl
import pandas as pd
from harness import ethotrace, loop, main
from tracking import decoding_s

from encoding import encode  # isort: skip (from tests, which the harness makes importable)

ROOT, RELEASE = Path(__file__).resolve().parents[1], "dd2006b"


def _versions(work: Path) -> dict[str, dict[str, str]]:
    """The environment in which the command is of each version. Both use the libraries that are installed."""
    if not (old := work.resolve() / RELEASE).exists():
        subprocess.run(["git", "clone", "--quiet", ROOT, old], check=True)
        subprocess.run(["git", "-C", old, "checkout", "--quiet", RELEASE], check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", old / "src", ROOT / "src"], check=True)
    return {"0.1.0": {"PYTHONPATH": str(old / "src")}, "now": {"PYTHONPATH": str(ROOT / "src")}}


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
        seconds = min(ethotrace("run", epfl.first_trials(data, work / "one", 1), **own)[0] for _ in range(3))
        print(f"{name}: one track {seconds:.1f} s")
        study = epfl.first_trials(data, work / "all", 684)
        print(f"{name}: 684 trials {ethotrace('run', study, **own)[0]:.1f} s")
        print(f"{name}: again {ethotrace('run', study, **own)[0]:.1f} s")
        pd.read_csv(track := min(study.glob("tracks/*"))).iloc[:-25].to_csv(track, index=False)
        print(f"{name}: after a trial changed {ethotrace('run', study, **own)[0]:.1f} s")
        pd.read_csv(min(data.glob("epfl/scored/*.csv"))).head(1).to_csv(work / "label.csv", index=False)
        ethotrace("labels", "import", study, work / "label.csv", **own)
        print(f"{name}: after a label was added {ethotrace('run', study, **own)[0]:.1f} s", flush=True)


def validating(data: Path, work: Path) -> None:
    for name, own in reversed(_versions(work).items()):
        study = epfl.first_trials(data, work / "validated", 684)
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


def emesis(data: Path, work: Path) -> None:
    """Each version's own benchmark of 72 hours of outlines."""
    for name, own in _versions(work).items():
        script, folder = Path(own["PYTHONPATH"]).parent / "benchmarks/emesis.py", work / f"emesis-{name}"
        print(name, flush=True)
        subprocess.run([sys.executable, script, data, folder, "speed"], env=os.environ | own, check=True)


if __name__ == "__main__":
    parts = tracking, running, validating, first_demo, emesis
    main(__doc__, **{part.__name__: part for part in parts})
