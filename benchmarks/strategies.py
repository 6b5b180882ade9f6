"""Accuracy and invariance of the default swim strategies, on the EPFL study."""

from functools import partial
from pathlib import Path

import epfl
import numpy as np
import pandas as pd
from harness import ethotrace, main

from ethotrace.assays.validation import FOLDS
from ethotrace.assays.watermaze.default.training import class_names, examples_of, fit
from ethotrace.jobs import Runner
from ethotrace.learn.choosing import most_useful
from ethotrace.scoring.cross_validation import animal_folds

CHEAPER_RODA = "\n[roda]\nstep = 5\nfolds = 5\n"  # the full ensemble, ten times over, takes ten times as long
BUDGETS = (50, 100, 300)


def _validate(study: Path, method: str, *tables: str) -> None:
    seconds, _ = ethotrace("validate", study, "--method", method)
    rows = pd.read_csv(study / "results/validation.csv").fillna("")
    blank = (rows["predicted"] == "").mean()
    right = [
        answer in label.split("+") for answer, label in zip(rows["predicted"], rows["label"], strict=True)
    ]
    print(f"{method}: error {1 - np.mean(right):.1%} of {len(rows)}, no answer {blank:.1%}, {seconds:.0f} s")
    for name in tables:
        print(pd.read_csv(study / f"results/validation_{name}.csv").round(3).to_string(index=False))


def accuracy(data: Path, work: Path) -> None:
    _validate(
        epfl.labelled_copy(data, work / "epfl-labelled"), "default", "recall", "learning", "calibration"
    )


def roda(data: Path, work: Path) -> None:
    for limit in (0.25, 0.35):  # with all four files of labels, hardly a classifier meets the published limit
        settings = f"{CHEAPER_RODA}max_error = {limit}\n"
        _validate(epfl.labelled_copy(data, work / "epfl-labelled-roda", settings), "roda", "ensembles")


def _wrong_with_few(names, examples, folds, fold) -> np.ndarray:
    """Mistakes in a fold, (ranked or random, budget), of models fitted from nothing to a few other labels."""
    pool, test, rng = examples[folds != fold], examples[folds == fold], np.random.default_rng(fold)
    features, shuffled = pool.views[0], rng.permutation(len(pool.label))
    chosen, wrong = shuffled[:10], []
    for size in (25, 50, 75, 100, 150, 200, 250, 300):
        model, free = fit(None, names, 0, pool[chosen], bags=1), np.setdiff1d(shuffled, chosen)
        points = (features - features.mean(axis=0)) / (features.std(axis=0) + 0.01)
        more = most_useful(
            points[free], model.probabilities(features[free]), points[chosen], size - len(chosen), rng
        )
        chosen = np.r_[chosen, free[more]]
    for order in (chosen, shuffled):
        for size in BUDGETS:
            answers = (
                fit(None, names, 0, pool[order[:size]], bags=1).probabilities(test.views[0]).argmax(axis=1)
            )
            wrong.append(np.sum(~test.allowed[np.arange(len(answers)), answers]))
    return np.reshape(wrong, (2, -1))


def few_labels(data: Path, work: Path) -> None:
    experiment = epfl.experiment(epfl.labelled_copy(data, work / "epfl-labelled"))
    examples = examples_of(experiment, experiment.labels)
    dealt, animals = animal_folds(experiment, FOLDS), experiment.animals
    folds = np.array([dealt[animals[label.recording]] for label in experiment.labels])[examples.label]
    wrong = sum(
        Runner().map("", partial(_wrong_with_few, class_names(experiment), examples, folds), np.unique(folds))
    )
    print(pd.DataFrame(wrong / len(folds), ["ranked", "random"], BUDGETS).round(3))


def invariance(data: Path, work: Path) -> None:
    """Turned, mirrored, in a 120 cm pool at 4 pixels a centimetre, at 25 Hz, with 0.2 cm of jitter."""
    plain, moved = (epfl.labelled_copy(data, work / name) for name in ("epfl-plain", "epfl-moved"))
    rng = np.random.default_rng(0)

    def pixels(place):
        return np.conj(place * np.exp(2j)) * 0.6 * 4 + (320 + 260j)

    for path in sorted((data / "epfl/tracks").iterdir()):
        track = pd.read_csv(path).dropna()
        time_s = np.arange(track["time_s"].iloc[0], track["time_s"].iloc[-1] + 1e-6, 0.04)
        place = pixels(np.interp(time_s, track["time_s"], track["x"] + 1j * track["y"])) + rng.normal(
            0, 0.8, (len(time_s), 2)
        ) @ [1, 1j]
        pd.DataFrame({"time_s": time_s, "x": place.real, "y": place.imag}).round(3).to_csv(
            moved / "tracks" / path.name, index=False
        )
    goal = pixels(-50 + 10j)
    (moved / "study.toml").write_text(
        'assay = "watermaze"\ntrial_limit_s = 90\n[arenas.pool]\nshape = "circle"\ncentre = [320, 260]\nradius = 240\n'
        f"width_cm = 120\ngoal = {{ centre = [{goal.real}, {goal.imag}], radius = 14.4 }}\n"
    )
    for study in (plain, moved):
        ethotrace("run", study)
    before, after = (pd.read_csv(study / "results/strategies.csv") for study in (plain, moved))
    both = before.merge(after, on=["recording", "label"])
    shared = (
        np.minimum(both["end_s_x"], both["end_s_y"]) - np.maximum(both["start_s_x"], both["start_s_y"])
    ).clip(0)
    print(
        f"the same strategy for {shared.sum() / (before['end_s'] - before['start_s']).sum():.1%} of the time"
    )


if __name__ == "__main__":
    main(__doc__, accuracy=accuracy, roda=roda, few_labels=few_labels, invariance=invariance)
