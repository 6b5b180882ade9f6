"""HDF5 files, with limits, and without running anything that is in them."""

import io
import mmap
import pickle
import struct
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
        _check_heaps(path)
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, RuntimeError, LookupError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged or incomplete ({error}). Copy or export it again.") from None


def _check_heaps(path: Path) -> None:
    """Text of varying length is kept in heaps. The HDF5 library loops for ever on one with an entry of no size."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = -1
        while (start := content.find(b"GCOL\x01", start + 1)) >= 0:
            place, end = start + 16, start + int.from_bytes(content[start + 8 : start + 16], "little")
            while place + 16 <= end <= len(content):
                index, size = struct.unpack_from("<H6xQ", content, place)
                step = 16 + -(-size // 8) * 8 if index else size
                if not 0 < step <= end - place:
                    raise ValueError("its text cannot be read")
                place += step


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
