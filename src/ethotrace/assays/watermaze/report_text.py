"""What the report says about a water-maze analysis: its methods, and what to know before trusting it."""

from collections.abc import Mapping

from ethotrace.assays.watermaze.settings import WatermazeSettings
from ethotrace.assays.watermaze.swims import FLOATING_CM_S, FLOATING_S, REACH_CM, STAY_S
from ethotrace.model import ArenaPath
from ethotrace.model.names import listed
from ethotrace.model.path import LONG_GAP_S


def measuring(settings: WatermazeSettings) -> str:
    limit = f" before the limit of {settings.trial_limit_s:g} s" if settings.trial_limit_s else ""
    wall, corridor = (
        f"{cm:g} cm" if cm else "a fifth of the pool's radius"
        for cm in (settings.zones.wall_cm, settings.zones.corridor_cm)
    )
    return (
        "Each trial was measured from the first sample in which the animal was seen, with gaps bridged by "
        f"straight lines. The platform counted as found if the animal stayed on it for {STAY_S:g} s or the "
        f"track ended within {REACH_CM:g} cm of its edge{limit}; otherwise the latency is the time searched. "
        f"Gaps of over {LONG_GAP_S:g} s were left out of times and shares, and got no strategy. Nor did floating, "
        f"which was {FLOATING_S:g} s or more under {FLOATING_CM_S:g} cm/s. The band along the wall was {wall} wide, "
        f"and Whishaw's corridor {corridor}."
    )


def swim_notes(
    swims: Mapping[str, ArenaPath], settings: WatermazeSettings, ends_s: Mapping[str, float]
) -> list[str]:
    limit_s = settings.trial_limit_s
    doubts = {
        "Too little swimming was seen to measure": lambda swim: len(swim.track) < 2,
        "The arena has no `goal`, so there is no latency and no strategy": lambda swim: swim.goal is None,
        "The track stops well before the limit and away from the platform, so the trial counts as not found "
        "and its latency is only the time tracked": (
            lambda swim: swim.found_goal is False and swim.duration_s < 0.9 * (limit_s or 0)
        ),
        "Over a tenth of the trial lies in long gaps, so path length and speed are too low": (
            lambda swim: swim.seen.total_s < 0.9 * swim.duration_s
        ),
    }
    having = {
        doubt: [name for name, swim in swims.items() if applies(swim)] for doubt, applies in doubts.items()
    }
    having["The track goes on well past `trial_limit_s`, so the trial was cut off there"] = [
        name
        for name, swim in swims.items()
        if limit_s
        and not swim.found_goal
        and len(swim.track) > 1
        and ends_s.get(name, 0) - swim.track.time_s[0] > 1.1 * limit_s
    ]
    notes = []
    for doubt, names in having.items():
        if names:
            notes.append(f"{doubt}: {listed(names, 5)}.")
    if limit_s is None:
        notes.append(
            "study.toml has no `trial_limit_s`, so a trial that ran out of time near the platform counts as "
            "found. Set it to tell the two apart."
        )
    return notes
