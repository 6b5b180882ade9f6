"""Pose files of simulated animals, which groom, scratch and come near two objects."""

import numpy as np
import pandas as pd

from ethotrace.io.labels import label_table
from ethotrace.model import Intervals, Span
from ethotrace.simulate import shrew

CAGE = 5 + 4j  # in body lengths
STATIONS = {"nose": 0, "head": 2, "neck": 5, "body": 10, "tail_base": 20}
SIDES = {"ear": 4, "shoulder": 7, "flank": 10, "hip": 14}
NEAR = 0.7  # body lengths from the nose to an object, within which it is explored


def poses(seed, duration_s, fps=25, length_px=60, noise=0.004):
    """Points by name as complex pixels, and the truth as (start, end, label). Each animal's objects lie elsewhere."""
    rng = np.random.default_rng(seed)
    script = iter(rng.choice(["walk", "walk", "rest", "groom", "sniff", "scratch", "chew"], 10_000).tolist())
    motion, events = shrew.live(script, duration_s, fps, CAGE, rng)
    spine, (right, left) = motion.spine()[0], motion.sides()
    points = {name: spine[:, at] for name, at in STATIONS.items()}
    for name, at in SIDES.items():
        points |= {f"left_{name}": left[:, at], f"right_{name}": right[:, at]}
    truth = [(x.start_s, min(x.end_s, duration_s), x.kind) for x in events if x.kind in ("groom", "scratch")]
    for name, place in (("obj_1", 1.4 + 1.4j), ("obj_2", 3.6 + 2.6j)):
        points[name] = np.full(len(spine), place + complex(*rng.uniform(-0.3, 0.3, 2)))
        near_s = motion.time_s[np.abs(points[name] - points["nose"]) < NEAR]
        truth += [
            (*x, "explore") for x in Intervals.of(np.c_[near_s, near_s + 1 / fps]).merge_close(0.01).pairs()
        ]
    jitter = rng.normal(0, noise, (len(points), len(spine), 2)) @ [1, 1j]
    return {name: length_px * (x + own) for (name, x), own in zip(points.items(), jitter, strict=True)}, truth


def write_poses(path, points, individual=None):
    """As DeepLabCut's CSV. With an `individual`, the objects belong to none, as in a project of several animals."""
    columns = {}
    for name, place in points.items():
        owner = ("single" if name.startswith("obj") else individual,) if individual else ()
        for axis, values in (("x", place.real), ("y", place.imag), ("likelihood", 0.99 * np.isfinite(place))):
            columns["net", *owner, name, axis] = np.nan_to_num(values)
    table = pd.DataFrame(columns)
    table.columns.names = ["scorer", *["individuals"] * bool(individual), "bodyparts", "coords"]
    table.to_csv(path, float_format="%.3f")


def write_study(folder, animals=4, duration_s=120, assay="behaviour", more=""):
    """Animals m0, m1 and so on, in the groups a and b. `truth.csv` has their labels, and is not imported."""
    folder.mkdir(parents=True, exist_ok=True)
    labels = []
    for number in range(animals):
        points, truth = poses(number, duration_s)
        write_poses(folder / f"m{number}.csv", points)
        labels += [Span(f"m{number}", *row) for row in [(0, duration_s, "scored"), *truth]]
    rows = "".join(f"m{n},m{n}.csv,m{n},{'ab'[n % 2]}\n" for n in range(animals))
    (folder / "recordings.csv").write_text(f"recording,file,animal,group\n{rows}")
    (folder / "study.toml").write_text(f'assay = "{assay}"\nsimulated = true\n[tracks]\nfps = 25\n{more}')
    label_table(labels).to_csv(folder / "truth.csv", index=False)
    return folder
