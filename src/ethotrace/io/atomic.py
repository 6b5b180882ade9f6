"""Writing a file so that it is either whole or unchanged, and telling whether one has changed."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a path beside `target`, which takes its place if the block succeeds.

    A `durable` file reaches the disk first, and so survives a power cut.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.draft{target.suffix}")
    try:
        yield draft
        if durable:
            sync(draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def edition_of(path: Path) -> tuple[int, int]:
    """A file's size and the time of its last change."""
    stat = path.stat()
    return stat.st_size, stat.st_mtime_ns


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def remove_drafts(folder: Path) -> None:
    """Remove what killed processes were writing in a folder and those below it."""
    for draft in folder.rglob(".*.draft*"):
        with suppress(OSError):
            draft.unlink()
