"""What a report says about how behaviours were scored."""

from collections.abc import Sequence

from ethotrace.assays.ethogram.dataset import Dataset
from ethotrace.assays.ethogram.detector import BehaviourDetector
from ethotrace.model.names import listed, words

MOST_NAMED = 5


def notes(detector: BehaviourDetector, data: Dataset, *, saved: bool) -> list[str]:
    found = [
        f"No model scores `{name}`, because {lack}."
        + " It is measured only where a person scored the whole recording."
        for name, lack in detector.unlearned.items()
    ]
    if saved:
        new = [x for x in data.labels.vocabulary if x not in {*detector.classifiers, *detector.unlearned}]
        found += [f"The model does not know `{name}`. Use `ethotrace train`." for name in new]
    for what, names in detector.description.absences(data.bodies).items():
        found.append(
            f"{listed(names, MOST_NAMED)}: {what} is not there, so it is taken to be far from the animal."
        )
    return found


def methods(detector: BehaviourDetector, names: Sequence[str]) -> str:
    learned = [words(name) for name in names if name in detector.classifiers]
    if not learned:
        return "Behaviours were scored by a person."
    places = ", and its place against fixed points or zones" * bool(
        detector.description.sites or detector.description.zones
    )
    return (
        f"Each behaviour ({', '.join(learned)}) was scored at {detector.description.rate_hz:.3g} frames a second by "
        f"gradient-boosted trees, fitted to spans that a person had labelled. The {len(detector.features)} features "
        f"described the body's posture, movement and rhythm over 0.1 to 2 s{places}. Bouts much briefer than the "
        "labelled ones were dropped. Wherever a person had scored a recording, their labels were used in place of the "
        "model's. This analysis does not measure the model's accuracy; `ethotrace validate` does."
    )
