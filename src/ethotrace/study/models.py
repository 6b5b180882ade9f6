"""Model files. Each says which assay and method it is for, so that it can be passed to another study."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from ethotrace.errors import InputError
from ethotrace.io.bundles import read_bundle, write_bundle
from ethotrace.model import Bundle
from ethotrace.study.editing import backup_path

T = TypeVar("T")
Record = Sequence[Sequence[str]]  # of the labels that trained a model: see `training_record`
SHAPE = "shape"  # the model of the body's outline, which suits any assay
TRACKER = "tracker"  # taught by pointing at the animal; so does this
BEHAVIOURS = "behaviours"  # and this


def write_model(path: Path, assay: str, method: str, model: Bundle, labels: Record | None = None) -> None:
    """`labels` is the record of those that trained it."""
    facts = {"assay": assay, "method": method, "model": dict(model.facts), "labels": labels}
    write_bundle(path, Bundle(model.arrays, facts))


def earlier_models(path: Path) -> list[Path]:
    """The versions of a model that were replaced or set aside."""
    return list(path.parent.glob(f"{path.name}.*.bak"))


def use_model(path: Path, file: str | None) -> None:
    """Set a model aside, and put the earlier version in that `file` in its place, if one is named."""
    if file == path.name:
        return
    if file and path.with_name(Path(file).name) not in earlier_models(path):
        raise InputError(f"{path} has no earlier version of that name.")
    if path.exists():
        path.rename(backup_path(path))
    if file:
        path.with_name(Path(file).name).rename(path)


def trained_on(path: Path) -> Record | None:
    """The record of a model's labels. A model of the first release has none."""
    return read_bundle(path, only=()).facts.get("labels")


def read_model(
    path: Path, assay: str, openers: Mapping[str, Callable[[Bundle], T]], command: str = "train"
) -> T:
    """The model in a file, whose method must be one of those that `openers` can open. `command` makes another."""
    stored = read_bundle(path, remedy=f"Restore it, or make it again with `ethotrace {command}`.")
    try:
        its_assay, method = stored.facts.get("assay"), stored.facts.get("method", "")
        if method not in openers or (method not in (SHAPE, TRACKER, BEHAVIOURS) and its_assay != assay):
            raise InputError(
                f"{path} is {_kind(its_assay, method, 'a model')}, but {_kind(assay, ' or '.join(openers), 'one')}"
                f"{'' if TRACKER in openers else ','} is needed. Use another file, or {command} again."
            )
        return openers[method](Bundle(stored.arrays, stored.facts["model"]))
    except (KeyError, ValueError, TypeError, IndexError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise InputError(
            f"{path} is not a model that this ethotrace can use: {cause}. {command.capitalize()} again with "
            f"`ethotrace {command}`, or move the file away to go on without it."
        ) from None


def _kind(assay: str | None, method: str, noun: str) -> str:
    return "a taught tracker" if method == TRACKER else f"{noun} for {assay}, method {method}"
