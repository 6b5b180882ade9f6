"""The trials of an HDF5 file. These functions run in a child process, since HDF5 can hang on a damaged file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import h5py

from ethotrace.errors import InputError
from ethotrace.io.tracks import deeplabcut, sleap, slp
from ethotrace.io.tracks.export import Export, ReadOptions, Trial, read_chosen

_READERS = (deeplabcut, slp, sleap)


def read(path: Path, source: str, options: ReadOptions) -> Export:
    with _trials(path, source) as trials:
        return read_chosen(source, trials, options)


def count(path: Path, source: str) -> int:
    with _trials(path, source) as trials:
        return len(trials)


@contextmanager
def _trials(path: Path, source: str) -> Iterator[list[Trial]]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            for reader in _READERS:
                if trials := reader.find_in_hdf5(file, source):
                    yield trials
                    return
    except (OSError, RuntimeError, LookupError, ValueError, TypeError, AttributeError, MemoryError) as error:
        raise InputError(f"{source} is damaged or incomplete ({error}). Copy or export it again.") from None
    raise InputError(
        f"{source} is an HDF5 file, but neither DeepLabCut's predictions nor SLEAP's project or analysis "
        "file. Export one of those, or a CSV file."
    )
