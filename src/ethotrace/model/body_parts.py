"""What labs call the parts of a body."""

import re
from collections.abc import Iterable

from ethotrace.model.names import simplify

NOSE, TAIL_BASE = "nose", "tail_base"
_SPELLINGS = {  # the surest first
    NOSE: "nose snout nose1 nosetip snouttip tipofnose nosepoint nase schnauze nez museau nariz hocico".split(),
    TAIL_BASE: "tailbase basetail baseoftail tailstart starttail tailroot tti tail0 tail1 tail".split(),
}
_ANIMAL = re.compile(r"^(mouse|rat|animal)_(?=[a-z])")
_SIDES = {"l": "left", "r": "right", "left": "left", "right": "right"}
_SIDED = re.compile(
    r"(left|right|[lr](?=_|ear|hip|eye))_?(.+)|(.+?)_?(left|right|(?<=_)[lr]|(?<=ear|hip|eye)[lr])"
)


def usual_names(points: Iterable[str]) -> dict[str, str]:
    """Each point under a name that other labs' files share: `Left Ear`, `l_ear` and `earl` are all `left_ear`."""
    found = dict[str, str]()
    for point in points:
        name = _plain(point)
        found[point if name in found else name] = point
    for usual, spellings in _SPELLINGS.items():
        if spelled := next((x for x in spellings if x in found), None):
            found[usual] = found.pop(spelled)
    return found


def _plain(point: str) -> str:
    name = _ANIMAL.sub("", simplify(point)).replace("center", "centre")
    if sided := _SIDED.fullmatch(name):
        return f"{_SIDES[sided[1] or sided[4]]}_{(sided[2] or sided[3]).replace('_', '')}"
    return name.replace("_", "")
