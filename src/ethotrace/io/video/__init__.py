"""Video files and folders of images: what they really hold, and their frames with true times."""

from ethotrace.io.video.file import SUFFIXES, Frame, VideoFile, is_video
from ethotrace.io.video.reading import read_frames, sample_frames
from ethotrace.io.video.scanning import has_timestamps, scan

__all__ = [
    "SUFFIXES",
    "Frame",
    "VideoFile",
    "has_timestamps",
    "is_video",
    "read_frames",
    "sample_frames",
    "scan",
]
