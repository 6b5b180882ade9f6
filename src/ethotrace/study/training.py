"""Which models a study's labels are for: those of its assay's method, and that of its own behaviours."""

from dataclasses import replace
from pathlib import Path

from ethotrace.assays.base import Findings
from ethotrace.assays.ethogram import validation
from ethotrace.assays.ethogram.dataset import Dataset
from ethotrace.assays.ethogram.detector import BehaviourDetector
from ethotrace.errors import InputError
from ethotrace.model import SCORED
from ethotrace.study.counting import Labels
from ethotrace.study.loading import Loaded
from ethotrace.study.models import BEHAVIOURS
from ethotrace.study.training_record import record_of


def models_for(labels: Labels, method: str) -> list[str]:
    """A published method has no behaviours. With no labels at all, it is the assay's own model that lacks them."""
    detectors, behaviours = labels.study.assay.detectors, method == "default" and bool(labels.behaviours)
    own = bool(detectors) and (not behaviours or any(x.label != SCORED for x in labels.counted))
    return [method] * own + [BEHAVIOURS] * (behaviours or not detectors)


def train(loaded: Loaded, method: str) -> tuple[list[Path], int, list[str]]:
    """Fit and save them. Returns their files, the number of labels that taught them, and notes."""
    study, data = loaded.labels.study, loaded.experiment
    saved, count, notes = list[Path](), 0, list[str]()
    for name in models_for(loaded.labels, method):
        if name == BEHAVIOURS:
            fitted = BehaviourDetector().fit(Dataset.of(data), data.behaviours)
            lacks = [
                f"`{behaviour}` was not learned, because {lack}."
                for behaviour, lack in fitted.unlearned.items()
            ]
            if not fitted.classifiers and not saved:
                raise InputError(
                    "\n".join(lacks) or "No behaviour is labelled. Label some with `ethotrace open`."
                )
            bundle, notes = fitted.to_bundle(), notes + lacks
        else:
            own = study.assay.detectors[name]().fit(data, data.labels)
            bundle, notes = own.to_bundle(), [*notes, *study.assay.training_notes(own)]
        taught_by = record_of(loaded.labels, {recording.id for recording in data.recordings}, name)
        saved.append(study.save_model(name, bundle, taught_by))
        count += len(taught_by)
    return saved, count, notes


def validate(loaded: Loaded, method: str) -> Findings:
    """Where there are both, `validation.csv` is the assay's own."""
    names, own = models_for(loaded.labels, method), loaded.labels.study.assay.validate
    first = own(loaded.experiment, method) if own and method in names else Findings({})
    second = validation.validate(loaded.experiment) if BEHAVIOURS in names else Findings({})
    return replace(
        first,
        tables={**first.tables, **{name: x for name, x in second.tables.items() if name not in first.tables}},
        plots=[*first.plots, *second.plots],
        notes=[*first.notes, *second.notes],
        methods=f"{first.methods}\n\n{second.methods}".strip(),
        headline=f"{first.headline} {second.headline}".strip(),
        shown={**first.shown, **second.shown},
    )
