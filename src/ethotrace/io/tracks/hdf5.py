"""HDF5 files, with limits, and without running anything that is in them."""

import io
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ethotrace.errors import InputError
from ethotrace.io import isolated
from ethotrace.io.access import read_bytes
from ethotrace.model import Array

T = TypeVar("T")

LARGEST_BYTES = 4_000_000_000  # of one array, unpacked
LEAST_LIMIT_S = 10.0  # a small file takes milliseconds; the rest is for a busy computer
SLOWEST_BYTES_S = 500_000  # slower than a poor network drive


def is_hdf5(path: Path) -> bool:
    return read_bytes(path, 4) == b"\x89HDF"


def guarded(read: Callable[..., T], path: Path, *arguments: object) -> T:
    """`read(path, its name for messages, *arguments)`, in a child process with a time limit."""
    limit_s = LEAST_LIMIT_S + path.stat().st_size / SLOWEST_BYTES_S
    try:
        return isolated.call(limit_s, read, path.absolute(), str(path), *arguments)
    except isolated.StoppedError:
        raise InputError(
            f"{path} seems damaged: reading it crashed or took over {limit_s:.0f} s. Copy it to this computer "
            "or export it again."
        ) from None


def whole(dataset: Any, source: str) -> Array:
    if dataset.nbytes > LARGEST_BYTES:
        raise InputError(
            f"{source} unpacks to {dataset.nbytes / 1e9:.1f} GB, and 4 GB is the most. Split it."
        )
    if dataset.external or dataset.is_virtual:
        raise InputError(f"{source} keeps its data in other files. Export it as one file.")
    return dataset[()]


def texts(dataset: Any, source: str) -> list[str]:
    return [name.decode() for name in whole(dataset, source)]


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"it refers to {module}.{name}")


def plain_data(pickled: bytes) -> Any:
    """Lists, tuples and text from a pickle. One that names any class or function is refused."""
    try:
        return _DataOnly(io.BytesIO(pickled)).load()
    except (pickle.UnpicklingError, EOFError, MemoryError, OverflowError) as error:
        raise ValueError(f"the names of its columns are not plain text: {error}") from None
