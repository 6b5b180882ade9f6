"""Putting a study's findings on one page."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from ethotrace.assays.base import Findings
from ethotrace.model import Design, Recording
from ethotrace.model.recording import design_table
from ethotrace.plot.style import Plot, as_filmed, style
from ethotrace.study.folder import StudyFolder
from ethotrace.study.loading import Loaded

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ethotrace.report", "."), autoescape=True, undefined=jinja2.StrictUndefined
)


ALPHA = 0.05
_UNITS = {"_cm_s": "cm/s", "_s": "s", "_cm": "cm", "_ms": "ms", "_hz": "Hz", "_deg": "°", "_h": "h"}


def write_report(
    path: Path, study: StudyFolder, findings: Findings, loaded: Loaded, provenance: Mapping[str, Any]
) -> None:
    """Write the page, and each of its figures into `figures` beside it."""
    comparisons = findings.tables.get("comparisons")
    page = _TEMPLATES.get_template("page.html").render(
        title=study.settings.title or study.folder.resolve().name,
        settings=study.settings,
        design=_cells(_design(loaded.experiment.recordings, loaded.experiment.design)),
        problems=loaded.faults,
        exclusions=_exclusions(study),
        findings=findings,
        tested=comparisons is not None and comparisons["p"].notna().any(),
        differed=None
        if comparisons is None
        else _comparisons(comparisons[comparisons["p_adjusted"] < ALPHA]),
        comparisons=None if comparisons is None else _comparisons(comparisons),
        tables=[(title, name, _cells(findings.tables[name])) for name, title in findings.shown.items()],
        figures=[
            (plot, _save(plot, path.parent / "figures", filmed=bool(loaded.experiment.videos)))
            for plot in findings.plots
        ],
        sheets=[x.name for x in findings.attachments if x.name.startswith("tracking/")],
        provenance=provenance,
        workbook=(path.parent / "results.xlsx").exists(),
    )
    path.write_text(page, encoding="utf-8")


def _save(plot: Plot, folder: Path, *, filmed: bool) -> str:
    """Save a figure as PNG and SVG, and return the PNG as an address that holds its own content."""
    folder.mkdir(exist_ok=True)
    with style():
        figure = plot.draw()
        if filmed:
            as_filmed(figure)
        figure.savefig(folder / f"{plot.name}.png", dpi=200)
        figure.set_layout_engine("none")  # it is laid out now
        figure.savefig(folder / f"{plot.name}.svg", dpi=200, metadata={"Date": None})
    return "data:image/png;base64," + base64.b64encode((folder / f"{plot.name}.png").read_bytes()).decode()


def _design(recordings: Sequence[Recording], design: Design) -> pd.DataFrame:
    located = design.locate(design_table(recordings)).assign(named=[r.animal or None for r in recordings])
    rows = [(name, own["named"].nunique() or "not stated", len(own)) for name, own in design.groups(located)]
    return pd.DataFrame(rows, columns=[design.by, "animals", "recordings"])


def _exclusions(study: StudyFolder) -> dict[str, list[str]]:
    by_reason: dict[str, list[str]] = {}
    for recording in study.recordings:
        if recording.exclusion:
            by_reason.setdefault(recording.exclusion, []).append(recording.id)
    return by_reason


def _comparisons(table: pd.DataFrame) -> list[Sequence[str]]:
    interval = [
        f"{_text(a)} to {_text(b)}" if pd.notna(a) else ""
        for a, b in zip(table["ci_low"], table["ci_high"], strict=True)
    ]
    shown = {
        "measure": table["measure"].map(_title),
        "comparison": table["contrast"].where(table["term"] == "group", table["contrast"] + ", by day"),
        "effect": table["effect"],
        "95% CI": interval,
        "as": table["effect_type"],
        "p": table["p"].map(_p),
        "adjusted p": table["p_adjusted"].map(_p),
        "test": table["test"].where(table["p"].notna(), table["note"]),
    }
    return _cells(pd.DataFrame(shown))


def _title(column: str) -> str:
    """A column's name as words, with its unit in brackets."""
    for suffix, unit in _UNITS.items():
        if column.endswith(suffix):
            return f"{_title(column.removesuffix(suffix))} ({unit})"
    return column.replace("_", " ")


def _p(value: float) -> str:
    return "" if pd.isna(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def _text(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        value = round(value, 12) + 0.0  # what is left by rounding errors is zero
        return (f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")
    return str(value)


def _cells(table: pd.DataFrame) -> list[Sequence[str]]:
    """A table as rows of text, with the header first."""
    header = [_title(str(name)) for name in table.columns]
    return [header, *([_text(value) for value in row] for row in table.itertuples(index=False))]
