"""Any tracker's export as a track, with no study."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import ValidationError

from ethotrace.api.outcome import Outcome, PathLike, output_path, written
from ethotrace.errors import InputError
from ethotrace.io.deeplabcut_layout import require_layout, write_poses
from ethotrace.io.tracks import Export, ReadOptions, read_export
from ethotrace.model import Arena, Track
from ethotrace.model.names import plural, simplify
from ethotrace.paths.absent_rows import with_absent_rows
from ethotrace.paths.quality_checks import Cleaned, clean
from ethotrace.paths.registration import placed


def read_track(
    file: PathLike,
    *,
    fps: float | None = None,
    point: str | None = None,
    individual: str | None = None,
    trial: int | None = None,
    likelihood: float | None = None,
    columns: Sequence[str] | None = None,
) -> Track:
    """Read any tracker's export. The file's content decides its format.

    The track is as the file has it, jitter and stray points included. The functions that measure it clean it first.

    Parameters
    ----------
    file : str or Path
    fps : float, optional
        Frames a second, for a file that counts frames, or whose times have no unit.
    point : str, optional
        The body part to follow. By default it is the centre. The others are kept as named points.
    individual : str, optional
        Which animal, if the file has several.
    trial : int, optional
        Which trial or arena, from 1, if the file has several.
    likelihood : float, optional
        A point under this is lost. By default it is 0.6 for DeepLabCut and 0 for SLEAP.
    columns : (str, str, str), optional
        The names, or numbers from 1, of the columns of time, x and y, for a table that is not recognised.

    Returns
    -------
    Track
        In seconds and the file's own units, with a sample for each row, lost ones too.

    Examples
    --------
    >>> et.read_track("two-mice.csv", fps=25, individual="mouse2")
    Track(2 samples from 0 to 0.04 s, 0 lost, in px; points: nose)
    """
    return _export(
        file, fps=fps, point=point, individual=individual, trial=trial, likelihood=likelihood, columns=columns
    ).track


def convert(
    file: PathLike,
    output: PathLike | None = None,
    *,
    fps: float | None = None,
    point: str | None = None,
    individual: str | None = None,
    trial: int | None = None,
    likelihood: float | None = None,
    columns: Sequence[str] | None = None,
    layout: str = "plain",
) -> Outcome:
    """Turn any tracker's export into a table of `time_s`, `x` and `y`, in the file's own units.

    Parameters
    ----------
    file : str or Path
    output : str or Path, optional
        The CSV file to write. Without one, nothing is written.
    fps, point, individual, trial, likelihood, columns
        As for `read_track`.
    layout : {"plain", "deeplabcut"}
        Of the file. DeepLabCut's layout counts frames, and so loses uneven times.

    Returns
    -------
    Outcome
        With the table `track`, which has a row for each sample, lost ones too.

    Examples
    --------
    >>> list(et.convert("rat.csv", "plain.csv").tables["track"])
    ['time_s', 'x', 'y']
    """
    require_layout(layout)
    path = output_path(output, ".csv", [Path(file)])
    export = _export(
        file, fps=fps, point=point, individual=individual, trial=trial, likelihood=likelihood, columns=columns
    )
    track, notes = export.track, list(export.notes)
    table = track.to_frame()[["time_s", "x", "y"]]
    if path and layout == "deeplabcut":
        track = with_absent_rows(track)  # the layout numbers its rows, so a missing one would shift the clock
        write_poses(path, [simplify(point or "") or "centre"], [(track.xy[:, None], np.ones(len(track)))])
        where, notes = f"The track is {path}", notes + _lost_clock(track)
    else:
        where = written(path, table, "track")
    unit = f", in {track.unit}" if track.unit else ""
    lost = np.sum(~track.seen)
    headline = f"Read {plural(len(track), 'sample')} ({export.format}{unit}), of which {lost:,} are lost."
    return Outcome(headline, notes, tables={"track": table}, where=where)


def cleaned(track: Track, arena: Arena) -> tuple[Cleaned, Arena]:
    """A track in memory, checked and cleaned as a study's would be; and the arena in which it then lies."""
    place = placed(arena, track, "`track`")
    if place.arena.width_cm is None:
        raise InputError("The arena has no real size. Give it `width_cm`, its extent along x.")
    return clean(place.moved(track), place.arena, "`track`"), place.arena


def as_series(measures: Mapping[str, float | None], notes: Sequence[str]) -> pd.Series:
    series = pd.Series(measures, dtype=float)
    series.attrs["notes"] = list(notes)
    return series


def _export(file: PathLike, **options: object) -> Export:
    try:
        return read_export(Path(file), ReadOptions.model_validate(options))
    except ValidationError as error:
        raise InputError("\n".join(f"--{x['loc'][0]}: {x['msg']}." for x in error.errors())) from None


def _lost_clock(track: Track) -> list[str]:
    steps = np.diff(track.time_s)
    if not len(steps):
        return []
    note = f"This layout has frames and no times. The samples come at {1 / steps.mean():.6g} a second"
    return [f"{note} on average, but unevenly." if np.ptp(steps) > steps.mean() / 2 else f"{note}."]
