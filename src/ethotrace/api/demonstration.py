"""Two small simulated studies, run through the same code as real ones."""

from pathlib import Path

from ethotrace.api.outcome import Outcome, PathLike
from ethotrace.api.studies import run
from ethotrace.errors import InputError
from ethotrace.jobs import Progress, Runner
from ethotrace.simulate.studies import write_emesis_study, write_watermaze_study

_MARK = ".demo"


def demo(
    folder: PathLike = "ethotrace-demo", *, workers: int | None = None, progress: Progress | None = None
) -> Outcome:
    """Simulate a water-maze study and an emesis study in `folder`, and run both.

    If the demo was made there before, it is only run again, so nothing that was changed in it is lost.
    """
    root = Path(folder)
    studies = maze, cages = root / "watermaze", root / "emesis"
    if any(study.exists() for study in studies) and not (root / _MARK).exists():
        raise InputError(
            f"{root} already holds a folder named watermaze or emesis. Name another for the demo."
        )
    root.mkdir(parents=True, exist_ok=True)
    (root / _MARK).touch()
    if not (maze / "study.toml").exists():
        write_watermaze_study(maze)
    if not (cages / "study.toml").exists():
        write_emesis_study(cages, Runner(workers, progress))
    problems = [
        problem for study in studies for problem in run(study, workers=workers, progress=progress).problems
    ]
    reports = "".join(f"\n  {study / 'results' / 'report.html'}" for study in studies)
    return Outcome(
        f"Simulated two studies and ran them. Open the reports in a browser:{reports}", problems=problems
    )
