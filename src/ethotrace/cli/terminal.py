"""Showing progress, outcomes and errors."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from ethotrace.errors import InputError, readable

if TYPE_CHECKING:
    from ethotrace.api.outcome import Outcome
    from ethotrace.jobs import Progress


def perform(work: Callable[["Progress"], "Outcome"]) -> None:
    """Do the work and say how it went. The exit status is 0 only if all of it was done."""
    with readable_errors(), _bars() as progress:
        outcome = work(progress)
    for note in outcome.notes:
        typer.echo(f"Note: {note}", err=True)
    typer.echo(outcome.summary)
    if outcome.problems:
        _fail("\n".join(outcome.problems))


@contextmanager
def readable_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        _fail(readable(error))
    except KeyboardInterrupt:
        typer.echo("Stopped. What was finished is kept for the next run.", err=True)
        raise typer.Exit(130) from None


def interrupt(*_: object) -> None:
    """Ctrl-C. A library can swallow the exception or be slow to tidy up, and all our work may be cut off safely."""

    from rich.console import Console

    def leave() -> None:
        Console(stderr=True).show_cursor()
        os._exit(130)

    timer = threading.Timer(2, leave)
    timer.daemon = True
    timer.start()
    raise KeyboardInterrupt


def _fail(message: str) -> None:
    typer.echo(typer.style("Error: ", fg="red", bold=True) + message, err=True)
    raise typer.Exit(1)


@contextmanager
def _bars() -> Iterator["Progress"]:
    """A bar with the time left on a terminal; in a log, a line now and then."""
    from rich import progress as bars
    from rich.console import Console

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.MofNCompleteColumn()
    display = bars.Progress(
        *columns,
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        speed_estimate_period=600,
        disable=not sys.stderr.isatty(),
    )
    task, started, logged = display.add_task("Starting", total=None), time.monotonic(), time.monotonic()

    def advance(stage: str, done: int, total: int) -> None:
        nonlocal started, logged
        now = time.monotonic()
        if display.disable and not total:
            typer.echo(stage, err=True)
        if not done:
            display.reset(task, total=total, description=stage)
            started = now
        display.update(task, completed=done, total=total, description=stage)
        if display.disable and done and now - logged > 15:
            logged = now
            typer.echo(
                f"{stage}: {done} of {total}, about {(now - started) * (total / done - 1):.0f} s left",
                err=True,
            )

    with display:
        yield advance
