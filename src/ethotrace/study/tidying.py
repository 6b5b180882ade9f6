"""Dropping from the cache what no recording or setting of the study can use any more."""

from collections.abc import Mapping

from ethotrace.io.video import is_video
from ethotrace.jobs import Cache
from ethotrace.model import Bundle
from ethotrace.study.folder import StudyFolder
from ethotrace.vision.tracked import TrackedVideo

OF_VIDEO = ("outlines/", "scenes/")  # these take hours to make
# Every entry of these stages that a command needs is asked for by its own process. The other stages are small.
OF_COMMANDS = tuple(f"{x}/" for x in "bouts clips exports figures segments sheets stills strategies".split())
_USES = "uses/all"


def used_by(cache: Cache, command: str, method: str) -> list[str]:
    """The entries that the last such command needed."""
    stored = cache.load(_USES)
    return stored.facts["commands"].get(f"{command} {method}", []) if stored else []


def tidy(study: StudyFolder, command: str, method: str, videos: Mapping[str, TrackedVideo]) -> None:
    """After a command, with the videos that it analysed. What another command or method last needed stays.

    So does the tracking of a video that is excluded or could not be read, as when its disk is not plugged in.
    """
    cache, present = study.cache, study.cache.sizes()
    before = cache.load(_USES) or Bundle(facts={"commands": {}})
    # With no record of whose they are, any entries may be those of a video that was not analysed.
    unknown = (
        []
        if "videos" in before.facts
        else [x for x in present.keys() - cache.asked if x.startswith(OF_VIDEO)]
    )
    owned = {
        r.id: videos[r.id].keys if r.id in videos else before.facts.get("videos", {}).get(r.id, unknown)
        for r in study.recordings
        if r.id in videos or is_video(r.files[0]) or r.id in before.facts.get("videos", {})
    }
    own = sorted(x for x in cache.asked if x.startswith(OF_COMMANDS + OF_VIDEO))
    commands = before.facts["commands"] | {f"{command} {method}": own}
    cache.save(_USES, Bundle(facts={"commands": commands, "videos": owned}))
    kept = {key for keys in commands.values() for key in keys if key.startswith(OF_COMMANDS)}
    for key in present.keys() - kept.union(own, *owned.values()):
        if key.startswith(OF_COMMANDS + OF_VIDEO):
            cache.drop(key)


def size_of(cache: Cache) -> str:
    megabytes = sum(cache.sizes().values()) / 1e6
    return f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{megabytes:.{int(megabytes < 10)}f} MB"
