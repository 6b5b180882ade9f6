"""The record of what went into a result, and whether that still holds."""

from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ethotrace.io.access import why_unreadable
from ethotrace.io.video import is_video
from ethotrace.jobs import Runner
from ethotrace.model.names import listed
from ethotrace.study.folder import Study
from ethotrace.study.results import PUBLICATIONS, REPORT, Publication


def provenance(study: Study, method: str, kind: Publication, runner: Runner) -> dict[str, Any]:
    """Take it before the inputs are read: one that changes meanwhile then leaves the result out of date."""
    return {
        "ethotrace": version("ethotrace"),
        "made": datetime.now(UTC).isoformat(timespec="seconds"),
        "method": method,
        "settings": study.settings.model_dump(mode="json"),
        "sha256": {**_hashes(study, method, kind, runner), **study.as_read},
    }


def outdated(study: Study, runner: Runner) -> list[str]:
    """A sentence for each result that the study's files would no longer give."""
    return [
        f"results/{kind.page} and its tables are out of date: {why}. {kind.command.capitalize()} the study again."
        for kind in PUBLICATIONS
        if (why := _why_outdated(study, kind, runner))
    ]


def _why_outdated(study: Study, kind: Publication, runner: Runner) -> str | None:
    record = kind.read_record(study.results)
    if (study.results / kind.warning).exists():
        return "the last attempt has not finished"
    if "made" not in record:
        return f"{kind.record} is missing or damaged" if (study.results / kind.page).exists() else None
    if record["ethotrace"] != version("ethotrace"):
        return f"they are from ethotrace {record['ethotrace']}"
    then: Mapping[str, str] = record["sha256"]
    now = _hashes(study, record["method"], kind, runner)
    changed = [name for name in {**now, **then} if now.get(name) != then.get(name)]
    gone = " or went missing" if set(then) - set(now) else ""
    return f"{listed(changed, 3)} changed{gone}" if changed else None


def _hashes(study: Study, method: str, kind: Publication, runner: Runner) -> dict[str, str]:
    models = (method, "shape", "motifs") if kind is REPORT else ("shape",)  # validation fits its own
    own = [study.folder / "study.toml", study.folder / "recordings.csv", study.journal.path]
    paths = [
        path
        for path in dict.fromkeys([*own, *map(study.model_path, models), *study.files])
        if not why_unreadable(path)
    ]
    large = [path for path in paths if is_video(path) and path.stat().st_size > 1e8]
    runner.map("Reading video", study.cache.file_hash, [x for x in large if not study.cache.knows_hash(x)])
    return {_short(path, study.folder): study.cache.file_hash(path) for path in paths}


def _short(path: Path, folder: Path) -> str:
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
