"""Reading `study.toml`."""

import difflib
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ethotrace.assays.base import Settings
from ethotrace.assays.registry import ASSAYS, assay_named
from ethotrace.errors import InputError
from ethotrace.io.sheets import read_text

FORMAT = 1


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
            known = _keys(assay.settings.model_json_schema())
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


def explain(fault: Any, known: Iterable[str] = ()) -> str:
    """One of pydantic's faults, in a sentence."""
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"`{place}` is not a setting here.{suggest(str(fault['loc'][-1]), known) or ' Remove it.'}"
    return f"`{place}`: {re.sub('^Value error, ', '', fault['msg'])}."


def suggest(word: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(word, list(known), 1, 0.55)
    if nearest == [word]:
        return " It belongs under another [heading]."
    return f" Did you mean `{nearest[0]}`?" if nearest else ""


def _keys(schema: dict[str, Any]) -> set[str]:
    return {
        key for table in (schema, *schema.get("$defs", {}).values()) for key in table.get("properties", {})
    }
