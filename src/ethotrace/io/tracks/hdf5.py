"""HDF5 files, with limits, and without running anything that is in them."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ethotrace.errors import InputError
from ethotrace.model import Array

LARGEST_BYTES = 4_000_000_000  # of one array, unpacked


def is_hdf5(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(4) == b"\x89HDF"
    except OSError:
        return False  # the reader of tables says why


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    import h5py

    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, RuntimeError, LookupError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged or incomplete ({error}). Copy or export it again.") from None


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
