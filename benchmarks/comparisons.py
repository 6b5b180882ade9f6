"""False alarms and power of the group comparisons, on the EPFL study and on simulated emesis."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
from epfl import labelled_copy
from harness import ethotrace, main

from ethotrace.model import Design, Measure
from ethotrace.stats.comparison import compare

REPEATS = 1000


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
        results.append(compare(table, Design.of(table), chosen).table)
    for (term, name), p in pd.concat(results).groupby(["term", "measure"], sort=False)["p"]:
        show(f"{name}, {term}", p)


def emesis(data: Path, work: Path) -> None:
    """Groups that do not differ. Each simulated study is one measure of a wide table."""
    random = np.random.default_rng(0)

    def trial(name: str, sizes: tuple[int, ...], columns: dict, chosen: list[Measure]) -> None:
        design = {
            "animal": np.arange(sum(sizes)).astype(str),
            "group": np.repeat(list("abc")[: len(sizes)], sizes),
        }
        table = pd.DataFrame(design | columns)
        result = compare(table, Design.of(table), chosen).table
        show(f"{name}, groups of {sizes}", result.groupby("measure").head(1)["p"])

    for sizes in (6, 6), (4, 12), (6, 6, 6):
        shape = REPEATS, sum(sizes)
        for zeros, mean, k in (0.3, 8, 2), (0.6, 8, 1), (0.3, 2, 0.5):
            counts = random.negative_binomial(k, k / (k + mean), shape) * (random.random(shape) > zeros)
            columns = {f"n{i}": row for i, row in enumerate(counts)}
            name = f"counts, {zeros:.0%} never respond, the rest have mean {mean} and shape {k}"
            trial(name, sizes, columns, [Measure(x, "count") for x in columns])
        times = random.exponential(1, shape)
        columns = {f"t{i}": np.minimum(row, 1) for i, row in enumerate(times)}
        chosen = [Measure(x, "censored", event=f"seen_{x}") for x in columns]
        trial(
            "latencies", sizes, columns | {f"seen_{x}": 1 * (row < 1) for x, row in columns.items()}, chosen
        )


def speed(data: Path, work: Path) -> None:
    study = measures(data, work)
    table = pd.concat(study.assign(animal=study["animal"] + f"-{i}") for i in range(10))
    kinds = {"path_length_cm": "continuous", "thigmotaxis_s": "continuous", "transitions": "count"}
    chosen = [Measure(*x) for x in kinds.items()] + [Measure("latency_s", "censored", event="found_goal")]
    started = time.process_time()
    compare(table, Design.of(table, strata=["cohort"]), chosen * 10)
    print(f"40 measures of {len(table):,} rows: {time.process_time() - started:.2f} s of CPU")


if __name__ == "__main__":
    main(__doc__, shuffles=shuffles, emesis=emesis, speed=speed)
