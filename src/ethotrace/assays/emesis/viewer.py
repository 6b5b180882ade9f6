"""What the app and `overlay` show of episodes."""

from collections.abc import Sequence
from dataclasses import dataclass

from ethotrace.assays.emesis.candidates import Candidates, bouts_in, can_count
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.detection import Cages, detect
from ethotrace.assays.emesis.detectors import BoutDetector
from ethotrace.assays.emesis.episode import EMESIS
from ethotrace.assays.emesis.review.study import Review
from ethotrace.assays.emesis.settings import Detection, EmesisSettings
from ethotrace.assays.emesis.signal import retch_signal, running_signal
from ethotrace.model import Array, Outlines, Span, Spans
from ethotrace.scoring.detector import Detector

MARGIN_PERIODS = 2.5  # of the slowest retching, shown before and after an episode


@dataclass(frozen=True)
class RetchViewer:
    settings: Detection
    classifier: Cascade

    @classmethod
    def of(cls, settings: EmesisSettings, trained: Detector | None) -> "RetchViewer":
        detector = trained if isinstance(trained, BoutDetector) else BoutDetector()
        return cls(settings.emesis, detector.classifier(settings.emesis))

    @property
    def margin_s(self) -> float:
        return MARGIN_PERIODS / self.classifier.band[0]

    def signal(self, outlines: Outlines, frame_s: float, event: Span | None) -> Array:
        return retch_signal(outlines, frame_s, self.classifier.band, event)

    def scan(self, outlines: Outlines, frame_s: float) -> tuple[Array, Sequence[float]] | None:
        band = self.classifier.band
        if not can_count(frame_s, band):
            return None
        bouts = Candidates.join([bouts_in(outlines, frame_s, band, self.classifier.network)])
        episodes = detect(bouts, self.classifier, self.settings).labelled(EMESIS)
        return running_signal(outlines, frame_s, band, episodes), [t for x in episodes for t in x.events_s]

    def review(self, data: Cages, proposed: Spans) -> Review:
        return Review(data, self.classifier, proposed)
