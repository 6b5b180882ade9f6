"""Model files. Each says which assay and method it is for, so that it can be passed to another study."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from ethotrace.errors import InputError
from ethotrace.io.bundles import read_bundle, write_bundle
from ethotrace.model import Bundle

T = TypeVar("T")
SHAPE = "shape"  # the model of the body's outline, which suits any assay


def write_model(path: Path, assay: str, method: str, model: Bundle) -> None:
    write_bundle(path, Bundle(model.arrays, {"assay": assay, "method": method, "model": dict(model.facts)}))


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
