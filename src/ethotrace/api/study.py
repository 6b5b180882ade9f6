"""A study folder, opened to be read."""

from pathlib import Path

import pandas as pd

from ethotrace.api.outcome import PathLike
from ethotrace.api.sources import Source
from ethotrace.io.video.images import numbered_images
from ethotrace.jobs import Runner
from ethotrace.model import Arena, Design, Spans, Track
from ethotrace.model.names import plural
from ethotrace.model.recording import design_table
from ethotrace.paths.registration import levelled
from ethotrace.study.folder import StudyFolder
from ethotrace.study.provenance import outdated
from ethotrace.study.saved import Results
from ethotrace.study.tracks import track_of, with_arena


class Study:
    """A study's design, cleaned tracks, labels and results. It changes none of them.

    The two files of the study are read once, when it is opened. Labels and results are read each time.

    Parameters
    ----------
    folder : str or Path

    Examples
    --------
    >>> study = et.Study("MAZE")
    >>> study
    Study('MAZE': watermaze, 16 recordings, group: control, lesion)
    >>> name = study.recordings["recording"][0]
    >>> ax = et.plot.track(study.track(name), study.arena(name), study.results.timeline.of(name))
    """

    def __init__(self, folder: PathLike) -> None:
        self._opened = StudyFolder.open(Path(folder))

    def __fspath__(self) -> str:
        """So that a study can be passed to `run` and the others in place of its folder."""
        return str(self._opened.folder)

    def __repr__(self) -> str:
        opened, design = self._opened, self.design
        groups = f", {design.by}: {', '.join(design.levels)}" if design.levels else ""
        count = plural(len(opened.recordings), "recording")
        return f"Study({str(opened.folder)!r}: {self.assay}, {count}{groups})"

    @property
    def assay(self) -> str:
        """The name that `study.toml` gives."""
        return self._opened.settings.assay

    @property
    def recordings(self) -> pd.DataFrame:
        """A row for each recording, with its name and its design as text."""
        return design_table(self._opened.recordings)

    @property
    def design(self) -> Design:
        """The groups that `[compare]` declares, over the recordings that are not excluded."""
        opened = self._opened
        return opened.design_of(opened.with_phases(opened.included))

    @property
    def labels(self) -> Spans:
        """What people scored, in the order in which it was given."""
        return Spans(self._opened.journal.labels(), vocabulary=self._opened.assay.vocabulary)

    @property
    def results(self) -> Results:
        """The tables, figures and spans of the last run."""
        return Results(self._opened.results)

    @property
    def outdated(self) -> list[str]:
        """A sentence for each result that the study's files would no longer give."""
        return outdated(self._opened, Runner(1))

    def track(self, recording: str) -> Track:
        """A recording's track as `run` has it: cut to its window, with impossible points marked as lost.

        It is in the units of its arena. A video that has not been tracked yet is tracked now, into the cache.
        """
        return track_of(self._opened, self._opened.recording(recording), anew=True)[0]

    def arena(self, recording: str) -> Arena | None:
        """A recording's arena, from `study.toml` or else from its file's header. It is the one that `track` lies in."""
        own = with_arena(self._opened, self._opened.recording(recording))
        if own.arena and (own.arena.anchors or any(zone.at for zone in own.arena.zones)):
            return track_of(self._opened, own, anew=True)[1]
        return own.arena and levelled(own.arena).arena


def study_in(source: Source) -> StudyFolder | None:
    """Any lone folder is taken for a study, unless it is one of numbered images."""
    if len(source.videos) != 1 or not (path := Path(source.videos[0])).is_dir():
        return None
    return StudyFolder.open(path) if (path / "study.toml").exists() or not numbered_images(path) else None
