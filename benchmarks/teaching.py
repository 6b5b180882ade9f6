"""Accuracy and speed of tracking from one click. It needs the extra `teach`, and teaches for a minute a video."""

from functools import cache
from pathlib import Path

import cv2
import emesis
import h5py
import numpy as np
import pandas as pd
from cages import tracked as unaided
from coats import repainted
from harness import ethotrace, loop, main
from tracking import decoding_s, point, report_accuracy

import ethotrace as et
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Recording
from ethotrace.study.trackers import read_tracker
from ethotrace.vision.pipeline import track_videos

SCENES = [  # each with a place on the animal in its first frame
    ("white-on-bedding", 550, 655),
    ("plus-maze-1", 180, 131),
    ("plus-maze-2", 177, 115),
    ("hooded-two-boxes", 222, 74),
    ("hooded-two-boxes", 412, 82),
    ("hooded-close", 215, 160),
    ("white-grooming", 160, 92),
    ("large-dim", 270, 100),
    ("white-in-black-box", 595, 153),
    ("tiny", 153, 72),
    ("three-mice", 275, 240),
    ("two-rats-night", 400, 310),
]
TILE, ROW, LOOKED_AT = 130, 12, 60  # pixels, frames across a picture, and frames in it


def taught(work: Path, video: Path, x: float, y: float) -> Path:
    """The tracker from one click in the first frame. It is kept for the other parts."""
    rig = work / f"{video.stem}-{x:.0f}.npz"
    if not rig.exists():
        seconds, memory = ethotrace("teach", video, "--animal", x, y, "-o", rig)
        print(f"({video.stem}: taught in {seconds:.0f} s, with {memory:.0f} MB)", flush=True)
    return rig


def followed(work: Path, video: Path, rig: Path, *clicks):
    recording = Recording("", (video,), {}, clicks=clicks, trackers=(read_tracker(rig),))
    return track_videos([recording], Cache(work / "cache"), Runner())[0]


@cache
def first_place(work: Path, video: Path) -> tuple[float, float]:
    return tuple(unaided(work, [video])[0].outlines(0, 1).centre[0].round().tolist())


def close_ups(video, path: Path) -> None:
    """Frames at even steps with their outlines, for judging by eye."""
    outlines, scale, tiles = video.outlines(), TILE / (1.7 * video.body_length()), []
    for number in np.linspace(0, len(outlines) - 1, LOOKED_AT).round().astype(int):
        shift = TILE / 2 - scale * np.nan_to_num(outlines.centre[number])
        _, picture = next(video.footage.pictures(outlines.time_s[number], np.inf))
        tile = cv2.warpAffine(picture, np.c_[scale * np.eye(2), shift], (TILE, TILE), flags=cv2.INTER_CUBIC)
        tile = cv2.convertScaleAbs(tile, alpha=240 / max(np.percentile(tile, 99), 80))
        if outlines.seen[number]:
            points = np.round(outlines.points[number] * scale + shift).astype(np.int32)
            cv2.circle(
                cv2.polylines(tile, [points], True, (0, 255, 0)), points[0].tolist(), 2, (0, 0, 255), -1
            )
        tiles.append(tile)
    cv2.imwrite(str(path), np.vstack([np.hstack(tiles[n : n + ROW]) for n in range(0, LOOKED_AT, ROW)]))


def scenes(data: Path, work: Path) -> None:
    for name, x, y in SCENES:
        path = data / f"scenes/{name}.mp4"
        pointed = followed(work, path, taught(work, path, x, y), et.Click(x, y))
        for how, video in (("unaided", unaided(work, [path])[0]), ("pointed", pointed)):
            seen = video.outlines().seen
            print(
                f"{name} ({x}, {y}), {how}: {seen.sum()} of {len(seen)} frames.",
                *(x[:130] for x in video.notes),
            )
            if seen.any():
                close_ups(video, work / f"{name}-{x}-{how}.png")
        if (proofread := path.with_suffix(".analysis.h5")).exists():
            with h5py.File(proofread) as file:
                truth = dict(
                    zip(file["node_names"].asstr()[:], file["tracks"][0].transpose(1, 2, 0), strict=True)
                )
            for ours, theirs in (("nose", "Nose"), ("tail_base", "TTI")):
                off = np.hypot(*(pointed.track(points=True).points[ours] - truth[theirs]).T)
                print(f"    {ours}: median {np.median(off):.1f} px, {np.mean(off < 10):.0%} within 10 px")


def mice(data: Path, work: Path) -> None:
    """Each video with its own tracker; then the box's tracker on another recording from its rig."""

    def track(video: Path, teacher: Path | None = None) -> pd.DataFrame:
        source = teacher or video
        rig = taught(work, source, *first_place(work, source))
        ethotrace("track", video, "--tracker", rig, "-o", work / "track.csv")
        return pd.read_csv(work / "track.csv")

    report_accuracy(data, track)
    print("With the box's tracker:")
    report_accuracy(data, lambda video: track(video, data / "video/box.mp4"), ["stills"])


def coats(data: Path, work: Path) -> None:
    """Simulated episodes, on real mice with painted coats. Each mouse's first clip teaches for its second too."""
    paths = sorted((data / "retching").glob("*.mp4"))
    originals, truths = unaided(work, paths), [emesis.listed(path) for path in paths]
    emesis.report("unaided", originals, truths, emesis.default(originals))
    for coat in ("own", "white", "hooded", "faint", "faded"):
        painted = [
            path if coat == "own" else repainted(video, coat, work / f"{path.stem}-{coat}.mp4")
            for path, video in zip(paths, originals, strict=True)
        ]
        rigs = [taught(work, painted[n], *first_place(work, paths[n])) for n in (0, 0, 2, 2)]
        videos = [followed(work, path, rig) for path, rig in zip(painted, rigs, strict=True)]
        emesis.report(f"pointed, {coat} coat", videos, truths, emesis.default(videos))


def troubles(data: Path, work: Path) -> None:
    """Simulated cages in which the lights change, things are moved, a hand comes in and the animal is taken out."""
    from filming import act

    events = {"lights": ((40, 0.3), (100, 1)), "cup_moves_s": 70, "bedding_moves_s": (30, 90)}
    events |= {"hands": ((58, 61), (74, 77)), "absent": ((60, 75),), "width": 320, "height": 240}
    for name, shades in (("white", {"coat": 215, "floor": 150}), ("dark", {"coat": 25, "floor": 70})):
        take = act("", 130, seed=5, fps=15, **events, **shades)
        path, place = take.save(work / f"troubles-{name}.mp4"), take.centre[0]
        table = pd.concat(followed(work, path, taught(work, path, place.real, place.imag)).tables())
        off, away = np.abs(point(table) - take.centre), table["time_s"].between(60, 75, "left").to_numpy()
        print(
            f"{name}: {np.mean(off[~away] < 5):.1%} of frames within 5 px and {np.sum(off[~away] >= 5)} beyond; "
            f"an animal in {np.isfinite(off[away]).sum()} of the {away.sum()} frames without one"
        )


def speed(data: Path, work: Path) -> None:
    for source, lengths in (("video/round.mp4", (1, 6)), ("retching/box-1.mp4", (10,))):
        rig = taught(work, data / source, *first_place(work, data / source))
        for times in lengths:
            video = loop(data / source, work / f"{Path(source).stem}-x{times}.mp4", times)
            seconds, memory = ethotrace("track", video, "--tracker", rig, "-o", work / "track.csv")
            frames = len(pd.read_csv(work / "track.csv"))
            print(
                f"{video.name}: {frames} frames, {seconds:.1f} s ({frames / seconds:.0f} a second), "
                f"{seconds / decoding_s(video):.1f} times decoding, largest process {memory:.0f} MB"
            )


if __name__ == "__main__":
    main(__doc__, scenes=scenes, mice=mice, coats=coats, troubles=troubles, speed=speed)
