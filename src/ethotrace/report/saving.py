"""A figure's files, and the picture of it that the page holds."""

import base64
from dataclasses import dataclass
from pathlib import Path

from ethotrace.plot.style import WIDTH_IN, Plot, as_filmed, style

PRINT_DPI = 300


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
    address = "data:image/png;base64," + base64.b64encode(png.read_bytes()).decode()
    return Saved(plot, address, round(100 * figure.get_figwidth() / WIDTH_IN))
