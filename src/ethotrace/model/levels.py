"""The levels of a factor: which is the control, and whether they are doses."""

import re
from collections.abc import Collection, Sequence

from ethotrace.model.names import natural_order, simplify

CONTROLS = (
    "control controls ctrl ctl ctr con cont vehicle veh saline sal nacl pbs dmso acsf csf placebo sham untreated naive "
    "water oil baseline scrambled scr gfp egfp yfp eyfp mcherry wt wild_type wildtype"
).split()
"""Names that make a level the reference when none is declared, the likeliest first."""

_DOSE = re.compile(r"\D*?(\d+(?:[.,]\d+)?)\s*(\D*)")
_DOSE_UNITS = re.compile(r"[mµμun]?(g|m|mol|l)(_.*)?|i?u(_.*)?|gy|ppm|", re.IGNORECASE)


def in_natural_order(names: Collection[str]) -> list[str]:
    return sorted(names, key=natural_key)


def natural_key(name: str) -> tuple[list[object], str]:
    return natural_order(name, decimals=True), name


def in_order(names: Collection[str], first: Sequence[str]) -> tuple[str, ...]:
    """Those that are declared `first`, or else the one that is named like a control; and then the rest."""
    ordered = in_natural_order(names)
    leading = [name for name in dict.fromkeys(first) if name in names] or sorted(
        ordered, key=_unlike_a_control
    )[:1]
    return (*leading, *(name for name in ordered if name not in leading))


def _unlike_a_control(name: str) -> tuple[float, int]:
    """`0.9% saline` is a control, and `WT vehicle` more so than `KO vehicle`. `+/+` is the wild type."""
    plain = simplify(name.replace("+/+", " wt ")).replace("wild_type", "wt")
    words = [word for word in plain.split("_") if not word.isdecimal()]
    ranks = [CONTROLS.index(word) for word in words if word in CONTROLS]
    return -len(ranks) / max(1, len(words)), min(ranks, default=0)


def doses_of(factor: str, levels: Sequence[str]) -> list[float] | None:
    """The dose of each level, if there are three or more and they are doses. A control's is zero.

    Bare numbers may only name groups, so they count as doses if one is zero or the factor is called so.
    """
    treated = [level for level in levels if _unlike_a_control(level)[0] > -1]
    found = {level: match for level in treated if (match := _DOSE.fullmatch(level))}
    kinds = {(level[: match.start(1)].casefold(), simplify(match[2])) for level, match in found.items()}
    if len(levels) < 3 or len(found) < max(len(treated), len(levels) - 1):
        return None
    doses = [float(found[level][1].replace(",", ".")) if level in found else 0.0 for level in levels]
    kinds = (
        kinds - {("", "")} if 0 in doses and len(kinds) > 1 else kinds
    )  # a dose of nothing may have no unit
    if len(kinds) != 1 or len(set(doses)) < len(doses):
        return None
    unit = kinds.pop()[1]
    evident = unit or 0 in doses or re.search("dose|dosage|conc", factor)
    return doses if evident and _DOSE_UNITS.fullmatch(unit) else None
