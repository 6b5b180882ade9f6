"""A folder of numbered images, each of which is a frame."""

import os
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from av.video.frame import VideoFrame

from ethotrace.errors import InputError
from ethotrace.io.access import unreadable
from ethotrace.io.names import file_order
from ethotrace.model import Array
from ethotrace.model.names import listed

SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff"})
_MOST_STRAYS = 3  # more images than this with another kind of name are a second series, not snapshots
_FEWEST_FRAMES = 20  # in a folder that is taken for a recording unasked: fewer are likelier to be figures
_LEAST_SHARE = 0.75  # of such a folder's files: exports with a figure each make a half
_AS_STORED = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR  # unlike IMREAD_UNCHANGED, this obeys EXIF orientation
_FORMATS = {("uint8", 2): "gray", ("uint8", 3): "bgr24", ("uint16", 2): "gray16le", ("uint16", 3): "bgr48le"}


@dataclass(frozen=True)
class Series:
    names: list[str]  # in order
    places: Array  # for each, how many frames after the first it comes
    notes: tuple[str, ...]


def numbered_images(folder: Path) -> list[str]:
    """The names of a folder's images that have a number, in natural order."""
    names = [name for name in _visible(folder) if Path(name).suffix.lower() in SUFFIXES]
    return sorted((name for name in names if len(file_order(name)) > 1), key=file_order)


def looks_like_recording(folder: Path) -> bool:
    """Whether a folder holds many numbered images and little else."""
    count = len(numbered_images(folder))
    return count >= _FEWEST_FRAMES and count >= _LEAST_SHARE * len(_visible(folder))


def edition(folder: Path) -> tuple[int, int]:
    """The images' total size, and a checksum of their names, sizes and times of change."""
    stats = {name: (folder / name).stat() for name in numbered_images(folder)}
    listing = ascii([(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()])
    return sum(stat.st_size for stat in stats.values()), zlib.crc32(listing.encode())


def series_in(folder: Path) -> Series:
    """The frames of a folder: the largest set of images whose names differ only in their numbers."""
    alike = defaultdict(list)
    for name in numbered_images(folder):
        alike[(*file_order(name)[::2], Path(name).suffix.lower())].append(name)
    names, *others = sorted(alike.values(), key=len, reverse=True) or [[]]
    if len(names) < 2:
        raise InputError(
            f"{folder} is a folder with no series of numbered images (PNG, JPEG, TIFF or BMP). Name a video, "
            "or the folder that holds the frames."
        )
    if others and len(others[0]) > _MOST_STRAYS:
        raise _several(folder, names[0], others[0][0])
    places, notes = _places(folder, names)
    if strays := [name for group in others for name in group]:
        notes.append(f"images named unlike the frames were passed over: {listed(strays, 3)}.")
    return Series(names, places, tuple(notes))


def read_image(path: Path) -> VideoFrame | None:
    """An image as a frame, or None if it is damaged."""
    content = _content(path)
    try:
        image = cv2.imdecode(content, _AS_STORED)
    except cv2.error:
        return None
    if image is None:
        return None
    if (image.dtype.name, image.ndim) not in _FORMATS:
        raise InputError(f"{path} holds {image.dtype} values. Save the images with 8 or 16 bits, unsigned.")
    return VideoFrame.from_ndarray(image, _FORMATS[image.dtype.name, image.ndim])


def require_single(path: Path) -> None:
    """Refuse a TIFF stack, of which only the first page would be read."""
    if path.suffix.lower() in (".tif", ".tiff") and len(cv2.imdecodemulti(_content(path), _AS_STORED)[1]) > 1:
        raise InputError(f"{path} is a stack of images. Save it as a sequence, with one frame in each file.")


def _places(folder: Path, names: list[str]) -> tuple[Array, list[str]]:
    """Where each image comes among the frames, by the number in its name that counts them; and any notes."""
    fields = np.array([file_order(name)[1::2] for name in names], dtype=object).T
    rising = [field for field in fields if (np.diff(field) > 0).all()]
    if not rising:
        restart = int(np.argmin(np.diff(fields[-1]) > 0))
        raise _several(folder, *names[restart : restart + 2])
    numbers = min(rising, key=lambda field: field[-1] - field[0])
    steps = np.diff(numbers)
    step = steps.min()
    if (steps % step).any() or np.mean(steps == step) < 0.5:
        return np.arange(len(names)), [
            "the images' numbers do not rise in equal steps, so they give only the order, and a missing image "
            "would not be noticed."
        ]
    notes = [] if step == 1 else [f"the images' numbers rise by {step}, which was taken as one frame."]
    missing = [
        f"{before + step}" if by == 2 * step else f"{before + step}–{before + by - step}"
        for before, by in zip(numbers, steps, strict=False)
        if by > step
    ]
    notes += (
        [f"these images are missing, and are gaps in the track: {listed(missing, 10)}."] if missing else []
    )
    return ((numbers - numbers[0]) // step).astype(int), notes


def _several(folder: Path, one: str, other: str) -> InputError:
    return InputError(
        f"{folder}: {one} and {other} are not numbered as one series. Give each recording a folder of its own, "
        "with one number in the names that counts its frames."
    )


def _visible(folder: Path) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.name for entry in entries if not entry.name.startswith(".")]
    except OSError as error:
        raise unreadable(folder, error) from None


def _content(path: Path) -> Array:
    """OpenCV is given bytes, since on Windows it cannot open a name with letters outside the system's code page."""
    try:
        return np.frombuffer(path.read_bytes(), np.uint8)
    except OSError as error:
        raise unreadable(path, error) from None
