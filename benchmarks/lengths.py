"""The error of path lengths under jitter and at other sampling rates."""

import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import main
from scipy.ndimage import gaussian_filter1d

import ethotrace as et
from ethotrace.paths.jitter import without_jitter

FINE_HZ = 300
TIME_S = np.arange(60 * FINE_HZ + 1) / FINE_HZ


def _length(time_s, xy) -> float:
    return et.Track(time_s, without_jitter(time_s, xy)).distance[-1]


def _wander(speed_cm_s, turning_rad_s: float, rng) -> np.ndarray:
    turning = gaussian_filter1d(rng.normal(size=len(TIME_S)), 0.4 * FINE_HZ)
    heading = np.cumsum(turning * turning_rad_s / turning.std()) / FINE_HZ
    return (
        np.cumsum(np.c_[np.cos(heading), np.sin(heading)] * np.reshape(speed_cm_s, (-1, 1)), axis=0) / FINE_HZ
    )


def simulated(data: Path, work: Path) -> None:
    """Per cent over the true length: the least and the most of 20 paths, each at 5, 10, 25 and 60 Hz."""
    rng, rows = np.random.default_rng(1), []
    moving = gaussian_filter1d(1.0 * (np.sin(0.9 * TIME_S) + np.sin(0.37 * TIME_S) > 0), 0.15 * FINE_HZ)
    kinds = {
        "swims": (20, 1.2),
        "tight turns": (20, 2.5),
        "slow": (6, 1.2),
        "stops and goes": (15 * moving, 1.2),
    }
    for kind, (speed, turning) in kinds.items():
        for path in (_wander(speed, turning, rng) for _ in range(20)):
            true_cm = et.Track(TIME_S, path).distance[-1]
            for step in FINE_HZ // np.array([5, 10, 25, 60]):
                for jitter_cm in (0, 0.3, 0.6, 1):
                    seen = et.Track(TIME_S[::step], rng.normal(path[::step], jitter_cm))
                    lengths_cm = np.array([_length(seen.time_s, seen.xy), seen.distance[-1]])
                    rows.append((kind, jitter_cm, *(100 * lengths_cm / true_cm - 100)))
    table = pd.DataFrame(rows, columns=["path", "jitter_cm", "ours", "raw"]).groupby(
        ["path", "jitter_cm"], sort=False
    )
    print(table.agg({"ours": ["min", "max"], "raw": "max"}).round(1))


def real(data: Path, work: Path) -> None:
    """Three labs' tracks as they were recorded, against every few samples of them."""
    for name, pattern, step in (
        ("mouse-maze", "Track_*", 2),
        ("prague-maze", "*.dat", 5),
        ("avoidance", "*Room*", 5),
    ):
        with tarfile.open(next((data / name).glob("*.tar.xz"))) as archive:
            archive.extractall(work / name, filter="data")
        tracks = [et.read_track(path).observed() for path in sorted((work / name).rglob(pattern))]
        ours, raw = (
            [sum(measure(x[::every]) for x in tracks) for every in (1, step)]
            for measure in (lambda x: _length(x.time_s, x.xy), lambda x: x.distance[-1])
        )
        print(
            f"{name}: ours is {ours[0] / raw[0]:.1%} of the raw sum. With one sample in {step}, ours changes by "
            f"{ours[1] / ours[0] - 1:+.1%} and the raw sum by {raw[1] / raw[0] - 1:+.1%}"
        )


if __name__ == "__main__":
    main(__doc__, simulated=simulated, real=real)
