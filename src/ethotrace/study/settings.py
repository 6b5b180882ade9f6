"""Reading `study.toml`."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ethotrace.assays.registry import ASSAYS, assay_named
from ethotrace.assays.settings import Settings
from ethotrace.errors import InputError
from ethotrace.io.sheets import read_text
from ethotrace.model.names import suggest

FORMAT = 1

M = TypeVar("M", bound=BaseModel)


def read_settings(path: Path, faults: list[str] | None = None) -> Settings:
    """The settings of a study, of the type that its assay defines. All faults are reported at once.

    Given a list of `faults`, they are added to it instead, and the settings at fault are passed over.
    """
    try:
        written = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{path}: {error}. Write each setting as name = 1.5 or name = "text".') from None
    if isinstance(written.get("format"), int) and written["format"] > FORMAT:
        raise InputError(
            f"{path} is in format {written['format']}, from a newer ethotrace. Upgrade ethotrace."
        )
    if written.get("assay") not in ASSAYS:
        raise InputError(f"{path}: `assay` must be one of {', '.join(ASSAYS)}, in quotes.")
    assay, found = assay_named(written["assay"]), []
    while True:
        try:
            settings = assay.settings.model_validate(written)
            break
        except ValidationError as error:
            known = _homes(assay.settings.model_json_schema())
            found += [f"{path}: {explain(fault, known)}" for fault in error.errors()]
            for fault in error.errors():
                _drop(written, fault["loc"][: -1 if fault["type"] == "missing" else None])
    report(found, faults)
    return settings


def report(found: list[str], faults: list[str] | None) -> None:
    """Add what was found to the caller's list or, if it keeps none, raise it."""
    if faults is not None:
        faults += found
    elif found:
        raise InputError("\n".join(found))


def _drop(table: dict[str, Any], place: tuple[int | str, ...]) -> None:
    if len(place) > 1 and isinstance(inner := table.get(str(place[0])), dict) and place[1] in inner:
        _drop(inner, place[1:])
    else:
        table.pop(str(place[0]), None)


def explain(fault: Any, known: Mapping[str, str] | None = None) -> str:
    """One of pydantic's faults, in a sentence."""
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        key, homes = str(fault["loc"][-1]), known or {}
        advice = f" It belongs {homes[key]}." if key in homes else suggest(key, homes) or " Remove it."
        return f"`{place}` is not a setting here.{advice}"
    return f"`{place}`: {re.sub('^Value error, ', '', fault['msg'])}."


def _homes(schema: dict[str, Any]) -> dict[str, str]:
    """Where in the file each key belongs."""
    homes = {key: "in an arena" for table in schema["$defs"].values() for key in table["properties"]}
    for heading, field in schema["properties"].items():
        for name in re.findall(r"#/\$defs/(\w+)", str(field)):
            under = "under [arenas.NAME]" if heading == "arenas" else f"under [{heading}]"
            homes |= dict.fromkeys(schema["$defs"][name]["properties"], under)
    return homes | dict.fromkeys(schema["properties"], "at the top, above every [heading]")


def validated(kind: type[M], values: Mapping[str, Any]) -> M:
    """Options that a user gave, or a message about the first that is wrong."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        raise InputError(explain(error.errors()[0])) from None
