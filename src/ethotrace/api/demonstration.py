"""Two small simulated studies, run through the same code as real ones."""

from pathlib import Path

from ethotrace.api.outcome import Outcome, PathLike
from ethotrace.api.studies import run
from ethotrace.errors import InputError
from ethotrace.jobs import Progress, Runner
from ethotrace.simulate.studies import DEMONSTRATIONS

_MARK = ".demo"


def demo(
    folder: PathLike = "ethotrace-demo", *, workers: int | None = None, progress: Progress | None = None
) -> Outcome:
    """Simulate two small studies, and run both. No real animal is in them.

    If the demo was made there before, it is only run again, so nothing that was changed in it is lost.

    Parameters
    ----------
    folder : str or Path
        Where the studies go, each in a folder named after its assay.
    workers, progress
        As for `run`.

    Returns
    -------
    Outcome

    Examples
    --------
    >>> et.demo("practice").headline
    'Simulated two studies and ran them.'
    """
    root = Path(folder)
    studies = {root / name: write for name, write in DEMONSTRATIONS.items()}
    if any(study.exists() for study in studies) and not (root / _MARK).exists():
        raise InputError(
            f"{root} already holds a folder named {' or '.join(DEMONSTRATIONS)}. Name another for the demo."
        )
    root.mkdir(parents=True, exist_ok=True)
    (root / _MARK).touch()
    for study, write in studies.items():
        if not (study / "study.toml").exists():
            write(study, Runner(workers, progress))
    problems = [
        problem for study in studies for problem in run(study, workers=workers, progress=progress).problems
    ]
    reports = "".join(f"\n  {study / 'results' / 'report.html'}" for study in studies)
    where = f"Open the reports in a browser:{reports}"
    return Outcome("Simulated two studies and ran them.", problems=problems, where=where)
