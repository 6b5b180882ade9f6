"""What the report says about a water-maze analysis: its methods, and what to know before trusting it."""

from collections.abc import Mapping

import numpy as np

from ethotrace.assays.watermaze.settings import WatermazeSettings
from ethotrace.assays.watermaze.swims import LONG_GAP_S, REACH_CM, STAY_S, Swim
from ethotrace.assays.watermaze.training import RodaModel
from ethotrace.model import Array

ADVISED_CLASSIFIERS = 40
NO_LABELS = (
    "Swim strategies need labels, and this study has none. Add some with `ethotrace labels import`, "
    "then run again."
)


def measuring(settings: WatermazeSettings) -> str:
    limit = f" before the limit of {settings.trial_limit_s:g} s" if settings.trial_limit_s else ""
    return (
        "Each trial was measured from the first sample in which the animal was seen, with gaps bridged by "
        f"straight lines. The platform counted as found if the animal stayed on it for {STAY_S:g} s or the "
        f"track ended within {REACH_CM:g} cm of its edge{limit}; otherwise the latency is the time searched."
    )


def roda(model: RodaModel, settings: WatermazeSettings) -> str:
    length_cm, fitted = settings.segments.length_cm, model.settings
    length = f"{length_cm:g} cm" if length_cm else "2.5 pool radii"
    return (
        "Strategies were classified by RODA (Gehring et al. 2015, Sci Rep 5:14562; Vouros et al. 2018, Sci "
        f"Rep 8:15089). Paths were cut into segments of {length}"
        f" with {settings.segments.overlap:.0%} overlap, each described by eight features. Segments were "
        f"clustered by MPCK-Means under the constraints of {model.labels_used:,} labels, with "
        f"{fitted.min_clusters} to {fitted.max_clusters} clusters. The {len(model.ensemble.classifiers)} "
        f"classifiers with under {fitted.max_error:.0%} error in {fitted.folds}-fold cross-validation voted "
        "on each segment, and the votes were smoothed on to intervals of one pool radius. Gaps of over "
        f"{LONG_GAP_S:g} s were given no strategy."
    )


def swim_notes(swims: Mapping[str, Swim], settings: WatermazeSettings) -> list[str]:
    limit_s = settings.trial_limit_s
    doubts = {
        "Too little swimming was seen to measure": lambda swim: len(swim.track) < 2,
        "The arena has no `goal`, so there is no latency and no strategy": lambda swim: swim.goal is None,
        "The track stops well before the limit and away from the platform, so the trial counts as not found "
        "and its latency is only the time tracked": (
            lambda swim: swim.found is False and swim.duration_s < 0.9 * (limit_s or 0)
        ),
        "Over a tenth of the trial lies in long gaps, so path length and speed are too low": (
            lambda swim: swim.seen.total_s < 0.9 * swim.duration_s
        ),
        "Over a tenth of the track lies outside the pool, so check the arena in study.toml": (
            lambda swim: np.sum(np.hypot(*swim.track.xy.T) > 1.1 * swim.pool_radius_cm) > len(swim.track) / 10
        ),
    }
    notes = []
    for doubt, applies in doubts.items():
        if names := [name for name, swim in swims.items() if applies(swim)]:
            more = f" and {len(names) - 5} more" if len(names) > 5 else ""
            notes.append(f"{doubt}: {', '.join(names[:5])}{more}.")
    if limit_s is None:
        notes.append(
            "study.toml has no `trial_limit_s`, so a trial that ran out of time near the platform counts as "
            "found. Set it to tell the two apart."
        )
    return notes


def model_notes(
    model: RodaModel, swims: Mapping[str, Swim], classes: Array, settings: WatermazeSettings
) -> list[str]:
    notes = [
        "The classifiers' error comes from folds of labels, in which overlapping segments of one animal fall "
        "on both sides, and it does not count a missing answer as wrong. It serves to choose classifiers, "
        "and is not their accuracy on new animals."
    ]
    if len(model.ensemble.classifiers) < ADVISED_CLASSIFIERS:
        notes.append(
            f"The vote is among only {len(model.ensemble.classifiers)} classifiers; RODA's authors advise at "
            f"least {ADVISED_CLASSIFIERS}."
        )
    if unused := model.labels_given - model.labels_used:
        notes.append(
            f"Training left out {unused:,} of {model.labels_given:,} labels: they matched no segment, or "
            "another label fitted the same segment better."
        )
    if unanswered := int(np.sum(classes < 0)):
        notes.append(f"No strategy was found for {unanswered:,} of {len(classes):,} segments.")
    radii = [
        settings.segments.length_in(swim.pool_radius_cm) / swim.pool_radius_cm for swim in swims.values()
    ]
    if not np.allclose(radii, model.segment_radii, rtol=0.1):
        notes.append(
            f"The model was trained on segments of {model.segment_radii:.2g} pool radii, and some here "
            "differ by over a tenth. Set `length_cm` under [segments] to match, or train again."
        )
    return notes
