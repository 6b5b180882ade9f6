"""Changing a study's files on a user's behalf, so that nothing that they wrote is lost."""

import shutil
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
import tomlkit
from filelock import FileLock

from ethotrace.io.atomic import replacing
from ethotrace.io.sheets import read_text
from ethotrace.io.tables import read_table, write_table
from ethotrace.model import Arena


def read_cells(path: Path) -> pd.DataFrame:
    """A table about recordings, as text under its headers as they were written."""
    table = read_table(path, ("recording",))
    return pd.DataFrame(
        {header: table.text(name) for header, name in zip(table.header, table.names, strict=True) if name},
        dtype=object,
    )


def edit_table(path: Path, change: Callable[[pd.DataFrame], pd.DataFrame]) -> None:
    """Rewrite a table, which starts empty if there is none. One that was saved another way is kept as `.bak`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(".edit.lock")), replacing(path) as draft:
        cells = read_cells(path) if path.exists() else pd.DataFrame()
        changed = change(cells.copy())
        write_table(draft, cells)
        if path.exists() and draft.read_bytes() != path.read_bytes():
            shutil.copyfile(path, backup_path(path))
        write_table(draft, changed)


def backup_path(path: Path) -> Path:
    return next(x for n in count(1) if not (x := path.with_name(f"{path.name}.{n}.bak")).exists())


def set_arena(path: Path, name: str, arena: Arena, settings: Mapping[str, float]) -> None:
    """Put an arena and some plain settings into study.toml, keeping its comments."""
    with FileLock(path.with_name(".edit.lock")), replacing(path) as draft:
        document: Any = tomlkit.parse(read_text(path))
        document.update(settings)
        table = document.setdefault("arenas", tomlkit.table(is_super_table=True)).setdefault(
            name, tomlkit.table()
        )
        values = arena.model_dump(mode="json", exclude_defaults=True)
        for key in set(table) - set(values):
            del table[key]
        for key, value in values.items():
            if table.get(key) != value:
                table[key] = inline(value)
        draft.write_text(tomlkit.dumps(document), encoding="utf-8", newline="")


def inline(value: Any) -> Any:
    """A value as a TOML item that is written on one line, however deeply it is nested."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: inline(x) for key, x in value.items()})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(inline, value))
        return array
    return tomlkit.item(value)
