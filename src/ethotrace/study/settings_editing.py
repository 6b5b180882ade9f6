"""Changing study.toml as a person would: its comments stay, and a new key goes where its example stood."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from ethotrace.errors import InputError
from ethotrace.io.atomic import replacing
from ethotrace.io.sheets import read_text
from ethotrace.model import Arena
from ethotrace.study.editing import edit_lock

Place = tuple[str, ...]  # the headings above a key, and the key


def change_settings(path: Path, values: Mapping[Place, Any]) -> None:
    """A value of None removes its key."""
    with edit_lock(path), replacing(path) as draft:
        text = read_text(path)
        ending, text = "\r\n" if "\r\n" in text else "\n", text.replace("\r\n", "\n")
        for place, value in values.items():
            text = with_value(text, place, value)
        draft.write_text(text, encoding="utf-8", newline=ending)


def set_arena(path: Path, name: str, arena: Arena) -> None:
    values = dict.fromkeys(Arena.model_fields) | arena.model_dump(mode="json", exclude_defaults=True)
    change_settings(path, {("arenas", name, key): value for key, value in values.items()})


def with_value(text: str, place: Place, value: Any) -> str:
    """The text with one key set or removed. Of several ways to write that, the first is taken that changes no more."""
    *headings, key = place
    wanted = table = tomllib.loads(text)
    for heading in headings:
        table = table.setdefault(heading, {})
    if table.get(key) == value:
        return text
    is_new, table[key] = key not in table, value
    for written in _writings(text, place, value, is_new=is_new):
        with suppress(tomllib.TOMLDecodeError):
            if _filled(tomllib.loads(written)) == _filled(wanted):
                return written
    raise InputError(
        f"`{'.'.join(place)}` cannot be saved as study.toml is laid out. Give each table a [heading]."
    )


def _filled(table: Mapping[str, Any]) -> dict[str, Any]:
    """Without empty tables and keys of no value."""
    inner = {key: _filled(x) if isinstance(x, dict) else x for key, x in table.items()}
    return {key: x for key, x in inner.items() if x is not None and x != {}}


def _writings(text: str, place: Place, value: Any, *, is_new: bool) -> Iterator[str]:
    """tomlkit puts a new key last in its table, which may be beneath a commented heading. Removing the # from that
    would then move the key to another table, so other places are tried first."""
    *headings, key = place
    if is_new:
        line = tomlkit.dumps({key: inline(value)})
        yield from _placings(text, place, line)
        yield f"{text.rstrip()}\n\n[{'.'.join(tomlkit.key(x).as_string() for x in headings)}]\n{line}"
    document = tomlkit.parse(text)
    table: Any = document
    for heading in headings:
        table = table.setdefault(heading, tomlkit.inline_table())
    if value is None:
        del table[key]
    else:
        table[key] = inline(value)
    yield tomlkit.dumps(document)


def _placings(text: str, place: Place, line: str) -> Iterator[str]:
    """The text with a new line in each place that might suit it: for its example, or straight after a setting."""
    heading, example = f"[{'.'.join(place[:-1])}]", re.compile(rf"#\s*{re.escape(place[-1])}\s*=")
    written = (text.rstrip("\r\n") + "\n").splitlines(keepends=True)
    opened = [x.lstrip("# ") if x.lstrip("# ").startswith(heading) else x for x in written]
    for lines in (written, opened):
        real = [x.strip()[:1] not in ("", "#") for x in lines]
        examples = [(n, n + 1) for n, x in enumerate(lines) if example.match(x)]
        ends = [(n, n) for n in range(1, len(lines) + 1) if real[n - 1] and (n == len(lines) or not real[n])]
        for start, stop in (*examples, *ends):
            yield "".join([*lines[:start], line, *lines[stop:]])


def inline(value: Any) -> Any:
    """A value as one TOML item, however deeply it is nested. Several tables in a list get a line each."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: inline(x) for key, x in sorted(value.items(), key=lambda x: x[0] != "name")})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(inline, value))
        return array.multiline(len(value) > 1 and isinstance(value[0], dict))
    return tomlkit.item(value)
