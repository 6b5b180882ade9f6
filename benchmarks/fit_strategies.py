"""Rebuild the built-in model of swim strategies from the public EPFL labels."""

from dataclasses import replace
from pathlib import Path

import epfl
from harness import main

from ethotrace.assays.watermaze import default
from ethotrace.assays.watermaze.default.training import class_names, examples_of, fit
from ethotrace.io.bundles import write_bundle


def rebuild(data: Path, work: Path) -> None:
    experiment = epfl.experiment(epfl.labelled_copy(data, work / "epfl-labelled"))
    model = fit(None, class_names(experiment), 0, examples_of(experiment, experiment.labels))
    target = Path(default.__file__).with_name("built_in.npz")
    write_bundle(target, replace(model, own_labels=0).to_bundle())
    print(
        f"{model.forest_labels} labels, {len(model.forest.roots)} trees, {target.stat().st_size / 1000:.0f} kB"
    )


if __name__ == "__main__":
    main(__doc__, rebuild=rebuild)
