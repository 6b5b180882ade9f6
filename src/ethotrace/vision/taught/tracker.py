"""What teaching leaves: all that is needed to track any recording from the same rig."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ethotrace.io.video import VideoFile
from ethotrace.model import Bundle
from ethotrace.vision.taught.network import Network


@dataclass(frozen=True, eq=False)
class Tracker:
    network: Network
    picture: tuple[int, int]  # the width and height of the rig's frames, as stored
    step: int  # stored pixels to each of the network's
    area: float  # of the body, in the network's pixels
    length: float

    def to_bundle(self) -> Bundle:
        names = ("picture", "step", "area", "length")
        return Bundle(self.network.weights, {name: getattr(self, name) for name in names})

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Tracker":
        weights = {
            name: bundle.array(name, *shape).astype(np.float32) for name, shape in Network.shapes().items()
        }
        facts = bundle.facts
        width, height = facts["picture"]
        if min(facts["step"], facts["area"], facts["length"]) < 1:
            raise ValueError("its animal has no size")
        return cls(Network(weights), (width, height), int(facts["step"]), facts["area"], facts["length"])

    @classmethod
    def among(cls, bundles: Iterable[Bundle], video: VideoFile) -> "Tracker | None":
        """The one that was taught on pictures of this video's size, if any was."""
        trackers = map(cls.from_bundle, bundles)
        return next((x for x in trackers if x.picture == (video.width, video.height)), None)
