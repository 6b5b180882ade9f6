"""False alarms and power of the group comparisons on the EPFL study, and their speed."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from epfl import labelled_copy
from harness import ethotrace, main

from ethotrace.model import Design, Measure
from ethotrace.stats.comparison import compare

REPEATS = 400


def measures(data: Path, work: Path) -> pd.DataFrame:
    path = work / "epfl/results/measures.csv"
    if not path.exists():
        ethotrace("run", labelled_copy(data, work / "epfl"))
    return pd.read_csv(path, dtype=dict.fromkeys(["animal", "day", "trial", "cohort"], str))


def show(name: str, p) -> None:
    """A test that was declined counts as no finding."""
    print(f"{name}: p < 0.05 in {np.mean(np.array(p) < 0.05):.1%} of {len(p)}", flush=True)


def shuffles(data: Path, work: Path) -> None:
    table, random = measures(data, work), np.random.default_rng(0)
    groups = table.groupby("animal")["group"].first()
    chosen = [
        Measure("path_length_cm"),
        Measure("thigmotaxis_s"),
        Measure("latency_s", "censored", event="found_goal"),
        Measure("transitions", "count"),
        Measure("path 40% longer"),
        Measure("path 40% shorter"),
    ]
    results = []
    for _ in range(REPEATS):
        table["group"] = table["animal"].map(dict(zip(groups.index, random.permutation(groups), strict=True)))
        for name, factor in {"path 40% longer": 1.4, "path 40% shorter": 0.6}.items():
            table[name] = table["path_length_cm"] * np.where(table["group"] == "stress", factor, 1)
        found = compare(table, Design.of(table), chosen).table
        results.append(found[found["term"].isin(["group", "group by day"])])
    for names, p in pd.concat(results).groupby(["term", "contrast", "measure"], sort=False)["p"]:
        show(", ".join(names), p)


def speed(data: Path, work: Path) -> None:
    study = measures(data, work)
    table = pd.concat(study.assign(animal=study["animal"] + f"-{i}") for i in range(10))
    kinds = {"path_length_cm": "continuous", "thigmotaxis_s": "continuous", "transitions": "count"}
    kinds["latency_s"] = "censored"
    table = table.assign(**{f"{name} {n}": table[name] for name in kinds for n in range(10)}).copy()
    chosen = [
        Measure(f"{name} {n}", kind, event="found_goal") for name, kind in kinds.items() for n in range(10)
    ]
    started = time.process_time()
    compare(table, Design.of(table, strata=["cohort"]), chosen)
    print(f"40 measures of {len(table):,} rows: {time.process_time() - started:.2f} s of CPU")


if __name__ == "__main__":
    main(__doc__, shuffles=shuffles, speed=speed)
