"""Writing video in the many forms that labs have."""

from fractions import Fraction

import av
import cv2
import numpy as np


def encode(
    path, frames, codec="libx264", *, stamps=None, fps=30, aspect=None, turn=0, interlaced=False, **options
):
    """`stamps` are times in frames. `aspect` squeezes the picture into wide pixels; `turn` stores it on its side."""
    with av.open(str(path), "w", options=options.pop("container", {})) as container:
        container.metadata["title"] = title = options.pop("title", "walk")
        stream = container.add_stream(
            codec, fps, {"preset": "veryfast", **options} if "26" in codec else options
        )
        stream.metadata["title"] = title
        context = stream.codec_context
        for number, picture in enumerate(frames):
            picture = np.ascontiguousarray(np.rot90(picture, -turn // 90))
            if aspect:
                picture = cv2.resize(picture, (round(picture.shape[1] / aspect), picture.shape[0]))
            if number == 0:
                context.height, context.width = picture.shape[:2]
                context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
                if "26" not in codec:
                    context.bit_rate = 8 * picture.size
                if aspect:
                    context.sample_aspect_ratio = aspect
                if turn:
                    stream.set_display_rotation(turn)
                if interlaced:
                    context.options = {**context.options, "flags": "+ildct+ilme"}
            frame = av.VideoFrame.from_ndarray(picture, "gray")
            frame = frame.reformat(
                format=context.pix_fmt, dst_color_range="JPEG" if codec == "mjpeg" else "MPEG"
            )
            frame.pts, frame.time_base = int(number if stamps is None else stamps[number]), Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def store(path, pictures, form, codec="ffv1", *, matrix=None, stored_as=None, aspect=None):
    """Save arrays of a pixel format without loss. `matrix` is (a, b, c, d) of FFmpeg's display matrix."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 30)
        context = stream.codec_context
        context.height, context.width = pictures[0].shape[:2]
        context.pix_fmt = stored_as or form
        if aspect:
            context.sample_aspect_ratio = aspect
        if matrix:
            a, b, c, d = (value << 16 for value in matrix)
            stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, 1 << 30])
        for picture in pictures:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), form, channel_last=True)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def save_images(folder, pictures, name="frame{}.png", numbers=None):
    folder.mkdir(parents=True, exist_ok=True)
    for number, picture in zip(range(len(pictures)) if numbers is None else numbers, pictures, strict=True):
        (folder / name.format(number)).write_bytes(
            cv2.imencode(name[name.rindex(".") :], picture)[1].tobytes()
        )
    return folder


def weave(frames):
    """Interlace pairs of frames into one each, as a camcorder does."""
    frames = iter(frames)
    for upper, lower in zip(frames, frames, strict=False):
        woven = upper.copy()
        woven[1::2] = lower[1::2]
        yield woven
