"""Putting a study's findings on one page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2

from ethotrace.assays.base import Compared, Findings
from ethotrace.jobs.runner import BATCH, Runner
from ethotrace.report import methods, tables, text
from ethotrace.report.comparisons import Comparisons, Means
from ethotrace.report.primary import primary_results, statements
from ethotrace.report.primary_figure import primary_figure
from ethotrace.report.saving import save_all
from ethotrace.study.folder import StudyFolder
from ethotrace.study.loading import Loaded

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("ethotrace.report", "."), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters["measure"] = lambda name: text.capital(text.title(name))


def write_report(
    path: Path,
    study: StudyFolder,
    findings: Findings,
    compared: Compared | None,
    loaded: Loaded,
    provenance: Mapping[str, Any],
) -> None:
    """Write the page, and each of its figures into `figures` beside it."""
    data, design = loaded.experiment, loaded.experiment.design
    comparisons, results, summaries = None, [], []
    if compared is not None and "comparisons" in findings.tables:
        comparisons = Comparisons(
            findings.tables["comparisons"], Means.of(findings.tables["summary"]), design
        )
        results = primary_results(compared, comparisons.table, design)
        summaries = tables.summary_tables(findings.tables["summary"])
    plots = [primary_figure(results, design), *findings.plots] if results else findings.plots
    arenas = [recording.arena for recording in data.recordings if recording.arena]
    filmed = bool(data.videos) or {track.unit for track in data.tracks.values()} == {"px"}
    # A small study has started no workers, and to start them would take longer than to draw.
    drawing = data.runner if len(data.recordings) > BATCH else Runner(1, data.runner.progress)
    page = _TEMPLATES.get_template("page.html").render(
        title=study.settings.title or study.folder.resolve().name,
        settings=study.settings,
        problems=loaded.faults,
        exclusions=_exclusions(study),
        findings=findings,
        results=[(result, statements(result, design)) for result in results],
        design=tables.design_counts(data.recordings, design),
        comparisons=comparisons,
        summaries=summaries,
        tables={
            name: tables.plain_table(title, findings.tables[name]) for name, title in findings.shown.items()
        },
        figures=save_all(plots, path.parent / "figures", study.cache, drawing, filmed=filmed),
        sheets=[x.name for x in findings.attachments if x.name.startswith("tracking/")],
        methods=methods.paragraphs(
            findings.methods, arenas, provenance["ethotrace"], len(data.taught), len(data.videos)
        ),
        provenance=provenance,
        workbook=compared is not None,
    )
    path.write_text(page, encoding="utf-8")


def _exclusions(study: StudyFolder) -> dict[str, list[str]]:
    by_reason: dict[str, list[str]] = {}
    for recording in study.recordings:
        if recording.exclusion:
            by_reason.setdefault(recording.exclusion, []).append(recording.id)
    return by_reason
