"""Every setting of a study but its arenas, and its trained models."""

import json
import tomllib
from collections.abc import Iterator
from datetime import datetime
from typing import Any, get_args

from fastapi import APIRouter
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ethotrace.errors import InputError
from ethotrace.io.sheets import read_text
from ethotrace.model import SCORED, Strict
from ethotrace.model.recording import design_table
from ethotrace.study.models import SHAPE, earlier_models, use_model
from ethotrace.study.settings import explain
from ethotrace.study.settings_editing import Place, change_settings, with_value
from ethotrace.web.session import Current, Session
from ethotrace.web.undoing import undoable

router = APIRouter(prefix="/api")
_FIXED = ("format", "assay", "arenas", "simulated")


@router.get("/settings")
def settings(session: Current) -> dict[str, Any]:
    """Each setting's value, and the levels of each column by which groups could be made."""
    study = session.study
    table = design_table(study.included).fillna("")
    factors = table.drop(columns=["recording", "animal", "exclude", "probe"], errors="ignore")
    names = {answer for x in session.labels.standing for answer in x.entry.label.answers}
    keys = {
        "phase_limits_s": {r.factor("phase") for r in study.with_phases(study.recordings)} - {""},
        "labels": {x for x in names if not x.startswith(SCORED)} - {*study.assay.vocabulary},
    }
    return {
        "fields": list(_fields(study.settings, (), keys)),
        "factors": {name: sorted(set(cells) - {""}) for name, cells in factors.items() if cells.any()},
    }


def _fields(table: BaseModel, above: Place, keys: dict[str, set[str]]) -> Iterator[dict[str, Any]]:
    """`keys` are those that a table of the user's own names could have."""
    for name, declared in type(table).model_fields.items():
        place, value = (*above, name), getattr(table, name)
        if isinstance(value, BaseModel):
            yield from _fields(value, place, keys)
        elif isinstance(value, dict) and name not in _FIXED:
            for key in sorted({*value, *keys.get(name, ())}):
                yield {
                    "place": (*place, key),
                    "value": value.get(key),
                    "default": None,
                    **_kind(declared.annotation),
                }
        elif name not in _FIXED and not any(map(_is_table, get_args(declared.annotation))):
            stated = value if name in table.model_fields_set else None
            yield {"place": place, "value": stated, "default": declared.default, **_kind(declared.annotation)}


def _kind(annotation: Any) -> dict[str, bool]:
    """Whether a setting holds a list, and whether it holds text."""
    schema = json.dumps(TypeAdapter(annotation).json_schema())
    return {"is_list": '"array"' in schema, "is_text": '"string"' in schema}


def _is_table(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


class Setting(Strict):
    place: Place = Field(min_length=1, max_length=2)
    value: bool | int | float | str | list[float] | list[str] | None  # None restores the default


@router.post("/settings")
def save_settings(session: Current, changed: list[Setting]) -> dict[str, str]:
    path, tables = session.folder / "study.toml", {x.place[0] for x in changed}
    if tables & set(_FIXED):
        raise InputError("That setting cannot be changed here.")
    text = read_text(path)
    for setting in changed:
        text = with_value(text, setting.place, setting.value)
    try:
        session.study.assay.settings.model_validate(tomllib.loads(text))
    except ValidationError as error:  # a fault in another table must not keep this one from being mended
        if faults := [x for x in error.errors() if not x["loc"] or x["loc"][0] in tables]:
            raise InputError(explain(faults[0])) from None
    return undoable(session, lambda: change_settings(path, {x.place: x.value for x in changed}))


def _model_names(session: Session) -> list[str]:
    return [*session.study.assay.detectors, *session.study.other_models, SHAPE]


@router.get("/models")
def models(session: Current) -> list[dict[str, Any]]:
    """For each model that was ever trained, its versions from the newest."""
    found = []
    for name in _model_names(session):
        path = session.study.model_path(name)
        files = sorted([*[path] * path.exists(), *earlier_models(path)], key=lambda x: -x.stat().st_mtime_ns)
        versions = [
            {
                "file": x.name,
                "saved": f"{datetime.fromtimestamp(x.stat().st_mtime):%Y-%m-%d %H:%M:%S}",
                "used": x == path,
            }
            for x in files
        ]
        found += [{"name": name, "versions": versions}] * bool(versions)
    return found


class Version(Strict):
    name: str
    file: str | None  # with none, the study goes on without this model


@router.post("/models")
def choose_model(session: Current, chosen: Version) -> None:
    session.require_idle()
    if chosen.name not in _model_names(session):
        raise InputError("The study has no such model.")
    with session.study.exclusive():
        use_model(session.study.model_path(chosen.name), chosen.file)
