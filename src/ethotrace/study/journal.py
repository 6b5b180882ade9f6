"""The labels of a study, under today's names and on today's clocks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ethotrace.model import Span
from ethotrace.study.clocks import Clocks
from ethotrace.study.importing import Offer, earlier_clocks, plan_import
from ethotrace.study.journal_file import Entry, JournalFile, Source
from ethotrace.study.migration import with_clocks
from ethotrace.study.placing import Placer
from ethotrace.study.standing import Standing, standing_of


@dataclass(frozen=True)
class Journal:
    path: Path
    clocks: Clocks = field(default_factory=lambda: Clocks({}))  # with none, labels go by name

    @property
    def file(self) -> JournalFile:
        return JournalFile(self.path)

    def standing(self) -> list[Standing]:
        """The labels that have not been withdrawn, in the order given. Nothing is written."""
        return self.read()[0]

    def read(self) -> tuple[list[Standing], list[Entry]]:
        """The same; and those entries that had no footage and can now be given it."""
        stored = self.file.read()[0]
        entries = with_clocks(stored, self.file, self.clocks)
        tied = [new for old, new in zip(stored, entries, strict=True) if new.clock and not old.clock]
        return standing_of(entries, Placer(self.clocks)), tied

    def labels(self) -> list[Span]:
        """Those whose footage is in the study."""
        return [span for label in self.standing() for span in label.spans]

    def tie(self) -> None:
        """Write down the footage of labels that have none, before a run replaces the evidence for it."""
        if self.read()[1]:
            with self.file.locked():
                self.file.append(amend=self.read()[1])

    def add_file(
        self, name: str, labels: Sequence[Span], *, replace: bool = False
    ) -> tuple[list[Span], list[Span]]:
        """Add the labels of a file of which only the name is known. Returns the new and the withdrawn."""
        return self.add_offer(Offer(Source(name), labels, replace=replace))

    def add_offer(self, offer: Offer) -> tuple[list[Span], list[Span]]:
        """Add the labels of a file, and return those that were new and those that were withdrawn."""
        with self.file.locked():
            standing, tied = self.read()
            new, gone, moved = plan_import(offer, standing, Placer(self.clocks), self.path.parent.parent)
            self.file.append(new, gone, list({entry.key: entry for entry in (*tied, *moved)}.values()))
        return [entry.label for entry in new], [entry.label for entry in gone]

    def earlier_names(self, offer: Offer, names: set[str]) -> set[str]:
        """Those of these names under which the file's labels were imported before."""
        return names & earlier_clocks(offer, self.standing(), self.path.parent.parent).keys()

    def change(self, name: str, add: Sequence[Span], withdraw: Sequence[Span], *, undo: bool = False) -> None:
        """Withdraw and add labels in one step. A change that has been made under this `name` is not made again.

        Where the same label was given twice, an `undo` takes back only the later.
        """
        with self.file.locked():
            if self.file.has_change(name):
                return
            placer, unwanted = Placer(self.clocks), set(withdraw)
            standing, tied = self.read() if withdraw else ([], [])  # a key press need not wait for the rest
            gone = [x for x in standing if unwanted.intersection(x.spans)]
            gone = list({tuple(x.spans): x for x in gone}.values()) if undo else gone
            # Of a span that has come apart, the pieces that were not named stay.
            kept = [
                replace(span, rater=x.entry.label.rater)
                for x in gone
                for span in x.spans
                if span not in unwanted
            ]
            # A page that was opened before a clock changed undoes its labels by the times that it gave them.
            unmet = unwanted.difference(*(x.spans for x in gone))
            gone += [x for x in standing if x.entry.label in unmet and not x.entry.source.path]
            new = [Entry(label, clock=placer.clock(label.recording)) for label in (*kept, *add)]
            self.file.append(new, [x.entry for x in gone], tied, name)
