"""Which of a study's labels count, under which names, and what must be said about the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ethotrace.model import SCORED, Span, Spans
from ethotrace.model.names import listed, plural, simplify
from ethotrace.model.spans import topics_of, watched_for, with_watched
from ethotrace.scoring.matching import LATEST_PRESS_S
from ethotrace.scoring.stretches import settle
from ethotrace.study.folder import StudyFolder
from ethotrace.study.journal_file import Source
from ethotrace.study.models import BEHAVIOURS
from ethotrace.study.standing import Standing
from ethotrace.study.watching import ASSAYS_OWN, watched_in

IGNORE = "ignore"  # under [labels] in study.toml, what a name means if it is none of the study's concern
MOST_NAMED = 3


def renamed(labels: Iterable[Span], meanings: Mapping[str, str]) -> list[Span]:
    """The labels under the names that `[labels]` gives them, without those that it ignores."""
    if not meanings:
        return list(labels)
    new, found = with_watched({simplify(old): simplify(meant) for old, meant in meanings.items()}), []
    for label in labels:
        meant = (
            [new[simplify(label.label)]]
            if simplify(label.label) in new
            else [new.get(x, x) for x in label.answers]
        )
        if answers := dict.fromkeys(x for x in meant if x not in (IGNORE, watched_for(IGNORE))):
            found.append(replace(label, label="+".join(answers)))
    return found


@dataclass(frozen=True)
class Labels:
    """The journal as it was read once, for one piece of work."""

    study: StudyFolder
    standing: Sequence[Standing]

    @classmethod
    def of(cls, study: StudyFolder) -> "Labels":
        return cls(study, study.journal.standing())

    def spans_of(self, labels: Iterable[Standing]) -> list[Span]:
        return renamed((span for x in labels for span in x.spans), self.study.settings.labels)

    @cached_property
    def keyed(self) -> list[tuple[str, Span]]:
        """Every label in the order given, after its key in the journal."""
        return [(x.entry.key, span) for x in self.standing for span in self.spans_of([x])]

    @cached_property
    def given(self) -> list[Span]:
        """Those of the assay's own kind, in the order given."""
        own = [(key, x) for key, x in self.keyed if self.study.assay.detectors and not self._is_behaviour(x)]
        return [
            x for key, x in own if x.label != SCORED or ASSAYS_OWN in self._watched.get(key, {ASSAYS_OWN})
        ]

    @cached_property
    def behaviours(self) -> Spans:
        """Those of the lab's own behaviours, with the spans that were watched for them, which are their vocabulary."""
        named, names, own = {key for key, x in self.keyed if self._is_behaviour(x)}, self._names, []
        for key, x in self.keyed:
            if key in named:
                own.append(x)
            elif names and x.label == SCORED:
                watched = self._watched.get(key, () if self.study.assay.events else names)
                some = [replace(x, label=watched_for(name)) for name in names if name in watched]
                own += [x] if len(some) == len(names) else some
        return Spans(own, vocabulary=names)

    @cached_property
    def _names(self) -> list[str]:
        """Of the lab's own behaviours: those that are declared, and then those that are labelled."""
        labelled = (name for _, x in self.keyed if self._is_behaviour(x) for name in topics_of(x))
        return list(dict.fromkeys([*self._declared, *labelled]))

    @cached_property
    def _watched(self) -> dict[str, set[str]]:
        """By the key of a label: what the `scored` spans of its file were watched for, if that names anything."""
        files = {x.entry.key: x.entry.source for x in self.standing}
        named, scored = defaultdict[Source, set[str]](set), set[str]()
        for key, x in self.keyed:
            names = topics_of(x) if self._is_behaviour(x) else [ASSAYS_OWN] * (x.label != SCORED)
            if files[key].path:
                named[files[key]].update(names)
            if x.label.startswith(watched_for("")):
                scored.update(names)
        for source in {files[key] for key, x in self.keyed if x.label == SCORED}:
            scored |= named.get(source, set())
        watched = watched_in(named, set(self._names) - scored)
        return {key: watched[source] for key, source in files.items() if watched.get(source)}

    @property
    def has_behaviours(self) -> bool:
        """Whether any are named, labelled or in a model; or the assay has nothing else to measure."""
        assay, trained = self.study.assay, self.study.model_path(BEHAVIOURS).exists()
        return bool(self.behaviours.vocabulary) or trained or not (assay.detectors or assay.needs_arena)

    @cached_property
    def _declared(self) -> list[str]:
        return [simplify(name) for name in self.study.settings.behaviours.names]

    def _is_behaviour(self, label: Span) -> bool:
        names = topics_of(label)
        return bool(names) and (not self.study.assay.detectors or set(names) <= set(self._declared))

    @property
    def imported(self) -> set[Span]:
        return set(self.spans_of(x for x in self.standing if x.entry.source.path))

    @cached_property
    def counted(self) -> list[Span]:
        """What the assay is given. Verdicts on events are weighed by the assay, which knows what they meant."""
        if self.study.assay.events:
            known = [x for x in self.given if x.label in self.study.assay.vocabulary]
            return sorted(known, key=lambda label: label.rater)
        return list(settle(self.given).labels)

    def listed_with(self) -> list[Span]:
        """Labels that do not count, but were imported with one of the same span that does: a trial's other classes."""
        counted, rows = set(self.counted), dict[tuple[int, Span], list[Span]]()
        for label in self.standing:
            for span in self.spans_of([label]):
                rows.setdefault((label.entry.line, replace(span, label="")), []).append(span)
        listed_together = [own for own in rows.values() if counted.intersection(own)]
        return [x for own in listed_together for x in own if x not in counted and x.label != SCORED]

    @cached_property
    def _unknown(self) -> Spans:
        assay = self.study.assay
        return Spans(x for x in self.given if assay.events and x.label not in assay.vocabulary)

    @cached_property
    def problems(self) -> dict[str, str]:
        """By recording: why its events cannot be counted. In a `scored` span, an unknown name would count as none."""
        scored, found = Spans(self.given).labelled(SCORED), {}
        for name, own in self._unknown.by_recording.items():
            watched = scored.of(name).intervals()
            if inside := [
                x for x in own if watched.covered_s(x.start_s - LATEST_PRESS_S, x.end_s + 1e-3) > 0
            ]:
                found[name] = f"its `{SCORED}` time has labels of an unknown name. {self._remedy(inside)}"
        return found

    def notes(self) -> list[str]:
        passed = self.problems.keys() | {r.id for r in self.study.recordings if r.exclusion}
        unknown = [x for x in self._unknown if x.recording not in passed]
        unused = f"Not used: {plural(len(unknown), 'label')} of an unknown name."
        return [
            *absence_notes(self.study, self.standing),
            *([f"{unused} {self._remedy(unknown)}"] if unknown else []),
        ]

    def _remedy(self, labels: Sequence[Span]) -> str:
        return naming_remedy(self.study, sorted({x.label for x in labels}))


def naming_remedy(study: StudyFolder, names: Sequence[str]) -> str:
    key, event = (
        simplify(names[0]),
        study.assay.events.label if study.assay.events else study.assay.vocabulary[0],
    )
    return (
        f"Say what is meant by {', '.join(f'`{x}`' for x in names)} under [labels] in study.toml, with a line such as "
        f'{key} = "{event}" or, for another behaviour, {key} = "{IGNORE}". To score that one too, list it as '
        f'names = ["{key}"] under [behaviours].'
    )


def absence_notes(study: StudyFolder, standing: Sequence[Standing]) -> list[str]:
    """A sentence for each reason why labels are kept and not used."""
    names = {r.id for r in study.recordings}
    waiting = dict[str, list[Standing]]()
    for x in standing:
        if not x.spans:
            unsure = x.entry.clock and not x.entry.clock.files[0].sha256
            reason = "unlisted" if x.entry.label.recording not in names else "unsure" if unsure else "changed"
            waiting.setdefault(reason, []).append(x)
    notes = []
    for reason, own in waiting.items():
        counts = Counter(x.entry.label.recording for x in own)
        files = listed(list(dict.fromkeys(name for x in own for name in x.absent)), MOST_NAMED)
        command = f"`ethotrace labels attach STUDY {next(iter(counts)) if len(counts) == 1 else 'RECORDING'}"
        why = {
            "unlisted": f"recordings.csv lists neither the name nor the footage. If a new file shows the same, use "
            f"{command} --to NEW_NAME`.",
            "unsure": "the recording's row or files changed before the labels were tied to footage, so their clock is "
            f"not known. If their times are right for today's footage, use {command}`.",
            "changed": f"they were given on {files}, and no recording now has that footage. If it was only encoded or "
            f"exported again, use {command}`.",
        }[reason]
        notes.append(
            f"Kept but not used: {plural(len(own), 'label')} of {listed(list(counts), 10)}, because {why}"
        )
    return notes


def waiting_label(label: Standing, names: set[str]) -> Span:
    """A label that has no footage, for an export: under a name that cannot be taken for one of today's."""
    given = label.entry.label
    return (
        replace(given, recording=f"{given.recording} (absent footage)") if given.recording in names else given
    )
