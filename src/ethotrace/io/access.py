"""Opening a user's file, with a message that says why if it cannot be opened."""

import stat
from pathlib import Path

from ethotrace.errors import InputError


def read_bytes(path: Path, count: int = -1) -> bytes:
    """The file's content, or its first `count` bytes."""
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            next(path.iterdir(), None)  # a folder that is closed to us is reported as such
        if not stat.S_ISREG(mode):
            raise FileNotFoundError
        with path.open("rb") as file:
            return file.read(count)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{path} does not exist or is not a file. Check the name and the folder.") from None
    except OSError as error:
        remedy = (
            "Get permission to read it and its folder, and close it in other programs."
            if isinstance(error, PermissionError)
            else "Check that its drive is connected, or copy it again."
        )
        raise InputError(f"{path} cannot be opened ({error.strerror or error}). {remedy}") from None


def why_unreadable(path: Path) -> str | None:
    """The message for a file that cannot be read, or nothing if it can."""
    try:
        read_bytes(path, 1)
    except InputError as error:
        return str(error)
    return None


def is_missing(path: Path) -> bool:
    """Whether the path is known not to exist. One in a folder that is closed to us may exist."""
    try:
        return not path.exists()
    except OSError:
        return False
