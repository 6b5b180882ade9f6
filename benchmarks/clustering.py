"""Whether DKM++, bisecting and feature weighting help on the EPFL labels, and what 100,000 segments cost."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from epfl import experiment
from harness import main
from roda import labelled_study
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from ethotrace.assays.watermaze.roda.matching import match_labels
from ethotrace.assays.watermaze.segments import segments_of
from ethotrace.assays.watermaze.swims import recorded_swims
from ethotrace.cluster.constraints import Constraints
from ethotrace.cluster.grouping import group
from ethotrace.cluster.mpck import MPCKMeans
from ethotrace.paths.catalogue import FEATURES, Piece
from ethotrace.paths.cutting import by_sinuosity
from ethotrace.paths.features import FEATURES as RODA_FEATURES

SEEDS = range(5)


def right_answers(clusters, allowed, animals):
    """For each labelled segment, whether it allows the commonest label of the other animals in its cluster."""
    right = np.zeros(len(clusters), dtype=bool)
    for animal in np.unique(animals):
        own = animals == animal
        votes = np.zeros((clusters.max() + 1, allowed.shape[1]))
        np.add.at(votes, clusters[~own], allowed[~own])
        right[own] = allowed[own, votes.argmax(axis=1)[clusters[own]]] & votes.any(axis=1)[clusters[own]]
    return right[allowed.any(axis=1)]


def clusterings(points, k):
    """Each method's clusters: one set for each seed, or just one if it draws no random numbers."""

    def mpck(start, seed):
        return MPCKMeans(k, start=start).fit(points, Constraints(), np.random.default_rng(seed)).labels

    sparse = group(points, "sparse", k, 0)
    weights = (f"{name} {weight:.2f}" for name, weight in zip(RODA_FEATURES, sparse.weights, strict=True))
    print(f"Weights at K = {k}:", ", ".join(weights))
    return {
        "k-means, k-means++": [KMeans(k, n_init=1, random_state=seed).fit_predict(points) for seed in SEEDS],
        "k-means, DKM++": [group(points, "kmeans", k, 0).predict(points)],
        "bisecting": [group(points, "bisecting", k, seed).predict(points) for seed in SEEDS],
        "robust sparse": [sparse.predict(points)],
        "MPCK-Means, random": [mpck("links", seed) for seed in SEEDS],
        "MPCK-Means, DKM++": [mpck("dkm", 0)],
    }


def labels(data: Path, work: Path) -> None:
    folder = labelled_study(data, work, 250, 70)
    study = experiment(folder)
    segments = segments_of(study, recorded_swims)
    allowed = match_labels(study.labels, segments).allowed[segments.described]
    design = pd.read_csv(folder / "recordings.csv", dtype=str).set_index("recording")
    animals = design.loc[segments.recording[segments.described], "animal"].factorize()[0]
    features = segments.features[segments.described]
    points = (features - features.mean(axis=0)) / features.std(axis=0)
    base = right_answers(np.zeros(len(points), dtype=int), allowed, animals)
    print(f"{len(points):,} segments, {len(base):,} labelled, {animals.max() + 1} animals")
    print(f"One cluster: {base.mean():.1%} right")
    table = {}
    with threadpool_limits(1):
        for k in (10, 20, 40, 80):
            for method, runs in clusterings(points, k).items():
                scores = [100 * right_answers(clusters, allowed, animals).mean() for clusters in runs]
                spread = f" ({min(scores):.1f}–{max(scores):.1f})" if len(runs) > 1 else ""
                table.setdefault(method, {})[f"K = {k}"] = f"{np.mean(scores):.1f}{spread}"
    print(pd.DataFrame(table).T.to_string())
    chosen = group(points, "kmeans", None, 0)
    score = right_answers(chosen.predict(points), allowed, animals).mean()
    print(f"The silhouette chooses K = {len(chosen.centres)}: {score:.1%} right")


def cost(algorithm, count):
    """CPU seconds to choose K and cluster six overlapping blobs; the K; the process's peak memory in MB."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(6, 13))[rng.integers(6, size=count)] + rng.normal(size=(count, 13))
    started = time.process_time()
    k = len(group(points, algorithm, None, 0).centres)
    return time.process_time() - started, k, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def speed(data: Path, work: Path) -> None:
    for algorithm in ("kmeans", "bisecting", "sparse"):
        for count in (15_000, 100_000):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                seconds, k, peak = pool.submit(cost, algorithm, count).result()
            print(f"{algorithm}, {count:,} × 13: {seconds:.1f} s, {peak:.0f} MB, K = {k}")
    time_s, heading = np.arange(30_000) / 25, np.cumsum(np.random.default_rng(0).normal(0, 0.2, 30_000))
    xy = np.cumsum(0.4 * np.c_[np.cos(heading), np.sin(heading)], axis=0)
    started = time.process_time()
    by_sinuosity(time_s, xy, scale_cm=15)
    print(f"Cutting 30,000 samples by sinuosity: {1e3 * (time.process_time() - started):.0f} ms")
    for _ in range(2):  # the first round loads the compiled loops
        started = time.process_time()
        pieces = [Piece(time_s[:100], part, np.abs(part[:, 0])) for part in np.split(xy, 300)]
        rows = [[feature(piece) for feature in FEATURES.values()] for piece in pieces]
    print(f"All features of 100 samples: {1e3 * (time.process_time() - started) / len(rows):.2f} ms")


if __name__ == "__main__":
    main(
        __doc__, speed=speed, labels=labels
    )  # speed first, as a child's peak memory starts from its parent's
