"""A study folder, opened."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ethotrace.assays.base import Assay
from ethotrace.assays.ethogram.detector import BehaviourDetector
from ethotrace.assays.registry import assay_named
from ethotrace.assays.settings import Settings
from ethotrace.errors import InputError
from ethotrace.io.atomic import remove_drafts
from ethotrace.jobs import Cache
from ethotrace.model import Bundle, Design, Recording
from ethotrace.model.recording import design_table
from ethotrace.scoring.detector import Detector
from ethotrace.shape.model import ShapeModel
from ethotrace.study.clocks import Clocks
from ethotrace.study.editing import backup_path
from ethotrace.study.journal import Journal
from ethotrace.study.journal_file import JOURNAL
from ethotrace.study.models import BEHAVIOURS, SHAPE, Record, read_model, write_model
from ethotrace.study.recordings import read_design
from ethotrace.study.settings import read_settings, report


@dataclass(frozen=True)
class StudyFolder:
    folder: Path
    settings: Settings
    recordings: tuple[Recording, ...]
    as_read: Mapping[str, str]  # the hashes of its two files, which may have been edited since

    @classmethod
    def open(cls, folder: Path, faults: list[str] | None = None) -> "StudyFolder":
        """Faults in its two files are raised together or, given a list of `faults`, added to that."""
        if not (folder / "study.toml").is_file():
            raise InputError(
                f"{folder} is not a study: it has no study.toml. Check the name, or use `ethotrace init`."
            )
        own = [path for path in (folder / "study.toml", folder / "recordings.csv") if path.is_file()]
        as_read = {path.name: Cache(folder / "cache").file_hash(path) for path in own}
        found: list[str] = []
        settings = read_settings(folder / "study.toml", found)
        declared = assay_named(settings.assay).columns
        try:
            recordings = read_design(
                folder / "recordings.csv", settings.arenas, found, declared, settings.compare.columns
            )
        except InputError as error:
            raise InputError("\n".join([*found, str(error)])) from None
        report(found, faults)
        return cls(folder, settings, recordings, as_read)

    @property
    def assay(self) -> Assay[Any]:
        return assay_named(self.settings.assay)

    @property
    def journal(self) -> Journal:
        clocks = Clocks({r.id: r for r in self.recordings}, self.cache.folder, self.settings.tracks)
        return Journal(self.folder / JOURNAL, clocks)

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.folder.absolute() / "cache")

    @property
    def results(self) -> Path:
        return self.folder / "results"

    @property
    def included(self) -> list[Recording]:
        return [recording for recording in self.recordings if not recording.exclusion]

    @property
    def files(self) -> list[Path]:
        """The videos, exports and backgrounds that are to be analysed, and the videos on which arenas were drawn."""
        drawn_on = {r.arena.drawn_on for r in self.included if r.arena}
        needed = [r for r in self.recordings if not r.exclusion or r.id in drawn_on]
        return [path for r in needed for path in (*r.files, r.background) if path]

    def recording(self, name: str) -> Recording:
        for recording in self.recordings:
            if recording.id == name:
                return recording
        raise InputError(f"{self.folder / 'recordings.csv'} has no recording {name}. Check the name.")

    def with_phases(self, recordings: Sequence[Recording]) -> list[Recording]:
        """With the phases that the assay can derive, where recordings.csv states none."""
        found = self.assay.phases(recordings) if self.assay.phases else {}
        return [r.with_factor("phase", found[r.id]) if r.id in found else r for r in recordings]

    def design_of(self, recordings: Sequence[Recording], *, declared_order: bool = True) -> Design:
        """What `[compare]` declares, over some of the recordings."""
        asked = self.settings.compare.model_copy(
            update={} if declared_order else {"reference": (), "order": ()}
        )
        try:
            return asked.design_of(design_table(recordings))
        except InputError as error:
            raise InputError(
                f"{self.folder / 'study.toml'}, `reference` or `order` under [compare]: {error}"
            ) from None

    def require_method(self, method: str) -> None:
        if method not in self.assay.methods:
            raise InputError(
                f"{self.folder}: the {self.settings.assay} assay has no method `{method}`. "
                f"Choose {' or '.join(self.assay.methods)}."
            )

    def model_path(self, name: str) -> Path:
        return self.folder / "models" / f"{name}.npz"

    @property
    def other_models(self) -> dict[str, type[Detector]]:
        """The kinds of model, by name, that a run uses whatever its method."""
        return {**self.assay.other_models, BEHAVIOURS: BehaviourDetector}

    def detector(self, name: str) -> Detector | None:
        """The trained model of a method, or one of the other models, if the study has it."""
        path, kind = self.model_path(name), {**self.assay.detectors, **self.other_models}[name]
        return read_model(path, self.settings.assay, {name: kind.from_bundle}) if path.exists() else None

    def shape(self) -> ShapeModel | None:
        """The trained model of the body's outline, if the study has one."""
        path = self.model_path(SHAPE)
        return (
            read_model(path, self.settings.assay, {SHAPE: ShapeModel.from_bundle}) if path.exists() else None
        )

    def save_model(self, name: str, model: Bundle, labels: Record | None = None) -> Path:
        """The model that it replaces is kept beside it."""
        if (path := self.model_path(name)).exists():
            shutil.copy2(path, backup_path(path))
        write_model(path, self.settings.assay, name, model, labels)
        return path

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep a second run out while this one writes. The lock ends with the process, however that ends."""
        lock = FileLock(self.folder / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"{self.folder} is in use by another run. Wait for it, or stop it.") from None
        try:
            for name in ("cache", "models", "results"):
                remove_drafts(self.folder / name)
            yield
        finally:
            lock.release()
