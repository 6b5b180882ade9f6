"""The record of what went into a result, and whether that still holds."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ethotrace.io.video import is_video
from ethotrace.jobs import Cache, Runner
from ethotrace.model.names import listed
from ethotrace.study.folder import StudyFolder
from ethotrace.study.models import SHAPE
from ethotrace.study.results import PUBLICATIONS, REPORT, Publication
from ethotrace.study.trackers import pointing_files
from ethotrace.vision.hashing import readable_hashes


def provenance(study: StudyFolder, method: str, kind: Publication, runner: Runner) -> dict[str, Any]:
    """Take it before the inputs are read: one that changes meanwhile then leaves the result out of date."""
    return {
        "ethotrace": version("ethotrace"),
        "made": datetime.now(UTC).isoformat(timespec="seconds"),
        "method": method,
        "settings": study.settings.model_dump(mode="json"),
        "sha256": {**_hashes(study, method, kind, runner), **study.as_read},
    }


def outdated(study: StudyFolder, runner: Runner) -> list[str]:
    """A sentence for each result that the study's files would no longer give."""
    return [
        f"results/{kind.page} and its tables are out of date: {why}. {kind.command.capitalize()} the study again."
        for kind in PUBLICATIONS
        if (why := _why_outdated(study, kind, runner))
    ]


def _why_outdated(study: StudyFolder, kind: Publication, runner: Runner) -> str | None:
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


def _hashes(study: StudyFolder, method: str, kind: Publication, runner: Runner) -> dict[str, str]:
    models = (method, SHAPE, *study.other_models) if kind is REPORT else (SHAPE,)  # validation fits its own
    own = [
        study.folder / "study.toml",
        study.folder / "recordings.csv",
        study.journal.path,
        *pointing_files(study),
    ]
    paths = list(dict.fromkeys([*own, *map(study.model_path, models), *study.files]))
    slow = [[path] for path in paths if _slow_to_hash(path, study.cache)]
    runner.map("Reading video", partial(readable_hashes, study.cache), slow)
    return {_short(path, study.folder): found for path, found in readable_hashes(study.cache, paths).items()}


def _slow_to_hash(path: Path, cache: Cache) -> bool:
    try:
        return is_video(path) and path.stat().st_size > 1e8 and not cache.knows_hash(path)
    except OSError:
        return False


def _short(path: Path, folder: Path) -> str:
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
