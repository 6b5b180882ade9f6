"""The methods, as paragraphs that can be pasted into a paper."""

from collections.abc import Iterable, Iterator

import numpy as np

from ethotrace.model.arena import Arena, Region

Size = tuple[
    str, str, tuple[float, ...]
]  # what was measured, words with a place for each number, and the numbers


def paragraphs(
    methods: str, arenas: Iterable[Arena], version: str, taught: int = 0, videos: int = 0
) -> list[str]:
    """The software, the apparatus and in how many of the videos the tracker was `taught`; then each paragraph of the
    findings' `methods`."""
    software = f"Recordings were analysed with ethotrace {version}."
    opening = " ".join([software, *_apparatus(arenas), *_pointing(taught, videos)])
    return [opening, *filter(None, map(str.strip, methods.split("\n\n")))]


def _pointing(taught: int, videos: int) -> Iterator[str]:
    if taught:
        which = "every video" if taught == videos else f"{taught:,} of the {videos:,} videos"
        yield (
            f"In {which}, the animal was found by a taught tracker: a small neural network, trained on outlines that "
            "SAM 2.1 (Ravi et al. 2024) drew in some frames from the same rig, starting from our clicks on the animal."
        )


def _apparatus(arenas: Iterable[Arena]) -> list[str]:
    """A sentence for each part. Where arenas differ in a size, its range is given."""
    found: dict[tuple[str, str], list[tuple[float, ...]]] = {}
    for arena in dict.fromkeys(arenas):
        for subject, words, numbers in _sizes(arena) if arena.width_cm else ():
            found.setdefault((subject, words), []).append(numbers)
    return [
        f"{subject} was {words.format(*map(_range, zip(*numbers, strict=True)))}."
        for (subject, words), numbers in found.items()
    ]


def _sizes(arena: Arena) -> Iterator[Size]:
    yield "The arena", *_extent(arena, arena.cm_per_unit)
    if arena.goal:
        yield "The platform", "{} cm in diameter", (2 * arena.goal.radius * arena.cm_per_unit,)
    if arena.sector:
        yield "The sector to be avoided", "{}° wide", (arena.sector.width_deg,)
    for zone in arena.zones:
        words, numbers = _extent(zone, arena.cm_per_unit)
        words += f", with a margin of {zone.within_cm:g} cm" if zone.within_cm else ""
        words += {"centre": "", "nose": ", entered by the nose", "body": ", entered by the whole body"}[
            zone.by
        ]
        several = sum(x.name == zone.name for x in arena.zones) > 1
        yield f"{'Each part of the' if several else 'The'} zone “{zone.name}”", words, numbers


def _extent(region: Region, cm_per_unit: float) -> tuple[str, tuple[float, ...]]:
    width, height = np.ptp(region.boundary(), axis=0) * cm_per_unit
    if region.shape == "circle":
        return "a circle {} cm in diameter", (width,)
    shape = "a rectangle of" if region.shape == "rectangle" else "a polygon that spanned"
    return shape + " {} × {} cm", (width, height)


def _range(values: tuple[float, ...]) -> str:
    return "–".join(dict.fromkeys(f"{round(x, 1):g}" for x in (min(values), max(values))))
