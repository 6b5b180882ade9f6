"""The numbers in the names of a video's parts."""

import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

_LONGEST_STEP = 10  # numbers that leap further are dates or times of day, unless they are called parts
_CALLED_A_PART = re.compile(r"(?<![a-z])(part|pt|chunk|segment)[ _.-]*$", re.IGNORECASE)


def missing_parts(files: Sequence[Path], gaps_s: Sequence[float], remedy: str) -> str | None:
    """Why later times would be too early, if the parts skip a number and no gaps are stated."""
    holes = _holes(files)
    if gaps_s or not holes:
        return None
    return (
        f"{' '.join(holes.values())} Later times would be too early. Add what is missing, or state the "
        f"unrecorded seconds at each of the {len(files) - 1} joins with {remedy}; 0 means that nothing is lost."
    )


def part_doubts(files: Sequence[Path], gaps_s: Sequence[float]) -> list[str]:
    """What is missing from the parts, where the clock may be meant as it is."""
    doubts = [
        f"{hole} The gap stated there is 0, so later times allow nothing for it."
        for join, hole in _holes(files).items()
        if join < len(gaps_s) and gaps_s[join] == 0
    ]
    numbers, called_parts = _numbers(files)
    if called_parts and min(numbers) > 1:
        doubts.append(f"There is no part 1, so times count from the start of {files[0].name}.")
    return doubts


def _holes(files: Sequence[Path]) -> dict[int, str]:
    """A sentence for each join, counted from 0, at which numbers are skipped."""
    numbers, called_parts = _numbers(files)
    steps = [after - before for before, after in pairwise(numbers)]
    if not steps or min(steps) < 1:
        return {}
    if not called_parts and (max(steps) > _LONGEST_STEP or (min(steps) > 1 and numbers[0] > 1)):
        return {}
    return {
        join: f"Part {before + 1}{f' to {after - 1}' * (after - before > 2)} is missing between "
        f"{files[join].name} and {files[join + 1].name}."
        for join, (before, after) in enumerate(pairwise(numbers))
        if after - before > 1
    }


def _numbers(files: Sequence[Path]) -> tuple[list[int], bool]:
    """The number of each part, if the names count them; and whether they do so with a word such as `part`."""
    names = [re.split(r"(\d+)", file.stem) for file in files]
    if len({tuple(pieces[::2]) for pieces in names}) != 1:
        return [], False
    varying = [n for n in range(1, len(names[0]), 2) if len({pieces[n] for pieces in names}) > 1]
    called = [n for n in varying if _CALLED_A_PART.search(names[0][n - 1])]
    if len(called or varying) != 1:
        return [], False
    return [int(pieces[(called or varying)[0]]) for pieces in names], bool(called)
