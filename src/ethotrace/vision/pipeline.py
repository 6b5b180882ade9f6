"""Tracking whole recordings: scan each file, survey each recording, follow each chunk, then join them.

Every step is cached, so an interrupted run picks up where it stopped. Chunks have a fixed length and share
nothing but the survey, so the result does not depend on how many workers there are.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from ethotrace.errors import InputError
from ethotrace.io.access import require_readable
from ethotrace.io.video import Frame, VideoFile, read_frames, scan
from ethotrace.io.video.file import edition_of_video
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Arena, Array, Bundle, Outlines, Recording
from ethotrace.shape.fit import snap
from ethotrace.shape.model import ShapeModel
from ethotrace.vision.follow import follow, unobserved
from ethotrace.vision.footage import Footage, displayed
from ethotrace.vision.hashing import content_hash
from ethotrace.vision.joining import join, missing
from ethotrace.vision.refusal import Refusal
from ethotrace.vision.scene import Scene, survey
from ethotrace.vision.taught import scene as taught
from ethotrace.vision.taught.tracker import Tracker
from ethotrace.vision.threads import on_threads
from ethotrace.vision.tracked import Chunk, TrackedVideo, pack
from ethotrace.vision.view import View

VERSION = 3  # of everything that this layer caches
CHUNK_S = 120.0

T = TypeVar("T")


@dataclass(frozen=True)
class _Plan:
    footage: Footage
    view: View
    scene_key: str
    chunks: Sequence[Chunk]
    missing: Sequence[Chunk]
    shape: ShapeModel | None
    refusal: Refusal | None
    arena: Arena | None


@dataclass(frozen=True)
class _Job:
    view: View
    scene_key: str
    duration_s: float
    chunks: list[Chunk]  # of one file, in order


def track_videos(
    recordings: Sequence[Recording],
    cache: Cache,
    runner: Runner,
    shape: ShapeModel | None = None,
    chunk_s: float = CHUNK_S,
    span_s: tuple[float, float] = (0, math.inf),
    *,
    anew: bool = True,
) -> list[TrackedVideo | InputError]:
    """Track each recording, or say why it cannot be. `shape` replaces the model learned from silhouettes.

    With `span_s`, only the chunks that touch that span are tracked. Unless `anew`, none are: they must be cached.
    """
    files = list(dict.fromkeys((path, recording.fps) for recording in recordings for path in recording.files))
    if len(files) > 1 or len(recordings) > 1:
        runner.map("Scanning video", partial(_or_error, partial(_scan, cache)), files)
    threads = 1 if runner.cluster else max(1, runner.processes // max(1, len(recordings)))
    planning = partial(_or_error, partial(_plan, cache, shape, chunk_s, span_s, threads=threads))
    with runner.warming(_warm) if _one_long_video(recordings, cache) else nullcontext():
        plans = runner.map("Finding the animal", planning, recordings)
    jobs = [job for plan in plans if isinstance(plan, _Plan) and anew for job in _jobs(plan)]
    runner.map("Tracking", partial(_track, cache, shape), jobs)
    videos = runner.map("Joining", partial(_join, cache, anew), plans)
    cache.asked.update(key for video in videos if isinstance(video, TrackedVideo) for key in video.keys)
    return [video if isinstance(video, InputError) else replace(video, cache=cache) for video in videos]


def _join(cache: Cache, anew: bool, plan: _Plan | InputError) -> TrackedVideo | InputError:
    if isinstance(plan, InputError):
        return plan
    if plan.missing and not anew:
        return InputError(f"{plan.footage.parts[0].video.path} is not tracked as it is now. Run the study.")
    return replace(
        join(plan.footage, cache, plan.chunks, plan.shape, plan.refusal, plan.arena), scene_key=plan.scene_key
    )


def _or_error(work: Callable[..., T], task: object) -> T | InputError:
    try:
        return work(task)
    except InputError as error:
        return error


def _one_long_video(recordings: Sequence[Recording], cache: Cache) -> bool:
    """Whether the workers would be idle during the survey, and needed after it."""
    if len(recordings) != 1 or (cache.folder / "scenes").exists():
        return False
    footage = _or_error(partial(footage_of, cache=cache), recordings[0])
    return isinstance(footage, Footage) and footage.duration_s > 1.05 * CHUNK_S


def _warm(_: int) -> None:
    snap(*np.ones((2, 3), complex))  # the first compiled call sets up the compiler


def _scan(cache: Cache, file: tuple[Path, float | None]) -> tuple[VideoFile, str]:
    path, fps = file
    require_readable(path)
    edition, sha256 = edition_of_video(path), content_hash(cache, path)

    def look() -> Bundle:
        video = scan(path, fps)
        replace(video, edition=edition).require_unchanged()
        return Bundle(facts=video.facts())

    facts = cache.get(cache.key("scans", VERSION, sha256, fps), look).facts
    return VideoFile.from_facts(facts, path, edition), sha256


def footage_of(recording: Recording, cache: Cache) -> Footage:
    videos = [_scan(cache, (path, recording.fps)) for path in recording.files]
    return Footage.join(videos, recording.gaps_s, recording.fps)


def preview(
    recording: Recording, cache: Cache, shares: Array, shape: ShapeModel | None
) -> list[tuple[Array, Outlines]]:
    """Frames at shares of the way through a recording, as displayed, each with its outline. Nothing is tracked."""
    plan = _plan(cache, None, CHUNK_S, (0, 0), recording)
    stored, found = cache.get(plan.scene_key, Bundle), []
    for share in shares:
        time_s = share * plan.footage.duration_s
        part = next(part for part in plan.footage.parts if part.end_s > time_s)
        file_s = min(max(float(part.in_file(time_s)), 0), part.video.duration_s - 2 * part.video.frame_s)
        for frame in islice(read_frames(part.video, file_s), 1):
            outlines = unobserved(np.array([part.clock(frame.time_s)]))[0]
            if stored.arrays:
                scene = _scene_in(stored)
                shown = [(part.clock(frame.time_s), scene.picture(part.video, frame.picture))]
                outlines = follow(
                    shown, scene.segmenter(plan.view, part.video.black, share), shape or scene.shape
                )[0]
            found.append((displayed(part.video, frame.picture), outlines))
    return found


def _plan(
    cache: Cache,
    shape: ShapeModel | None,
    chunk_s: float,
    span_s: tuple[float, float],
    recording: Recording,
    threads: int = 1,
) -> _Plan:
    cv2.setNumThreads(1)
    footage = footage_of(recording, cache)
    first = footage.parts[0].video
    view = View.of(first, recording.arena)
    supplied = view.read_picture(recording.background, first) if recording.background else None
    tracker = Tracker.among(recording.trackers, first)
    pointing = (tracker, recording.clicks) if tracker else ()

    def look() -> Bundle:
        with on_threads(threads):
            scene = (
                taught.survey(footage, view, supplied, tracker, recording.clicks)
                if tracker
                else survey(footage, view, supplied)
            )
        for part in footage.parts:
            part.video.require_unchanged()
        if isinstance(scene, Refusal):
            return Bundle(facts={"refusal": asdict(scene)})
        return scene.to_bundle() if scene else Bundle()

    scene_key = cache.key("scenes", VERSION, footage.identity, view, supplied, *pointing)
    stored = cache.get(scene_key, look)
    chunks = []
    for index, part in enumerate(footage.parts):
        count = math.ceil(part.video.duration_s / chunk_s - 0.05) or 1
        for number in range(count):
            first_s, last_s = number * chunk_s, (number + 1) * chunk_s if number < count - 1 else np.inf
            key = cache.key("outlines", scene_key, shape, index, first_s, last_s)
            chunks.append(Chunk(key, part, first_s, last_s))
    chunks = [x for x in chunks if x.start_s < span_s[1] and span_s[0] < x.end_s] or chunks[:1]
    shape = shape or (_scene_in(stored).shape if stored.arrays else None)
    refusal = Refusal.from_facts(stored.facts["refusal"]) if "refusal" in stored.facts else None
    return _Plan(footage, view, scene_key, chunks, missing(cache, chunks), shape, refusal, recording.arena)


def _scene_in(stored: Bundle) -> Scene | taught.TaughtScene:
    return (taught.TaughtScene if "tracker" in stored.facts else Scene).from_bundle(stored)


def _jobs(plan: _Plan) -> list[_Job]:
    """A job for each missing chunk, or one for all those of a file that can only be read from its start."""
    runs = groupby(plan.missing, lambda chunk: chunk.key if chunk.part.video.seekable else chunk.part)
    return [_Job(plan.view, plan.scene_key, plan.footage.duration_s, list(run)) for _, run in runs]


def _track(cache: Cache, shape: ShapeModel | None, job: _Job) -> None:
    cv2.setNumThreads(1)
    chunks = job.chunks
    video = chunks[0].part.video
    ends_s = [chunk.last_s for chunk in chunks]
    frames = read_frames(video, chunks[0].first_s, chunks[-1].last_s)
    waiting = dict(enumerate(chunks))
    for number, group in groupby(frames, lambda frame: bisect_right(ends_s, frame.time_s)):
        _track_chunk(cache, shape, job, waiting.pop(number), group)
    for chunk in waiting.values():  # nothing in them could be read
        _track_chunk(cache, shape, job, chunk, [])


def _track_chunk(
    cache: Cache, shape: ShapeModel | None, job: _Job, chunk: Chunk, frames: Iterable[Frame]
) -> None:
    stored = cache.load(job.scene_key)
    if stored is None:
        raise InputError(f"{cache.folder} was damaged or emptied while in use. Run the command again.")
    video, damaged_s = chunk.part.video, []
    scene = _scene_in(stored) if stored.arrays else None

    def pictures() -> Iterator[tuple[float, object]]:
        for time_s, picture, sound in frames:
            if time_s >= chunk.first_s:
                damaged_s.extend([] if sound else [time_s])
                yield time_s, scene.picture(video, picture) if scene and sound else None

    if scene:
        segmenter = scene.segmenter(job.view, video.black, (chunk.start_s + chunk.end_s) / 2 / job.duration_s)
        outlines, looks = follow(pictures(), segmenter, shape or scene.shape)
    else:
        outlines, looks = unobserved(np.array([time_s for time_s, _ in pictures()]))
    video.require_unchanged()  # or the chunk would be kept under the hash of other content
    cache.save(chunk.key, pack(outlines, looks, video.frame_s, damaged_s))
