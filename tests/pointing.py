"""A two-coloured animal that the unaided tracker cannot follow, and the tracker that was taught on it.

`python tests/pointing.py` teaches that tracker again, with the real teacher.
"""

import math
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from filming import act

import ethotrace as et
from ethotrace.io.encode import write_video
from ethotrace.study.trackers import read_tracker, size_of
from ethotrace.vision.pipeline import footage_of
from ethotrace.vision.taught.tracker import Tracker

STORED = Path(__file__).with_name("format-2") / "tracker.npz"
STAGE = {"floor": 130, "surface": "bare", "furnished": False, "reflection": 0, "shadow": 0}
NOTHING = 3, 3  # a place about which the stand-in for the teacher sees no animal


def hooded(seconds=8, seed=0):
    """A take, and its frames with a black head and shoulders on a white body."""
    take = act("", seconds, seed=seed, fps=25, coat=215, **STAGE)
    black = replace(take, stage=replace(take.stage, coat=30))
    pixels = np.add.outer(1j * np.arange(take.stage.height), np.arange(take.stage.width))
    frames = [
        np.where((np.abs(pixels - nose) < 0.42 * take.stage.body_length) & (white - dark > 60), dark, white)
        for white, dark, nose in zip(map(np.int16, take.frames), black.frames, take.spine[:, 0], strict=True)
    ]
    return take, [frame.astype(np.uint8) for frame in frames]


def film(path, seconds=8, seed=0):
    take, frames = hooded(seconds, seed)
    write_video(path, frames, 25)
    return take


def click_on(take, at_s=0):
    place = take.centre[round(25 * at_s)]
    return et.Click(round(place.real), round(place.imag), at_s)


def words_for(click):
    return "--animal" if click.animal else "--not-animal", click.x, click.y, "--at", click.at_s


def distances(track, truth, point=""):
    """From a table's point to the true one in each frame; infinite where there is none."""
    return np.nan_to_num(
        np.abs((track[f"{point}x"] + 1j * track[f"{point}y"]).to_numpy() - truth), nan=np.inf
    )


def replace_teacher(put=setattr):
    """Teaching then gives the stored tracker at once. Returns a list that gains the recordings of each teaching."""
    from ethotrace.vision.taught import pointing

    lessons = []

    def teach(recordings, cache, runner):
        lessons.append(recordings)
        if any(math.dist((x.x, x.y), NOTHING) < 1 for recording in recordings for x in recording.clicks):
            raise et.InputError("Nothing like an animal is there.")
        stored = Tracker.from_bundle(read_tracker(STORED))
        return replace(stored, picture=size_of(footage_of(recordings[0], cache))).to_bundle()

    put(pointing, "teach", teach)
    put(pointing, "require_teacher", lambda: None)
    return lessons


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / "hooded.mp4"
        print(et.teach(et.Source([clip], clicks=[click_on(film(clip))]), STORED))
