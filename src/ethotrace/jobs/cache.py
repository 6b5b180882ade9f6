"""Results stored under a digest of everything that went into them."""

import hashlib
import io
import json
import pickle
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from pydantic import BaseModel

from ethotrace.errors import InputError
from ethotrace.io.atomic import edition_of, sha256_of
from ethotrace.io.bundles import read_bundle, write_bundle
from ethotrace.model import Array, Bundle

T = TypeVar("T")
_LIBRARIES = "matplotlib numpy pandas scikit-learn scipy".split()


def digest(*parts: object) -> str:
    """A hash of JSON values, arrays, dataclasses and settings, by their content."""
    return hashlib.sha256(json.dumps(parts, default=_plain, sort_keys=True).encode()).hexdigest()[:32]


def call_digest(call: Callable[[], object]) -> str:
    """A hash of a function's name and of all that is bound to it. Calls with the same hash do the same."""

    class Pickler(pickle.Pickler):
        def reducer_override(self, value: object) -> Any:  # settings hold a set, which has no steady order
            return (str, (value.model_dump_json(),)) if isinstance(value, BaseModel) else NotImplemented

    pickler = Pickler(content := io.BytesIO(), protocol=5)
    pickler.fast = True  # or it would matter which equal objects are one object
    pickler.dump(call)
    return hashlib.sha256(content.getbuffer()).hexdigest()


@cache
def code_edition() -> str:
    """Changes with any file of this package and with its main libraries, for results that rest on too much to list."""
    files = sorted(x for x in Path(__file__).parents[1].rglob("*.*") if "__pycache__" not in x.parts)
    return digest([edition_of(x) for x in files], [version(name) for name in _LIBRARIES])


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {x.name: getattr(value, x.name) for x in fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} cannot be part of a cache key")


@dataclass(frozen=True)
class Cache:
    """A folder that is safe to delete. A missing entry and a damaged one are alike: both are made again."""

    folder: Path
    asked: set[str] = field(default_factory=set, compare=False)  # each key that this process has made

    def __reduce__(self) -> tuple[type[Self], tuple[Path]]:
        return type(self), (self.folder,)

    def key(self, stage: str, *inputs: object) -> str:
        """`inputs` are the stage's version, its input's content, and just the settings that it reads."""
        self.asked.add(key := f"{stage}/{digest(*inputs)}")
        return key

    def load(self, key: str, only: Collection[str] | None = None) -> Bundle | None:
        try:
            return read_bundle(self.folder / f"{key}.npz", only)
        except InputError:
            return None

    def save(self, key: str, bundle: Bundle) -> None:
        try:
            write_bundle(self.folder / f"{key}.npz", bundle, lasting=False)
        except PermissionError:
            if self.load(key) is None:  # or else another process made it too, and Windows guards an open file
                raise

    def get(self, key: str, make: Callable[[], Bundle]) -> Bundle:
        bundle = self.load(key)
        if bundle is None:
            bundle = make()
            self.save(key, bundle)
        return bundle

    def get_each(
        self,
        key: str,
        tasks: Sequence[tuple[object, T]],
        make: Callable[[list[T]], Sequence[Sequence[Array]]],
    ) -> list[Sequence[Array]]:
        """Some arrays for each of many small tasks, each of which comes after the inputs that fix its result.

        One entry holds them all, and `make` is given only the tasks that are new. Those no longer asked for go.
        """
        names, known = [digest(inputs) for inputs, _ in tasks], dict[str, Sequence[Array]]()
        if stored := self.load(key):
            ends = stored.arrays["lengths"].cumsum(axis=1)[:, :-1]
            columns = (np.split(stored.arrays[str(number)], own) for number, own in enumerate(ends))
            known = dict(zip(stored.facts["tasks"], zip(*columns, strict=True), strict=True))
        new = {name: task for name, (_, task) in zip(names, tasks, strict=True) if name not in known}
        if new:
            known |= zip(new, make(list(new.values())), strict=True)
            parts = list(zip(*(known[name] for name in names), strict=True))
            arrays = {str(number): np.concatenate(own) for number, own in enumerate(parts)}
            lengths = np.array([list(map(len, own)) for own in parts])
            self.save(key, Bundle(arrays | {"lengths": lengths}, {"tasks": names}))
        return [known[name] for name in names]

    def sizes(self) -> dict[str, int]:
        """The bytes of each entry."""
        return {f"{x.parent.name}/{x.stem}": x.stat().st_size for x in self.folder.glob("*/[!.]*.npz")}

    def drop(self, key: str) -> None:
        (self.folder / f"{key}.npz").unlink(missing_ok=True)

    def editions(self, keys: Iterable[str]) -> list[tuple[int, int] | None]:
        """Something that changes when any of these entries is written, and needs none of them read."""
        paths = (self.folder / f"{key}.npz" for key in keys)
        return [edition_of(path) if path.exists() else None for path in paths]

    def file_hash(self, path: Path) -> str:
        """The SHA-256 of a file. A large one is read again only when its size or time stamps change."""
        if path.stat().st_size < 10_000_000:
            return sha256_of(path)
        return str(
            self.get(self._hash_key(path), lambda: Bundle(facts={"sha256": sha256_of(path)})).facts["sha256"]
        )

    def knows_hash(self, path: Path) -> bool:
        return self.load(self._hash_key(path)) is not None

    def _hash_key(self, path: Path) -> str:
        stat = path.stat()
        return self.key("hashes", str(path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
