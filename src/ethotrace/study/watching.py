"""What a file's plain `scored` spans were watched for.

Labs export a file for each recording, or one for each behaviour. In the first, a behaviour that is not marked did not
happen. In the second, nobody looked for it. What tells them apart is whether any file names two behaviours together.
"""

from collections.abc import Mapping, Set
from typing import TypeVar

ASSAYS_OWN = ""  # stands for all the labels of an assay's own kind
File = TypeVar("File")


def watched_in(named: Mapping[File, Set[str]], unscored: Set[str]) -> dict[File, set[str]]:
    """For each file that names anything: those names, and all that are scored along with them in other files.

    Behaviours that are `unscored` have no watched time of their own, and so take that of other behaviours.
    """
    together = list[set[str]]()
    for names in filter(None, named.values()):
        joined = set(names).union(*(x for x in together if x & names))
        together = [*(x for x in together if not x & names), joined]
    return {
        file: x if x == {ASSAYS_OWN} else x | unscored
        for file, names in named.items()
        for x in together
        if x & names
    }
