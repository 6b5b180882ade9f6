"""Bundles on disk: a NumPy `.npz` archive whose `facts` member is JSON."""

import io
import json
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.atomic import replacing
from ethotrace.model import Array, Bundle

FORMAT = 1
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, OSError, RuntimeError)


def write_bundle(path: Path, bundle: Bundle, *, lasting: bool = True) -> None:
    """Write a bundle. One that is not `lasting` can be made again, so it is written the quick way."""
    facts = json.dumps(
        {"format": FORMAT, "arrays": sorted(bundle.arrays), "facts": dict(bundle.facts)}
    ).encode()
    members: dict[str, Any] = {"facts": np.frombuffer(facts, np.uint8), **bundle.arrays}
    with replacing(path, durable=lasting) as draft, draft.open("wb") as file:
        (np.savez_compressed if lasting else np.savez)(file, allow_pickle=False, **members)


def read_bundle(
    path: Path, only: Collection[str] | None = None, remedy: str = "Restore it or make it again."
) -> Bundle:
    """Read all the arrays, or `only` some. The archive's checksums expose damage."""
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            header = json.loads(_array(archive, "facts").tobytes())
            if header["format"] > FORMAT:
                raise InputError(f"{path} was saved by a newer ethotrace. Upgrade ethotrace to open it.")
            names = header["arrays"] if only is None else only
            return Bundle({name: _array(archive, name) for name in names}, header["facts"])
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the name and the folder.") from None
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged or was not saved by ethotrace ({error}). {remedy}") from None


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    """The member is read whole first, since only then is its checksum compared."""
    return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
