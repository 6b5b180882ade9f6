"""Making one recording of its chunks: head and tail are settled across them, and stock is taken of what was seen."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ethotrace.jobs import Cache, digest
from ethotrace.model import Arena, Array, Bundle, Intervals
from ethotrace.model.names import listed
from ethotrace.shape.model import ShapeModel
from ethotrace.vision import heading
from ethotrace.vision.footage import Footage, Part
from ethotrace.vision.refusal import HOW_TO_POINT, OWN_ARENAS, Refusal
from ethotrace.vision.tracked import Chunk, TrackedVideo

LONGEST_STEP_S = 0.5  # a longer time between frames was not observed, unless that is the video's usual rate
DOUBTFUL = 0.5  # a quality
MOST_DOUBT = 0.25  # of the observed time, beyond which the user is told
_STOCK = "recorded", "observed", "doubtful", "damage"


def missing(cache: Cache, chunks: Sequence[Chunk]) -> list[Chunk]:
    """Those that are absent or damaged. Chunks that were joined, and not touched since, are not read again."""
    joined = cache.load(_key(cache, chunks)) is not None
    return [] if joined else [chunk for chunk in chunks if cache.load(chunk.key) is None]


def join(
    footage: Footage,
    cache: Cache,
    chunks: Sequence[Chunk],
    shape: ShapeModel | None,
    refusal: Refusal | None,
    arena: Arena | None,
) -> TrackedVideo:
    """The chunks must all be in the cache."""

    def make() -> Bundle:
        return Bundle(
            {**_stock(cache, chunks), "before": _said(cache, chunks, 1), "after": _said(cache, chunks, -1)}
        )

    stored = cache.get(_key(cache, chunks), make).arrays
    stock = {name: Intervals.of(stored[name]) for name in _STOCK}
    settled = tuple(
        replace(chunk, said_before=float(before), said_after=float(after))
        for chunk, before, after in zip(chunks, stored["before"], stored["after"], strict=True)
    )
    key = digest([(chunk.key, chunk.part.offset_s) for chunk in chunks])
    notes = _notes(footage, refusal, **stock)
    return TrackedVideo(key, footage, cache, settled, stock["observed"], notes, shape, refusal, arena)


def _key(cache: Cache, chunks: Sequence[Chunk]) -> str:
    keys = [chunk.key for chunk in chunks]
    return cache.key("joins", keys, cache.editions(keys))


def _stock(cache: Cache, chunks: Sequence[Chunk]) -> dict[str, Array]:
    """The spans that have frames, those in which the animal was seen, and seen poorly, and those that are damaged."""
    stock: dict[str, list[tuple[float, float]]] = {name: [] for name in _STOCK}
    for chunk in chunks:
        stored = chunk.load(cache, ("time_s", "centre", "quality", "damage_s"))
        time_s, step = chunk.on_clock(stored["time_s"]), chunk.part.video.frame_s * chunk.part.stretch
        until = np.append(time_s[1:], chunk.end_s + step)[: len(time_s)]
        until = np.where(until - time_s > max(LONGEST_STEP_S, 2.5 * step), time_s + step, until)
        spans = np.minimum(np.c_[time_s, until], chunk.part.end_s)
        stock["recorded"] += Intervals.of(spans).pairs()
        stock["observed"] += Intervals.of(spans[np.isfinite(stored["centre"][:, 0])]).pairs()
        stock["doubtful"] += Intervals.of(spans[stored["quality"] < DOUBTFUL]).pairs()
        stock["damage"] += Intervals.of(
            (t, t + 1.5 * step) for t in chunk.on_clock(stored["damage_s"])
        ).pairs()
    return {name: np.array(spans) for name, spans in stock.items()}


def _said(cache: Cache, chunks: Sequence[Chunk], direction: int) -> Array:
    """For each chunk, what all those before it (or after it, for -1) say about the direction of its nearest frame."""
    said, belief, outline = np.zeros(len(chunks)), 0.0, None
    for number in range(len(chunks))[::direction]:
        stored = chunks[number].load(cache, ("evidence", "links", "ends"))
        evidence, links, ends = (stored[name][::direction] for name in ("evidence", "links", "ends"))
        if not len(evidence):
            continue
        if outline is not None:
            link = heading.links(*(outline, ends[:1])[::direction])
            said[number] = heading.messages(np.array([belief]), link, 0.0)[-1]
        belief = heading.messages(evidence[:-1], links, float(said[number]))[-1] + evidence[-1]
        outline = ends[1:]
    return said


def _notes(
    footage: Footage,
    refusal: Refusal | None,
    recorded: Intervals,
    damage: Intervals,
    observed: Intervals,
    doubtful: Intervals,
) -> tuple[str, ...]:
    notes = []
    for part in footage.parts:
        name, end_s = part.video.path.name, part.clock(part.video.promised_s)
        edges = np.clip([part.offset_s, *np.ravel(recorded.pairs()), end_s], part.offset_s, end_s)
        lost = [(a, b) for a, b in edges.reshape(-1, 2) if b - a > max(LONGEST_STEP_S, 3 * footage.frame_s)]
        notes += [f"{name}: {note}" for note in part.video.notes]
        if part.video.jumps_s:
            notes.append(_jumps_note(part))
        if lost:
            notes.append(
                f"{name}: frames are missing or unreadable, so these spans were lost: {_list(lost)}."
            )
        if hurt := [(a, b) for a, b in damage.pairs() if part.offset_s <= a < part.end_s]:
            notes.append(
                f"{name} is damaged, so the frames of these spans count as not observed: {_list(hurt)}."
            )
    name = footage.parts[0].video.path.name
    if refusal:
        notes.append(f"{name}: {refusal.note}")
    elif not observed.total_s:
        notes.append(
            f"{name}: no animal was found. If there is one, {HOW_TO_POINT}. For one that never moves, a picture "
            f"of the empty scene as the background also serves. If there are several, {OWN_ARENAS}."
        )
    elif observed.total_s < 0.95 * recorded.total_s:
        notes.append(
            f"{name}: the animal was observed for {observed.total_s / recorded.total_s:.0%} of the time."
        )
    if doubtful.total_s > MOST_DOUBT * observed.total_s:
        notes.append(
            f"{name}: for {doubtful.total_s / observed.total_s:.0%} of the time that the animal was seen, its "
            f"outline has a quality under {DOUBTFUL}. Look at the contact sheet. Where it is wrong, {HOW_TO_POINT}."
        )
    return tuple(notes)


def _jumps_note(part: Part) -> str:
    jumps = [
        f"{'forward' if by_s > 0 else 'back'} by {abs(by_s):,.1f} s at {part.clock(time_s):,.1f} s"
        for time_s, by_s in part.video.jumps_s
    ]
    return (
        f"{part.video.path.name}: its clock jumps {listed(jumps, 10)}. The frames were taken to run on with no "
        "break. If the camera did stop there, later times are early by as long as it stopped."
    )


def _list(spans: Sequence[tuple[float, float]]) -> str:
    return listed([f"{start:.1f}–{end:.1f} s" for start, end in spans], 10)
