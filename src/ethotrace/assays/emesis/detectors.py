"""The two ways of finding episodes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from ethotrace.assays.emesis.candidates import find_candidates
from ethotrace.assays.emesis.cascade import Cascade
from ethotrace.assays.emesis.detection import Cages, candidates_of, detect, of_recordings, subjects_of
from ethotrace.assays.emesis.episode import EMESIS, NOT_EMESIS, as_marks
from ethotrace.assays.emesis.huang import Huang
from ethotrace.assays.emesis.rates import learn_band
from ethotrace.assays.emesis.settings import Detection
from ethotrace.assays.emesis.training import adapt
from ethotrace.errors import InputError
from ethotrace.jobs import Runner
from ethotrace.model import Bundle, Span, Spans
from ethotrace.scoring import consensus
from ethotrace.vision.tracked import TrackedVideo


@dataclass(frozen=True, eq=False)
class BoutDetector:
    """The default: bouts at the rate of retching, each given a confidence. Fitting starts from the built-in model."""

    model: Cascade = field(default_factory=Cascade)
    trained: bool = False

    @classmethod
    def fallback(cls, data: Cages) -> Self:
        return cls()

    def classifier(self, settings: Detection) -> Cascade:
        """The model, at any range of rates that the settings state."""
        return self.model.at(settings.rate_hz or self.model.band)

    def fit(self, data: Cages, labels: Spans) -> Self:
        start = built_in_for(data, labels)
        return type(self)(adapt(start, subjects_of(data, labels, start)), trained=True)

    def predict(self, data: Cages) -> Spans:
        settings = data.settings.emesis
        classifier = self.classifier(settings)
        return of_recordings(
            data, (detect(x, classifier, settings) for x in candidates_of(data, classifier).values())
        )

    def predict_video(self, video: TrackedVideo, settings: Detection, runner: Runner) -> Sequence[Span]:
        classifier = self.classifier(settings)
        return detect(
            find_candidates([video], classifier.band, classifier.network, runner)[0], classifier, settings
        )

    def to_bundle(self) -> Bundle:
        return self.model.to_bundle()

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        return cls(Cascade.from_bundle(bundle), trained=True)


@dataclass(frozen=True, eq=False)
class HuangDetector:
    """The published rule. It has no built-in model, so it needs scored episodes."""

    fitted: Huang | None = None
    trained = True

    @property
    def model(self) -> Huang:
        if self.fitted is None:
            raise ValueError("this detector has not been fitted")
        return self.fitted

    @classmethod
    def fallback(cls, data: Cages) -> Self:
        return cls().fit(data, data.labels)

    def classifier(self, settings: Detection) -> Cascade:
        """The built-in one, which only ties people's labels to their retches."""
        return BoutDetector().classifier(settings)

    def fit(self, data: Cages, labels: Spans) -> Self:
        outlines = [
            subject.video.outlines(episode.start_s, episode.end_s + 1e-3)
            for subject in subjects_of(data, labels, built_in_for(data, labels))
            for episode in subject.verdicts.episodes
            if episode.duration_s
        ]
        if not outlines:
            raise InputError(
                f"Method huang learns from scored episodes, and the study has none. Import some labelled `{EMESIS}` "
                "with `ethotrace labels import`, or use the default method, which needs none."
            )
        return type(self)(Huang.train(outlines))

    def predict(self, data: Cages) -> Spans:
        return of_recordings(
            data, self.model.detect_in([data.videos[r.id] for r in data.recordings], data.runner)
        )

    def predict_video(self, video: TrackedVideo, settings: Detection, runner: Runner) -> Sequence[Span]:
        return self.model.detect_in([video], runner)[0]

    def to_bundle(self) -> Bundle:
        return self.model.to_bundle()

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        return cls(Huang.from_bundle(bundle))


EpisodeDetector = BoutDetector | HuangDetector
DETECTORS: dict[str, type[EpisodeDetector]] = {"default": BoutDetector, "huang": HuangDetector}


def built_in_for(data: Cages, labels: Spans) -> Cascade:
    """The built-in classifier, at the rates that the settings state or else at those of the scored episodes."""
    return data.whole.once(_at_scored_rates, tuple(consensus(as_marks(labels), EMESIS, NOT_EMESIS).confirmed))


def _at_scored_rates(data: Cages, episodes: tuple[Span, ...]) -> Cascade:
    start = BoutDetector().classifier(data.settings.emesis)
    if not episodes or data.settings.emesis.rate_hz:
        return start
    return start.at(learn_band(start, [(data.videos[x.recording], x) for x in episodes]))
