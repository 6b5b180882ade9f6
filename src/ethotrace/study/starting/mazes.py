"""Proposing a maze from the corners that pose files track."""

import numpy as np

from ethotrace.assays.base import Template
from ethotrace.errors import InputError
from ethotrace.model import Arena
from ethotrace.model.projection import Projection
from ethotrace.study.starting.draft import Draft


def propose(draft: Draft, template: Template, width_cm: float | None) -> None:
    """The first file that has as many fixed points as the maze has corners gives the drawing, which is tied to them."""
    points = next((entry.sites for entry in draft.entries if len(entry.sites) == template.clicks), None)
    if points is None or template.ordered is None:
        draft.notes.append("Draw the maze from its template, with `ethotrace open`.")
        return
    paths = []
    for entry in draft.entries:
        if entry.trial and len(shared := [name for name in points if name in entry.sites]) > 1:
            own, drawn = (
                np.array([(x[name].real, x[name].imag) for name in shared]) for x in (entry.sites, points)
            )
            paths.append(Projection.rigid(own, drawn)(entry.trial.observed().xy))
    try:
        names, assumed = template.ordered(points, paths)
        corners = np.array([(points[name].real, points[name].imag) for name in names]).round(1)
        anchors = [{"point": name, "at": xy} for name, xy in zip(names, corners.tolist(), strict=True)]
        fields = template.drawn(corners) | {"anchors": anchors, "width_cm": width_cm}
    except InputError:
        draft.notes.append(
            "The files' fixed points are not the maze's corners. Draw it with `ethotrace open`."
        )
        return
    draft.arenas["maze"] = Arena.model_validate(fields)
    draft.notes.append(
        f"The maze was drawn from the files' fixed points. {assumed} Check its zones in study.toml."
    )
    if not width_cm:
        draft.notes.append(
            "If you know the distance between two of those points, give that in place of `width_cm`, as in "
            'ruler = { between = ["one point", "another"], cm = 65 }.'
        )
