"""Model files. Each says which assay and method it is for, so that it can be passed to another study."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from ethotrace.errors import InputError
from ethotrace.io.bundles import read_bundle, write_bundle
from ethotrace.model import Bundle

T = TypeVar("T")
Record = Sequence[Sequence[str]]  # of the labels that trained a model: see `training_record`
SHAPE = "shape"  # the model of the body's outline, which suits any assay


def write_model(path: Path, assay: str, method: str, model: Bundle, labels: Record | None = None) -> None:
    """`labels` is the record of those that trained it."""
    facts = {"assay": assay, "method": method, "model": dict(model.facts), "labels": labels}
    write_bundle(path, Bundle(model.arrays, facts))


def trained_on(path: Path) -> Record | None:
    """The record of a model's labels. A model of the first release has none."""
    return read_bundle(path, only=()).facts.get("labels")


def read_model(path: Path, assay: str, openers: Mapping[str, Callable[[Bundle], T]]) -> T:
    """The model in a file, whose method must be one of those that `openers` can open."""
    stored = read_bundle(path)
    try:
        its_assay, method = stored.facts.get("assay"), stored.facts.get("method", "")
        if method not in openers or (method != SHAPE and its_assay != assay):
            raise InputError(
                f"{path} is a model for {its_assay}, method {method}, but one for {assay}, method "
                f"{' or '.join(openers)}, is needed. Use another file, or train again."
            )
        return openers[method](Bundle(stored.arrays, stored.facts["model"]))
    except (KeyError, ValueError, TypeError, IndexError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise InputError(
            f"{path} is not a model that this ethotrace can use: {cause}. Train again with `ethotrace train`, or "
            "move the file away to go on without it."
        ) from None
