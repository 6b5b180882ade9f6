"""What the report says about the default method."""

import math

from ethotrace.assays.watermaze.default.model import StrategyModel
from ethotrace.assays.watermaze.settings import WatermazeSettings
from ethotrace.assays.watermaze.swims import Maze, Swims
from ethotrace.model import Array

KNOWN_RINGS = 0.38, 0.64  # the goal's distance from the centre in training, in pool radii
KNOWN_LENGTHS = 1.9, 3.1  # of segments
ENOUGH_LABELS = 100  # with fewer, an adapted model still rests on the pool that it came from


def methods(model: StrategyModel, settings: WatermazeSettings) -> str:
    length = f"{settings.segments.length_cm:g} cm" if settings.segments.length_cm else "2.5 pool radii"
    if model.own_labels and model.correction is None:
        source = f"{model.own_labels:,} labelled stretches of path"
    else:
        source = (
            f"{model.forest_labels:,} segments of rats' paths labelled by Gehring et al. (2015, Sci Rep 5:14562) "
            "and Vouros et al. (2018, Sci Rep 8:15089)"
        )
        if model.own_labels:
            source += f", and adapted to the {model.own_labels:,} of our labels that gave a strategy to part of a swim"
    network = " and a small neural network" * bool(model.network)
    return (
        f"Each path was lightly smoothed and resampled by distance. Windows of {length} were classified by their "
        f"shape relative to the pool and the goal, with gradient-boosted trees{network} fitted to {source}. Each "
        "point of the path took the strategy that was most probable in the windows around it. A direct swim to the "
        "platform, and the straight run to it that ended any other, were direct finding. Lingering at the platform's "
        f"earlier place was focused search. {_validation(model)}"
    )


def _validation(model: StrategyModel) -> str:
    method = (
        "The classifier has been validated only on segments that its labellers chose, from one laboratory's rats in "
        "one 200 cm pool. Its answers for mice and for two other pools were looked over, but it has not been "
        "validated on mice or in other laboratories, for which no labels could be had."
    )
    own = " This analysis does not measure the accuracy of the model as trained here; `ethotrace validate` does."
    return method + own * bool(model.own_labels)


def notes(experiment: Maze, swims: Swims, strange: Array, own_labels: int) -> list[str]:
    """`strange` marks the segments that are unlike 99% of those in training."""
    said, pools = [], [swim for swim in swims.values() if swim.goal]
    remedy = (
        "so its strategies may be wrong. Look at the classified paths, and label some to train and validate."
    )
    if strange.size and strange.mean() > 0.2:
        said.append(f"{strange.mean():.0%} of the segments lie outside what the model has seen, {remedy}")
    rings = [math.hypot(*swim.goal.centre) / swim.radius_cm for swim in pools if swim.goal]
    if own_labels < ENOUGH_LABELS and (
        odd := [ring for ring in rings if not KNOWN_RINGS[0] <= ring <= KNOWN_RINGS[1]]
    ):
        said.append(
            f"A goal {odd[0]:.2f} pool radii from the centre is outside what the model has seen, {remedy}"
        )
    lengths = [experiment.settings.segments.length_in(x.radius_cm) / x.radius_cm for x in pools]
    if own_labels < ENOUGH_LABELS and (
        odd := [x for x in lengths if not KNOWN_LENGTHS[0] <= x <= KNOWN_LENGTHS[1]]
    ):
        said.append(
            f"Segments of {odd[0]:.2f} pool radii are outside what the model has seen, which is 2 to 3. Change "
            "`length_cm` under [segments], or leave it out."
        )
    if experiment.labels and not own_labels:
        said.append("The study's labels were not used. `ethotrace train` adapts the model to them.")
    return said
