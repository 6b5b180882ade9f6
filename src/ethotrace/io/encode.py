"""Writing video that any player and browser can show."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from ethotrace.io.atomic import replacing
from ethotrace.model import Array


def write_video(path: Path, pictures: Iterable[Array], fps: float, *, quality: int = 20) -> None:
    """Write grey or BGR pictures as H.264 in MP4. `quality` is x264's: lower is better."""
    with replacing(path) as draft, av.open(str(draft), "w", format="mp4") as container:
        options = {"crf": str(quality), "preset": "veryfast", "threads": "1"}
        stream = container.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        codec = stream.codec_context
        for number, picture in enumerate(pictures):
            height, width = (side // 2 * 2 for side in picture.shape[:2])
            if number == 0:
                codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
            even = np.ascontiguousarray(picture[:height, :width])
            frame = av.VideoFrame.from_ndarray(even, "gray" if picture.ndim == 2 else "bgr24")
            container.mux(stream.encode(frame.reformat(format="yuv420p", dst_color_range="MPEG", threads=1)))
        container.mux(stream.encode())
