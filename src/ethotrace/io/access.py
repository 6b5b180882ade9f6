"""Saying why an input cannot be opened."""

import os
from pathlib import Path

from ethotrace.errors import InputError


def require_readable(path: Path) -> None:
    """Raise an InputError unless the file can be read, or the folder listed."""
    try:
        if path.is_dir():
            os.scandir(path).close()
        elif path.is_file():
            with path.open("rb") as file:
                file.read(1)
        else:
            raise InputError(f"{path} does not exist or is not a file. Check the name and the folder.")
    except OSError as error:
        raise unreadable(path, error) from None


def is_missing(path: Path) -> bool:
    """Whether there is surely no such file. One in a folder that may not be entered is not missing."""
    try:
        return not path.exists()
    except OSError:
        return False


def unreadable(path: Path, error: OSError) -> InputError:
    remedy = (
        "Get permission to read it and its folder, and close any program that has it open."
        if isinstance(error, PermissionError)
        else "Check that its disk or network drive is connected and sound, or copy it again."
    )
    return InputError(f"{path} cannot be read: {error.strerror or error}. {remedy}")
