"""Where a video's arena lies in its own picture, if it was drawn on another video."""

from dataclasses import replace

from ethotrace.errors import InputError
from ethotrace.io.video import is_video
from ethotrace.model import Bundle, Recording
from ethotrace.model.projection import Projection
from ethotrace.paths.registration import moved
from ethotrace.study.folder import StudyFolder
from ethotrace.study.trackers import pointed
from ethotrace.vision import aligning
from ethotrace.vision.pipeline import footage_of


def to_drawing(study: StudyFolder, recording: Recording) -> Projection | None:
    """From the recording's picture to the one on which its arena was drawn. None unless there are two such."""
    arena, cache = recording.arena, study.cache
    if not (arena and arena.drawn_on and is_video(recording.files[0])):
        return None
    reference = next((r for r in study.recordings if r.id == arena.drawn_on and is_video(r.files[0])), None)
    if reference is None:
        raise InputError(
            f"its arena is `drawn_on` {arena.drawn_on}, which is no video of the study. In study.toml, correct that."
        )
    if reference.files == recording.files:
        return Projection()
    theirs, own = footage_of(reference, cache), footage_of(recording, cache)

    def align() -> Bundle:
        still = cache.get(
            cache.key("stills", aligning.VERSION, theirs.identity),
            lambda: Bundle({"grey": aligning.still_of(theirs)}),
        )
        found = aligning.alignment(still.arrays["grey"], arena.boundary(), aligning.still_of(own))
        return Bundle({"matrix": found.matrix} if found else {})

    stored = cache.get(
        cache.key("alignments", aligning.VERSION, theirs.identity, own.identity, arena.boundary()), align
    )
    if not stored.arrays:
        raise InputError(
            f"its arena was drawn on {arena.drawn_on}, and nothing near there in {recording.files[0].name} looks the "
            "same. Draw an arena for this recording."
        )
    return Projection(stored.arrays["matrix"])


def in_picture(study: StudyFolder, recording: Recording) -> Recording:
    """The recording with its arena in its own pixels."""
    projection = to_drawing(study, recording)
    if recording.arena is None or projection is None:
        return recording
    return replace(recording, arena=moved(recording.arena, projection.inverse))


def as_tracked(study: StudyFolder, recording: Recording) -> Recording:
    """With its arena in its own pixels, its clicks, and the trackers of its rig."""
    return pointed(study, [in_picture(study, recording)])[0]
