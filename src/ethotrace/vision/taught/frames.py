"""The frames of one recording that teaching draws on, and the user's clicks in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from av.video.frame import VideoFrame

from ethotrace.errors import InputError
from ethotrace.io.video import VideoFile
from ethotrace.model import Array, Click
from ethotrace.vision.footage import Footage
from ethotrace.vision.samples import evenly_lit, is_lit, under_light_of
from ethotrace.vision.view import View, shrink

COMPARED = 16  # frames that show what moves in the scene
COMPARED_SIDE = 400

Shown = tuple[float, VideoFile, VideoFrame]


@dataclass(frozen=True, eq=False)
class Still:
    """A frame as the teacher gets it."""

    picture: Array  # BGR
    moved: Array  # bool, where it differs from the usual scene
    stirs: Array  # bool, where it differs from the scene at some other time


@dataclass(frozen=True, eq=False)
class Frames:
    """The teacher works in the pixels of `view`."""

    footage: Footage
    view: View
    taken: dict[float, Shown]  # spread over the recording, with those that were clicked
    clicks: dict[float, list[Click]]  # by the time of their frame
    scenery: Array  # (COMPARED, height, width), small and grey

    @classmethod
    def of(cls, footage: Footage, view: View, clicks: Sequence[Click], count: int) -> "Frames":
        taken: dict[float, Shown] = {}
        clicked: dict[float, list[Click]] = {}
        for click in clicks:
            shown = _clicked(footage, view, click)
            taken[shown[0]] = shown
            clicked.setdefault(shown[0], []).append(click)
        taken |= {shown[0]: shown for shown in footage.samples(count)}
        factor = -(-max(view.width, view.height) // COMPARED_SIDE)
        spread = list(taken.values())[:: -(-len(taken) // COMPARED)]
        greys = {
            time_s: shrink(_grey(view.cut(file.colour(frame))), factor) for time_s, file, frame in spread
        }
        return cls(footage, view, taken, clicked, evenly_lit(greys)[1])

    def still(self, time_s: float) -> Still:
        _, file, frame = self.taken[time_s]
        picture = np.ascontiguousarray(self.view.cut(file.colour(frame)))
        grey = cv2.resize(_grey(picture), self.scenery.shape[:0:-1], interpolation=cv2.INTER_AREA)
        grey = under_light_of(grey, self.scenery[0])
        differences = np.sort([cv2.medianBlur(cv2.absdiff(grey, other), 3) for other in self.scenery], axis=0)
        usual, utmost = (
            cv2.resize(differences[round(share * (len(differences) - 1))], picture.shape[1::-1])
            for share in (0.4, 0.9)
        )
        least = 6 + 4 * np.median(usual)
        return Still(picture, usual > least, utmost > least)

    def places(self, time_s: float, *, animal: bool) -> list[complex]:
        """The clicks of one kind in a frame."""
        clicks = self.clicks.get(time_s, [])
        return [self.view.from_display(complex(x.x, x.y)) for x in clicks if x.animal == animal]


def fault(footage: Footage, click: Click, problem: str) -> InputError:
    path = footage.parts[0].video.path
    return InputError(f"{path}: the click at ({click.x:g}, {click.y:g}), {click.at_s:g} s in, {problem}")


def _grey(picture: Array) -> Array:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def _clicked(footage: Footage, view: View, click: Click) -> Shown:
    """The frame of a click, if the click can be used."""
    place = view.from_display(complex(click.x, click.y))
    column, row = np.clip([round(place.real), round(place.imag)], 0, [view.width - 1, view.height - 1])
    if click.animal and (abs(complex(column, row) - place) > 3 or not view.inside()[row, column]):
        raise fault(footage, click, "is outside the recording's arena. Correct the arena, or point in it.")
    shown = next(footage.frames_at(np.array([max(click.at_s - footage.frame_s / 2, 0)])), None)
    if shown is None:
        raise fault(
            footage,
            click,
            "is at a time of which there is no frame. Choose another.",
        )
    if not is_lit(view.cut(shown[1].luma(shown[2]))):
        raise fault(footage, click, "is in a blank frame. Choose a time at which the animal can be seen.")
    return shown
