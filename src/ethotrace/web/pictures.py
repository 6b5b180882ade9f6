"""Pictures and numbers in the form that the pages take."""

import base64

import cv2
import numpy as np

from ethotrace.model import Array


def as_address(picture: Array) -> str:
    return (
        "data:image/jpeg;base64,"
        + base64.b64encode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]).decode()
    )


def as_list(values: Array, digits: int) -> list:
    """Nested lists, with None for NaN."""
    return np.where(np.isnan(values), None, np.round(values.astype(float), digits)).tolist()  # type: ignore[call-overload]
