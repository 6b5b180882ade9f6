"""The study that the app has open. All of it is on disk; this only remembers what is slow to read."""

import hashlib
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from ethotrace.errors import InputError
from ethotrace.io.atomic import edition_of
from ethotrace.model import Recording, Span
from ethotrace.study.counting import Labels
from ethotrace.study.folder import StudyFolder
from ethotrace.study.saved import Results
from ethotrace.web.job import Job

T = TypeVar("T")


def key_of(name: str) -> str:
    """What the page calls a recording or an animal, since a name can give away the group."""
    return hashlib.sha256(name.encode()).hexdigest()[:10]


def shown_as(recording: Recording, *, blind: bool) -> dict[str, str]:
    animal = recording.animal or recording.id
    when = ", ".join(f"{name} {cell}" for name in ("day", "trial") if (cell := recording.factor(name)))
    name = f"Animal {key_of(animal)[:4].upper()}" if blind else animal
    detail = "" if blind else " · ".join(filter(None, [recording.group, recording.id]))
    return {
        "key": key_of(recording.id),
        "animal": name,
        "title": ", ".join(filter(None, [name, when])),
        "detail": detail,
    }


def span_json(span: Span) -> dict[str, Any]:
    fields = {name: getattr(span, name) for name in ("start_s", "end_s", "label", "rater", "events_s")}
    return fields | {"recording": key_of(span.recording)}


@dataclass
class Session:
    folder: Path
    was_a_study: bool  # when the app started
    job: Job | None = None
    _remembered: dict[str, tuple[object, Any]] = field(default_factory=dict)
    _locks: dict[str, threading.Lock] = field(default_factory=dict)

    def remember(self, name: str, files: Iterable[str | Path], make: Callable[[], T]) -> T:
        """What `make` gives, until a run ends, or the study's two files or any of these change."""
        with self._locks.setdefault(name, threading.Lock()):
            paths = [
                self.folder / file
                for file in ("study.toml", "recordings.csv", "results/provenance.json", *files)
            ]
            stamp = [edition_of(path) if path.exists() else None for path in paths]
            if name not in self._remembered or self._remembered[name][0] != stamp:
                self._remembered[name] = stamp, make()
            return self._remembered[name][1]

    def start(self, task: str, **options: object) -> None:
        if self.job and self.job.status["running"]:
            raise InputError("Something is running already. Wait for it, or cancel it.")
        self.job = Job(self.folder, task, options)

    @property
    def study(self) -> StudyFolder:
        """Faults in its files are passed over here, so that the app can show them and help to mend them."""
        return self.remember("study", (), lambda: StudyFolder.open(self.folder, faults=[]))

    @property
    def labels(self) -> list[Span]:
        return self.remember("labels", ["labels/journal.jsonl"], lambda: Labels.of(self.study).given)

    def recording(self, key: str) -> Recording:
        by_key = self.remember("keys", (), lambda: {key_of(r.id): r for r in self.study.recordings})
        if key not in by_key:
            raise InputError("That recording is no longer in recordings.csv. Reload the page.")
        return by_key[key]

    @property
    def results(self) -> Results:
        return self.remember("results", (), lambda: Results(self.folder / "results"))


def _current(request: Request) -> Session:
    return request.app.state.session


Current = Annotated[Session, Depends(_current)]
