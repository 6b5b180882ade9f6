"""Writing points in DeepLabCut's CSV layout, which movement and SimBA read."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ethotrace.errors import InputError
from ethotrace.io.atomic import replacing
from ethotrace.model import Array


def require_layout(layout: str) -> None:
    if layout not in ("plain", "deeplabcut"):
        raise InputError(f"There is no layout {layout!r} for tracks. Choose plain or deeplabcut.")


def write_poses(path: Path, names: Sequence[str], pieces: Iterable[tuple[Array, Array]]) -> None:
    """Each piece has points (frames, names, 2) and a likelihood for each frame, which is 0 for a lost point."""
    header = [
        ["scorer", *["ethotrace"] * 3 * len(names)],
        ["bodyparts", *(name for name in names for _ in range(3))],
        ["coords", *["x", "y", "likelihood"] * len(names)],
    ]
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(",".join(row) + "\n" for row in header)
        done = 0
        for points, likelihood in pieces:
            sure = np.where(np.isfinite(points).all(axis=2), likelihood[:, None], 0)
            values = np.dstack([points, sure]).reshape(len(points), 3 * len(names))
            rows = pd.DataFrame(values, index=done + np.arange(len(points)))
            rows.to_csv(file, header=False, lineterminator="\n")
            done += len(points)
