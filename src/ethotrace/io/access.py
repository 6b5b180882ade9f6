"""Opening a user's file, with a message that says why if it cannot be opened."""

import os
from pathlib import Path

from ethotrace.errors import InputError


def read_bytes(path: Path, count: int = -1) -> bytes:
    """The file's content, or its first `count` bytes."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(count)
        if path.is_dir():
            os.scandir(path).close()  # a folder that is closed to us is reported as such
        else:
            path.stat()  # and so is a file in one, which newer Pythons call missing
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        raise unreadable(path, error) from None
    raise InputError(f"{path} does not exist or is not a file. Check the name and the folder.")


def require_readable(path: Path) -> None:
    """Raise an InputError unless the file can be read, or the folder listed."""
    try:
        os.scandir(path).close()
    except OSError:
        read_bytes(path, 1)


def why_unreadable(path: Path) -> str | None:
    """The message for a file or folder that cannot be read, or nothing if it can."""
    try:
        require_readable(path)
    except InputError as error:
        return str(error)
    return None


def is_missing(path: Path) -> bool:
    """Whether there is surely no such file. One in a folder that may not be entered is not missing."""
    try:
        path.stat()
    except OSError as error:
        return not isinstance(error, PermissionError)
    except ValueError:  # no file can have such a name
        return True
    return False


def unreadable(path: Path, error: OSError) -> InputError:
    remedy = (
        "Get permission to read it and its folder, and close any program that has it open."
        if isinstance(error, PermissionError)
        else "Check that its disk or network drive is connected and sound, or copy it again."
    )
    return InputError(f"{path} cannot be opened ({error.strerror or error}). {remedy}")
