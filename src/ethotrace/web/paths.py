"""Browsing paths, and the queue of segments to label."""

import re
from typing import Any

import numpy as np
import pandas as pd
from fastapi import APIRouter

from ethotrace.assays.layout import colours_of
from ethotrace.assays.watermaze.vocabulary import DIRECT_FINDING
from ethotrace.errors import InputError
from ethotrace.model import Bundle
from ethotrace.model.names import simplify
from ethotrace.study.experiment import path_of
from ethotrace.study.models import read_model
from ethotrace.web.pictures import as_list
from ethotrace.web.session import Current, Session, key_of, label_json, shown_as

router = APIRouter(prefix="/api")
QUEUE = 500
MOST_POINTS = 8000


@router.get("/trials")
def trials(session: Current, blind: bool = True) -> dict[str, Any]:
    measures = session.result("measures")
    if measures is None or (segments := session.result("segments")) is None:
        return {"trials": []}
    given = {answer for label in session.labels for answer in label.answers} | set(segments["label"])
    usual, motifs = session.study.assay.vocabulary, _motifs(session)
    names = list(dict.fromkeys([*usual, *([] if usual else motifs), *sorted(given - {""})]))
    measured = set(measures.loc[measures["path_length_cm"] != "", "recording"])
    shown = [shown_as(r, blind=blind) for r in session.study.recordings if r.id in measured]
    return {
        "trials": sorted(shown, key=lambda trial: trial["animal"]),
        "colours": colours_of(names),
        "classes": [
            name for name in names if name != DIRECT_FINDING and not re.fullmatch(r"motif_\d+", name)
        ],
        "motifs": [] if usual else motifs,
    }


def _motifs(session: Session) -> list[str]:
    found = session.folder / "results" / "motifs.npz"
    return (
        read_model(found, session.study.settings.assay, ["motifs"])[1].facts["names"]
        if found.exists()
        else []
    )


@router.post("/motifs")
def name_motifs(session: Current, names: list[str]) -> None:
    """Naming the motifs also fixes them, so that a name stays with its motif when recordings are added."""
    study, names = session.study, list(map(simplify, names))
    _, model = read_model(study.results / "motifs.npz", study.settings.assay, ["motifs"])
    if not all(names) or not len(set(names)) == len(names) == len(model.facts["names"]):
        raise InputError("Give each motif a name of its own.")
    study.save_model("motifs", Bundle(model.arrays, {**model.facts, "names": names}))


@router.get("/trials/{key}")
def trial(session: Current, key: str) -> dict[str, Any]:
    recording = session.recording(key)
    whole, arena = path_of(session.study, recording)
    track = whole.observed()
    path = np.c_[track.time_s, track.xy][:: len(track) // MOST_POINTS + 1]
    timeline = session.result("strategies")
    bouts = [] if timeline is None else timeline[timeline["recording"] == recording.id].itertuples()
    return {
        "path": as_list(path, 4),
        "arena": arena and arena.model_dump(exclude_defaults=True),
        "bouts": [(float(x.start_s), float(x.end_s), x.label) for x in bouts],
    }


@router.get("/segments")
def segments(
    session: Current,
    rater: str,
    blind: bool = True,
    label: str = "",
    below: float = 1.01,
    animal: str = "",
    state: str = "new",
) -> list[dict[str, Any]]:
    """The most useful first. `state` is `new`, `mine`, or `others`: labelled, but not yet by this rater."""
    table = _ranked(session)
    shown = {r.id: shown_as(r, blind=blind) for r in session.study.recordings}
    table = table[table["recording"].isin([name for name, x in shown.items() if animal in ("", x["animal"])])]
    table = table[(table["confidence"].fillna(0) < below) & ((table["label"] == label) | (not label))]
    given: dict[tuple[str, float, float], dict[str, Any]] = {}
    for x in session.labels:
        given.setdefault((x.recording, round(x.start_s, 2), round(x.end_s, 2)), {})[x.rater] = x
    queue = []
    for name, start_s, end_s in zip(table["recording"], table["start_s"], table["end_s"], strict=True):
        raters = given.get((name, round(start_s, 2), round(end_s, 2)), {})
        if ("mine" if rater in raters else "others" if raters else "new") == state:
            mine = label_json(raters[rater]) if rater in raters else None
            queue.append({"key": key_of(name), "start_s": start_s, "end_s": end_s, "mine": mine})
            if len(queue) == QUEUE:
                break
    return queue


def _ranked(session: Session) -> pd.DataFrame:
    """The run's suggestions, and then the other segments from the least sure."""

    def rank() -> pd.DataFrame:
        table, suggested = session.result("segments"), session.result("to_label")
        table = (
            pd.DataFrame(columns=["recording", "start_s", "end_s", "label", "confidence"])
            if table is None
            else table
        )
        spans = ["recording", "start_s", "end_s"]
        table = (
            table.assign(usefulness_rank="")
            if suggested is None
            else table.merge(suggested.drop(columns="label"), "left", spans)
        )
        numbers = {
            name: pd.to_numeric(table[name]) for name in ("start_s", "end_s", "confidence", "usefulness_rank")
        }
        return table.assign(**numbers).sort_values(["usefulness_rank", "confidence"])

    return session.remember("ranked", ["results/segments.csv"], rank)
