"""What a file's header says about the animal and the trial."""

from collections.abc import Iterable

from ethotrace.model.names import simplify

_ANIMALS = "animal mouse rat subject fish tier maus ratte souris raton rata dier".split()
_NUMBERED = ("{}", "{}_id", "{}id", "{}_no", "{}_nr", "{}_number", "id_{}")
SPELLINGS = {  # the surest first
    "animal": [*(form.format(word) for word in _ANIMALS for form in _NUMBERED), "id"],
    "group": "group gruppe groupe grupo gruppo groep treatment_group".split(),
    "day": "day jour dia día giorno dag training_day".split(),
    "trial": "trial trial_no trial_nr trial_number versuch essai ensayo prova".split(),
}
_GERMAN = {"tier", "maus", "ratte", "gruppe", "versuch"}  # beside these, `Tag` is a day and no ear tag


def facts_of(variables: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Variables that have a value, under our name for them if we have one."""
    facts = {name: value for name, value in variables if name and value}
    written = {simplify(name): name for name in facts}
    if "tag" in written and "day" not in written and {x.split("_")[0] for x in written} & _GERMAN:
        facts["day"] = facts.pop(written["tag"])
    for ours, spellings in SPELLINGS.items():
        if name := next((written[spelling] for spelling in spellings if spelling in written), None):
            facts[ours] = facts.pop(name)
    return facts
