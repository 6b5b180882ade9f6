"""Any tracker's export to a plain track, with no study."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ethotrace.api.outcome import Outcome, PathLike, output_path, plural
from ethotrace.errors import InputError
from ethotrace.io.deeplabcut_layout import write_poses
from ethotrace.io.tables import write_table
from ethotrace.io.tracks import ReadOptions, read_export
from ethotrace.model import Track
from ethotrace.model.names import simplify


def convert(
    file: PathLike,
    output: PathLike,
    *,
    fps: float | None = None,
    point: str | None = None,
    individual: str | None = None,
    trial: int | None = None,
    likelihood: float | None = None,
    columns: Sequence[str] | None = None,
    layout: str = "plain",
) -> Outcome:
    """Write `time_s, x, y` in the file's own units, with a row for each sample, lost ones too."""
    if layout not in ("plain", "deeplabcut"):
        raise InputError(f"There is no layout {layout!r} for tracks. Choose plain or deeplabcut.")
    options = {"fps": fps, "point": point, "individual": individual, "trial": trial, "likelihood": likelihood}
    try:
        reading = ReadOptions.model_validate({**options, "columns": columns})
    except ValidationError as error:
        raise InputError("\n".join(f"--{x['loc'][0]}: {x['msg']}." for x in error.errors())) from None
    path = output_path(output, ".csv", [Path(file)])
    export = read_export(Path(file), reading)
    track, notes = export.track, list(export.notes)
    table = pd.DataFrame({"time_s": track.time_s, "x": track.xy[:, 0], "y": track.xy[:, 1]})
    if layout == "deeplabcut":
        write_poses(path, [simplify(point or "") or "centre"], [(track.xy[:, None], np.ones(len(track)))])
        notes += _lost_clock(track)
    else:
        write_table(path, table)
    unit = f", in {export.unit}" if export.unit else ""
    summary = (
        f"Read {plural(len(track), 'sample')} ({export.format}{unit}), of which "
        f"{len(track) - len(track.observed()):,} are lost. The track is {path}"
    )
    return Outcome(summary, notes, tables={"track": table})


def _lost_clock(track: Track) -> list[str]:
    steps = np.diff(track.time_s)
    if not len(steps):
        return []
    note = f"This layout has frames and no times. The samples come at {1 / steps.mean():.6g} a second"
    return [f"{note} on average, but unevenly." if np.ptp(steps) > steps.mean() / 2 else f"{note}."]
