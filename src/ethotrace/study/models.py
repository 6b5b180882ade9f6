"""Model files. Each says which assay and method it is for, so that it can be passed to another study."""

from collections.abc import Collection
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.bundles import read_bundle, write_bundle
from ethotrace.model import Bundle


def write_model(path: Path, assay: str, method: str, model: Bundle) -> None:
    write_bundle(path, Bundle(model.arrays, {"assay": assay, "method": method, "model": dict(model.facts)}))


def read_model(path: Path, assay: str, methods: Collection[str]) -> tuple[str, Bundle]:
    """The method of a model, which must be one of `methods`, and the model. A shape model suits any assay."""
    stored = read_bundle(path)
    its_assay, method = stored.facts.get("assay"), stored.facts.get("method", "")
    if method not in methods or (method != "shape" and its_assay != assay):
        raise InputError(
            f"{path} is a model for {its_assay}, method {method}, but one for {assay}, method "
            f"{' or '.join(methods)}, is needed. Use another file, or train again."
        )
    return method, Bundle(stored.arrays, stored.facts["model"])
