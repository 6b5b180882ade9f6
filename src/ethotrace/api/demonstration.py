"""Two small simulated studies, run through the same code as real ones."""

from concurrent.futures import ThreadPoolExecutor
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
    runner, (first, last) = Runner(workers, progress), studies

    def simulate(study: Path) -> None:
        if not (study / "study.toml").exists():
            studies[study](study, runner)

    simulate(first)
    with ThreadPoolExecutor(1) as aside:  # the workers film the last study while this process runs the first
        filming = aside.submit(simulate, last)
        if runner.processes == 1:
            filming.result()
        problems = list(run(first, workers=1).problems)
    filming.result()
    problems += run(last, workers=workers, progress=progress).problems
    reports = "".join(f"\n  {study / 'results' / 'report.html'}" for study in studies)
    where = f"Open the reports in a browser:{reports}"
    return Outcome("Simulated two studies and ran them.", problems=problems, where=where)
