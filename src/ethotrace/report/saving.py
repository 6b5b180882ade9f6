"""A figure's files, and the picture of it that the page holds. One that has not changed is not drawn again."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imsave

from ethotrace.jobs import Cache, Runner
from ethotrace.jobs.cache import call_digest, code_edition
from ethotrace.model import Array, Bundle
from ethotrace.plot.style import WIDTH_IN, Plot, as_filmed, style

PRINT_DPI, SCREEN_DPI = 300, 200
# Colour is kept for every pixel, or thin lines would fade.
_JPEG = cv2.IMWRITE_JPEG_QUALITY, 85, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444


@dataclass(frozen=True)
class Saved:
    plot: Plot
    address: str  # which holds the picture itself
    width_percent: int  # of the page, so that print is of one size in all figures


def save_all(
    plots: Sequence[Plot], folder: Path, cache: Cache, runner: Runner, *, filmed: bool
) -> list[Saved]:
    """Each as a PNG for print, and as an SVG whose text can be edited."""
    look = repr({name: value for name, value in dict.items(mpl.rcParams) if name != "backend"})
    keys = [cache.key("figures", code_edition(), look, filmed, call_digest(plot.draw)) for plot in plots]
    stored = {key: found for key in keys if (found := cache.load(key))}
    missing = {key: plot for key, plot in zip(keys, plots, strict=True) if key not in stored}
    for key, made in zip(
        missing, runner.map("Drawing", partial(printed, filmed), list(missing.values())), strict=True
    ):
        stored[key] = made
        cache.save(key, made)
    saved = []
    for key, plot in zip(keys, plots, strict=True):
        folder.mkdir(exist_ok=True)
        for kind in ("png", "svg"):
            (folder / f"{plot.name}.{kind}").write_bytes(stored[key].arrays[kind].tobytes())
        address = "data:image/jpeg;base64," + base64.b64encode(stored[key].arrays["jpeg"].tobytes()).decode()
        saved.append(Saved(plot, address, stored[key].facts["width_percent"]))
    return saved


def printed(filmed: bool, plot: Plot) -> Bundle:
    png, svg = io.BytesIO(), io.BytesIO()
    with style():
        figure = plot.draw()
        if filmed:
            as_filmed(figure)
        figure.set_dpi(PRINT_DPI)
        (canvas := FigureCanvasAgg(figure)).draw()
        picture = np.array(canvas.buffer_rgba())
        imsave(png, picture, format="png", dpi=PRINT_DPI, pil_kwargs={"compress_level": 2})
        figure.set_layout_engine(None)  # it is laid out now
        figure.savefig(svg, format="svg", dpi=PRINT_DPI, metadata={"Date": None})
    files = {name: np.frombuffer(x.getvalue(), np.uint8) for name, x in (("png", png), ("svg", svg))}
    facts = {"width_percent": round(100 * figure.get_figwidth() / WIDTH_IN)}
    return Bundle(files | {"jpeg": _for_screens(picture)}, facts)


def _for_screens(picture: Array) -> Array:
    """A smaller copy, which keeps the page light enough to send by mail."""
    scale = SCREEN_DPI / PRINT_DPI
    small = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGBA2BGR), None, None, scale, scale, cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, _JPEG)[1]
