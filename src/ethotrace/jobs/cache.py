"""Results stored under a digest of everything that went into them."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ethotrace.errors import InputError
from ethotrace.io.atomic import edition_of, sha256_of
from ethotrace.io.bundles import read_bundle, write_bundle
from ethotrace.model import Bundle


def digest(*parts: object) -> str:
    """A hash of JSON values, arrays, dataclasses and settings, by their content."""
    return hashlib.sha256(json.dumps(parts, default=_plain, sort_keys=True).encode()).hexdigest()[:32]


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} cannot be part of a cache key")


@dataclass(frozen=True)
class Cache:
    """A folder that is safe to delete. A missing entry and a damaged one are alike: both are made again."""

    folder: Path

    def key(self, stage: str, *inputs: object) -> str:
        """`inputs` are the stage's version, its input's content, and just the settings that it reads."""
        return f"{stage}/{digest(*inputs)}"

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
