"""Putting a study's findings on one page."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.plots import Plot, style
from ethotrace.study.folder import Study

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ethotrace.report", "."), autoescape=True, undefined=jinja2.StrictUndefined
)


def write_report(
    path: Path, study: Study, findings: Findings, problems: Mapping[str, str], provenance: Mapping[str, Any]
) -> None:
    """Write the page, and each of its figures into `figures` beside it."""
    page = _TEMPLATES.get_template("page.html").render(
        title=study.settings.title or study.folder.resolve().name,
        settings=study.settings,
        design=_cells(_design(study)),
        problems=problems,
        findings=findings,
        tables=[(title, name, _cells(findings.tables[name])) for name, title in findings.shown.items()],
        figures=[(plot, _save(plot, path.parent / "figures")) for plot in findings.plots],
        sheets=[x.name for x in findings.attachments if x.name.startswith("tracking/")],
        provenance=provenance,
    )
    path.write_text(page, encoding="utf-8")


def _save(plot: Plot, folder: Path) -> str:
    """Save a figure as PNG and SVG, and return the PNG as an address that holds its own content."""
    folder.mkdir(exist_ok=True)
    with style():
        figure = plot.draw()
        figure.savefig(folder / f"{plot.name}.png", dpi=200)
        figure.set_layout_engine("none")  # it is laid out now
        figure.savefig(folder / f"{plot.name}.svg", dpi=200, metadata={"Date": None})
    return "data:image/png;base64," + base64.b64encode((folder / f"{plot.name}.png").read_bytes()).decode()


def _design(study: Study) -> pd.DataFrame:
    rows = pd.DataFrame(
        {"group": r.group or "not stated", "animal": r.animal or None} for r in study.recordings
    )
    return (
        rows.groupby("group").agg(animals=("animal", "nunique"), recordings=("animal", "size")).reset_index()
    )


def _cells(table: pd.DataFrame) -> list[Sequence[str]]:
    """A table as rows of text, with the header first."""

    def text(value: object) -> str:
        if pd.isna(value):
            return ""
        return (
            f"{value:.0f}"
            if isinstance(value, float) and abs(value) >= 100
            else f"{value:.3g}"
            if isinstance(value, float)
            else str(value)
        )

    header = [str(name).replace("_", " ") for name in table.columns]
    return [header, *([text(value) for value in row] for row in table.itertuples(index=False))]
