"""A figure's files, and the picture of it that the page holds."""

import base64
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ethotrace.plot.style import WIDTH_IN, Plot, as_filmed, style

PRINT_DPI, SCREEN_DPI = 300, 200
# Colour is kept for every pixel, or thin lines would fade.
_JPEG = cv2.IMWRITE_JPEG_QUALITY, 85, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444


@dataclass(frozen=True)
class Saved:
    plot: Plot
    address: str  # which holds the picture itself
    width_percent: int  # of the page, so that print is of one size in all figures


def save(plot: Plot, folder: Path, *, filmed: bool) -> Saved:
    """As a PNG for print, and as an SVG whose text can be edited."""
    folder.mkdir(exist_ok=True)
    png = folder / f"{plot.name}.png"
    with style():
        figure = plot.draw()
        if filmed:
            as_filmed(figure)
        figure.savefig(png, dpi=PRINT_DPI)
        figure.set_layout_engine(None)  # it is laid out now
        figure.savefig(folder / f"{plot.name}.svg", dpi=PRINT_DPI, metadata={"Date": None})
    return Saved(plot, _for_screens(png.read_bytes()), round(100 * figure.get_figwidth() / WIDTH_IN))


def _for_screens(png: bytes) -> str:
    """A smaller copy, which keeps the page light enough to send by mail."""
    picture, scale = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR), SCREEN_DPI / PRINT_DPI
    assert picture is not None
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return "data:image/jpeg;base64," + base64.b64encode(cv2.imencode(".jpg", small, _JPEG)[1]).decode()
