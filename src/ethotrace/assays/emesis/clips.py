"""A short clip of each episode: close up, slowed, with the outline and the retches marked."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ethotrace.assays.base import Attachment
from ethotrace.assays.emesis.bouts import Band
from ethotrace.assays.emesis.detection import Subject
from ethotrace.assays.emesis.signal import retch_signal
from ethotrace.io.encode import write_video
from ethotrace.io.names import file_stems
from ethotrace.model import Span
from ethotrace.vision import drawing
from ethotrace.vision.tracked import TrackedVideo

SHOWN_HZ = 2  # clips are slowed to about this many retches a second
LONGEST_S = 30


def clips(subjects: Sequence[Subject], counted: Sequence[Sequence[Span]], band: Band) -> list[Attachment]:
    """One for each episode, in order."""
    stems, made = file_stems([subject.recording.id for subject in subjects]), []
    for subject, episodes in zip(subjects, counted, strict=True):
        for number, episode in enumerate(episodes, 1):
            early_s = 2 / band[0] if episode.events_s else 3  # a key press comes after what it marks
            span_s = episode.start_s - early_s, min(episode.end_s, episode.start_s + LONGEST_S) + 2 / band[0]
            key = subject.video.cache.key(
                "clips", drawing.VERSION, subject.video.key, span_s, episode.events_s, band
            )
            make = partial(_clip, subject.video.around(*span_s), episode, span_s, band)
            made.append(Attachment(f"clips/{stems[subject.recording.id]}-{number:03}.mp4", key, make))
    return made


def _clip(video: TrackedVideo, episode: Span, span_s: tuple[float, float], band: Band) -> bytes:
    outlines, frame_s = video.outlines(*span_s), video.footage.frame_s
    if not len(outlines):
        return b""  # a label in a gap between the files
    signal = retch_signal(outlines, frame_s, band, episode)
    pictures = drawing.overlay(video, outlines, signal, episode.events_s, close=True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clip.mp4"
        write_video(path, pictures, min(1, SHOWN_HZ / (band[0] * band[1]) ** 0.5) / frame_s, quality=24)
        return path.read_bytes()
