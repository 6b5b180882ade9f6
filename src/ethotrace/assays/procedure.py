"""What the procedures share whose measures come from visits to zones. Each adds one module, with a `Procedure`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from ethotrace.assays import activity, figures
from ethotrace.assays.base import Assay, Compared, Findings, Template, totals_in
from ethotrace.assays.chance import against_chance
from ethotrace.assays.experiment import Experiment
from ethotrace.assays.roaming import check_arena, walked_paths
from ethotrace.assays.settings import ActivitySettings
from ethotrace.assays.zones import drawn_zones
from ethotrace.model import Arena, ArenaPath, Measure, Recording
from ethotrace.paths.visits import Presence


@dataclass(frozen=True)
class Trial:
    """One recording, as a procedure measures it."""

    recording: Recording
    path: ArenaPath
    zones: Mapping[str, Presence]  # by their simplified names


@dataclass(frozen=True, kw_only=True)
class Procedure:
    title: str
    template: Template
    fault: Callable[[Arena, Recording], str | None]  # what its arena or its row lacks, if anything
    measure: Callable[[Trial], Mapping[str, float | str]]
    compared: Mapping[Measure, str]  # with the title of each one's axis. The first is the primary one
    methods: str
    notes: Callable[[pd.DataFrame], list[str]] = lambda _: []  # on the table of measures
    chance: float | None = None  # against which the primary measure is tested
    columns: tuple[str, ...] = ()  # of recordings.csv, that it reads

    def as_assay(self) -> Assay[ActivitySettings]:
        return Assay(
            settings=ActivitySettings,
            hints="",
            design_columns=("day", "trial", *self.columns),
            template=self.template,
            check=self._check,
            paths=walked_paths,
            analyse=self._analyse,
            compared=lambda table, _: Compared(table, [*self.compared, *activity.MEASURES], totals_in(table)),
        )

    def _check(self, recording: Recording) -> str | None:
        if fault := check_arena(recording):
            return fault
        return self.fault(recording.arena, recording) if recording.arena else None

    def _analyse(self, experiment: Experiment[ActivitySettings], _: None) -> Findings:
        paths, design = experiment.paths, experiment.design
        visits = {name: drawn_zones(path) for name, path in paths.items()}
        common = activity.findings_of(experiment, visits, {}, {})
        own = pd.DataFrame(
            {"recording": r.id, **self.measure(Trial(r, paths[r.id], visits[r.id]))}
            for r in experiment.recordings
        )
        tables = {**common.tables, "measures": own.merge(common.tables["measures"], on="recording")}
        trials, shown, chance = experiment.layout.merge(own, on="recording"), {}, {}
        axes = {
            measure.name: title for measure, title in self.compared.items() if own[measure.name].notna().any()
        }
        if self.chance is not None and (primary := next(iter(self.compared)).name) in axes:
            tables["chance"] = against_chance(trials.dropna(subset=primary), design, primary, self.chance)
            shown["chance"], chance[primary] = "Each group against chance", self.chance
        by_trial = experiment.settings.figures.by_trial
        plot = figures.by_group(
            "procedure", self.title, trials, design, axes, by_trial=by_trial, chance=chance
        )
        return replace(
            common,
            tables=tables,
            plots=[plot, *common.plots],
            notes=[*self.notes(own), *common.notes],
            methods=f"{self.methods} {common.methods}",
            shown=shown,
        )


def ratio(part: float, whole: float) -> float:
    return part / whole if whole > 0 else float("nan")
