"""Which study is open, and making one from a folder of recordings."""

import getpass
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import AfterValidator, PositiveFloat

from ethotrace.assays.registry import ASSAYS
from ethotrace.errors import InputError
from ethotrace.io.video import is_video
from ethotrace.model import Strict
from ethotrace.web.session import Current, Session

router = APIRouter(prefix="/api")
MOST_FOLDERS = 200


def _as_path(typed: str) -> str:
    """A path as a file manager copies it, perhaps between quotes."""
    if not typed.strip():
        raise ValueError("name a folder")
    return str(Path(typed.strip().strip('"')).expanduser())


Typed = Annotated[str, AfterValidator(_as_path)]


@router.get("/about")
def about(session: Current) -> dict[str, Any]:
    known: dict[str, Any] = {
        "id": session.id,
        "title": "ethotrace",
        "folder": str(session.folder),
        "named": session.named,
        "assays": list(ASSAYS),
        "user": "me",
    }
    with suppress(OSError, KeyError):
        known["user"] = getpass.getuser()
    if not (session.folder / "study.toml").exists():
        if session.was_a_study:
            raise InputError(
                f"The study is no longer in {session.folder}. Stop the app, and open it where it is now."
            )
        return known
    study, assay, results = session.study, session.study.assay, session.results
    return known | {
        "title": study.settings.title or session.folder.name,
        "assay": study.settings.assay,
        "methods": assay.methods,
        "arena_parts": assay.arena_parts,
        "needs_arena": assay.needs_arena,
        "template": assay.template
        and {name: getattr(assay.template, name) for name in ("instruction", "clicks")},
        "segments": bool(assay.detectors) and not assay.events,
        "only_behaviours": not (assay.detectors or assay.needs_arena),
        "events": assay.events
        and {name: getattr(assay.events, name) for name in ("label", "rejection", "moment", "variant")},
        "video": any(is_video(recording.files[0]) for recording in study.recordings),
        "has_results": any(x.observed for x in (results.to_review, results.timeline, results.clips)),
    }


@router.get("/folders")
def folders(typed: str) -> list[str]:
    """The folders with which a typed path could go on."""
    above, start = os.path.split(typed)
    with suppress(OSError, ValueError, RuntimeError):
        names = [
            x.name for x in Path(above).expanduser().iterdir() if x.name.startswith(start) and x.is_dir()
        ]
        return [str(Path(above) / name) for name in sorted(names) if name[0] != "."][:MOST_FOLDERS]
    return []


class Place(Strict):
    folder: Typed
    new: bool


@router.post("/folder")
def choose_folder(request: Request, session: Current, place: Place) -> dict[str, str]:
    """While no study is open: open one, or say where a new one is to be."""
    session.require_idle()
    chosen = Session.of(Path(place.folder))
    if (session.folder / "study.toml").exists():
        raise InputError("A study is open already. Reload the page.")
    if place.new and chosen.was_a_study:
        raise InputError(f"{chosen.folder} is a study already. Open it, or name another folder.")
    if not place.new and not chosen.was_a_study:
        raise InputError(f"{chosen.folder} is not a study.")
    require_folder(chosen.folder)
    request.app.state.session = chosen
    return {"id": chosen.id}


def require_folder(folder: Path) -> None:
    if not folder.is_dir() and (folder.exists() or not folder.parent.is_dir()):
        raise InputError(f"{folder} is not a folder. Name a study, or a new folder for one.")


class Files(Strict):
    sources: Typed
    assay: str
    pattern: str | None = None
    fps: PositiveFloat | None = None
    width_cm: PositiveFloat | None = None


@router.post("/files")
def add_files(session: Current, files: Files) -> None:
    session.start("init", **files.model_dump())
