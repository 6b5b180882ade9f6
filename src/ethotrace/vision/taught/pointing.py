"""Teaching a rig's tracker from the clicks in its recordings, once."""

from collections.abc import Sequence
from importlib.util import find_spec

from ethotrace.errors import InputError
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Bundle, Recording
from ethotrace.vision.pipeline import VERSION, footage_of
from ethotrace.vision.samples import SAMPLES
from ethotrace.vision.taught.frames import Frames
from ethotrace.vision.view import View

MOST_RECORDINGS = 6  # that are looked through, besides those with clicks
MOST_PIXELS = 250_000_000  # in all the frames that are held in memory
LEAST_SAMPLES = 20  # of one recording


def require_teacher() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(
            'Teaching the tracker needs the extra `teach`. In ethotrace\'s folder, run `pip install ".[teach]"`. On '
            "Linux, first install the CPU build of torch, or pip fetches gigabytes for graphics cards: see "
            "“Installing the teacher” in docs/guides/tracking.md."
        )


def teach(recordings: Sequence[Recording], cache: Cache, runner: Runner) -> Bundle:
    """A `Tracker` for recordings with one size of picture. At least one of them has a click on the animal."""
    others = [recording for recording in recordings if not recording.clicks]
    clicked = sorted((x for x in recordings if x.clicks), key=lambda x: not any(c.animal for c in x.clicks))
    chosen = clicked + others[:: -(-len(others) // MOST_RECORDINGS) or 1]
    footages = [footage_of(recording, cache) for recording in chosen]
    material = [
        (footage, View.of(footage.parts[0].video, recording.arena), recording.clicks)
        for footage, recording in zip(footages, chosen, strict=True)
    ]

    def make() -> Bundle:
        require_teacher()
        video = footages[0].parts[0].video
        count = min(SAMPLES, MOST_PIXELS // (video.width * video.height)) // len(material)
        frames = [Frames.of(*x, max(count, LEAST_SAMPLES)) for x in runner.each("Sampling frames", material)]
        from ethotrace.vision.taught.teaching import taught

        return taught(frames, runner).to_bundle()

    inputs = [(footage.identity, view, clicks) for footage, view, clicks in material]
    return cache.get(cache.key("trackers", VERSION, inputs), make)
