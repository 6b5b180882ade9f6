"""The hash of an input's content, be it a file or a folder of images."""

import errno
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ethotrace.errors import InputError
from ethotrace.io.access import require_readable, unreadable
from ethotrace.io.atomic import sha256_of
from ethotrace.io.video.file import edition_of_video
from ethotrace.io.video.images import numbered_images
from ethotrace.jobs import Cache, digest
from ethotrace.model import Bundle


def content_hash(cache: Cache, path: Path) -> str:
    """Raises an InputError if the input cannot be read."""
    require_readable(path)
    if path.is_dir():
        key = cache.key("hashes", str(path.resolve()), edition_of_video(path))
        return str(cache.get(key, lambda: Bundle(facts={"hash": _folder_hash(path)})).facts["hash"])
    try:
        return cache.file_hash(path)
    except OSError as error:
        if error.errno == errno.EIO or error.filename == str(path):
            raise unreadable(path, error) from None
        raise  # the fault is the cache's


def readable_hashes(cache: Cache, paths: Iterable[Path]) -> dict[Path, str]:
    """The hashes of those inputs that can be read. Each of the others is reported with its recording."""
    hashes = {}
    for path in dict.fromkeys(paths):
        with suppress(InputError):
            hashes[path] = content_hash(cache, path)
    return hashes


def _folder_hash(folder: Path) -> str:
    hashes = {}
    for name in numbered_images(folder):
        try:
            hashes[name] = sha256_of(folder / name)
        except OSError as error:
            raise unreadable(folder / name, error) from None
    return digest(hashes)
