"""The one error that users are meant to read."""

import errno


class InputError(Exception):
    """Input that stops all the work, and that the user can put right.

    Parameters
    ----------
    message : str
        It names the file, the cause and the remedy.

    Examples
    --------
    >>> et.read_track("nowhere.csv")
    Traceback (most recent call last):
    ethotrace.errors.InputError: nowhere.csv does not exist or is not a file. Check the name and the folder.
    """


def readable(error: InputError | OSError) -> str:
    """What went wrong and what to do about it, for the terminal and the app."""
    if isinstance(error, InputError):
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        where = f" of {error.filename}" if error.filename else ""
        return f"The disk{where} is full ({error.strerror}). Make room and try again: what was saved before is safe."
    return (
        f"{error.filename or 'A file'}: {error.strerror or error}. Check its permissions, and that no other program "
        "has it open."
    )
