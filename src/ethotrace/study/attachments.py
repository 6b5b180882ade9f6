"""The pictures and clips that go with a study's results."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ethotrace.assays.base import Attachment
from ethotrace.io.names import file_stems
from ethotrace.jobs import Cache, Runner
from ethotrace.model import Bundle
from ethotrace.vision.drawing import VERSION, contact_sheet
from ethotrace.vision.tracked import TrackedVideo


def contact_sheets(videos: Mapping[str, TrackedVideo]) -> list[Attachment]:
    stems = file_stems(list(videos))
    return [
        Attachment(
            f"tracking/{stems[name]}.jpg",
            video.cache.key("sheets", VERSION, video.key, video.arena, video.notes),
            partial(_sheet, video),
        )
        for name, video in videos.items()
    ]


def _sheet(video: TrackedVideo) -> bytes:
    return bytes(cv2.imencode(".jpg", contact_sheet(video), [cv2.IMWRITE_JPEG_QUALITY, 88])[1])


def write_attachments(folder: Path, attachments: Sequence[Attachment], cache: Cache, runner: Runner) -> None:
    missing = [attachment for attachment in attachments if cache.load(attachment.key) is None]
    runner.map("Making pictures and clips", partial(_make, cache), missing)
    for attachment in attachments:
        (folder / attachment.name).parent.mkdir(exist_ok=True)
        (folder / attachment.name).write_bytes(_stored(cache, attachment).arrays["content"].tobytes())


def _make(cache: Cache, attachment: Attachment) -> None:
    _stored(cache, attachment)


def _stored(cache: Cache, attachment: Attachment) -> Bundle:
    return cache.get(attachment.key, lambda: Bundle({"content": np.frombuffer(attachment.make(), np.uint8)}))
