"""The commands that work on one recording's video."""

from pathlib import Path
from typing import Annotated

import typer

import ethotrace
from ethotrace.cli.clicks import Animal, At, NotAnimal, clicks_of
from ethotrace.cli.options import Layout, Output, Workers
from ethotrace.cli.terminal import perform

# With `readable=False`, a file that may not be read is left to the API, which says what to do about it.
Videos = Annotated[
    list[Path],
    typer.Argument(metavar="VIDEO...", readable=False, help="A video or folder of images, or its parts."),
]
Sources = Annotated[
    list[Path],
    typer.Argument(metavar="STUDY|VIDEO...", readable=False, help="A study, or one recording's videos."),
]
Which = Annotated[str | None, typer.Option(help="Which recording of the study.")]
Gaps = Annotated[
    list[float] | None, typer.Option("--gap", help="Unrecorded seconds; once for each join of parts.")
]
Fps = Annotated[
    float | None, typer.Option(help="The true frame rate, if the video states none or a wrong one.")
]
Background = Annotated[Path | None, typer.Option(help="A picture of the scene without the animal.")]
Tracker = Annotated[
    Path | None,
    typer.Option(metavar="FILE", readable=False, help="A file from `ethotrace teach`, in place of teaching."),
]


def track(
    context: typer.Context,
    videos: Videos,
    output: Output,
    layout: Layout = "plain",
    animal: Animal = None,
    not_animal: NotAnimal = None,
    at: At = None,
    tracker: Tracker = None,
    gaps: Gaps = None,
    fps: Fps = None,
    background: Background = None,
    workers: Workers = None,
) -> None:
    """Find the animal's centre, nose and tail base in every frame of one recording."""
    source = ethotrace.Source(videos, gaps or (), fps, background, clicks_of(context, at), tracker)
    perform(
        lambda progress: ethotrace.track(source, output, layout=layout, workers=workers, progress=progress)
    )


def emesis(
    context: typer.Context,
    videos: Videos,
    output: Output,
    model: Annotated[
        Path | None, typer.Option(help="A file from the models folder of a trained study.")
    ] = None,
    rate: Annotated[
        tuple[float, float] | None, typer.Option(help="Slowest and fastest retch rate in Hz.")
    ] = None,
    threshold: Annotated[float, typer.Option(help="The confidence from which a bout is an episode.")] = 0.5,
    animal: Animal = None,
    not_animal: NotAnimal = None,
    at: At = None,
    tracker: Tracker = None,
    gaps: Gaps = None,
    fps: Fps = None,
    background: Background = None,
    workers: Workers = None,
) -> None:
    """Find the emetic episodes in one recording."""
    source = ethotrace.Source(videos, gaps or (), fps, background, clicks_of(context, at), tracker)
    perform(
        lambda progress: ethotrace.emesis(
            source, output, model=model, rate_hz=rate, threshold=threshold, workers=workers, progress=progress
        )
    )


def sheet(
    context: typer.Context,
    sources: Sources,
    output: Output,
    recording: Which = None,
    animal: Animal = None,
    not_animal: NotAnimal = None,
    at: At = None,
    tracker: Tracker = None,
    gaps: Gaps = None,
    fps: Fps = None,
    background: Background = None,
    workers: Workers = None,
) -> None:
    """Draw a contact sheet (PNG) of outlined frames, to see that tracking is right."""
    source = ethotrace.Source(sources, gaps or (), fps, background, clicks_of(context, at), tracker)
    perform(
        lambda progress: ethotrace.sheet(
            source, output, recording=recording, workers=workers, progress=progress
        )
    )


def overlay(
    context: typer.Context,
    sources: Sources,
    output: Output,
    start: Annotated[float, typer.Option(help="Seconds into the recording.")] = 0,
    end: Annotated[float | None, typer.Option(help="By default, a minute after the start.")] = None,
    recording: Which = None,
    animal: Animal = None,
    not_animal: NotAnimal = None,
    at: At = None,
    tracker: Tracker = None,
    gaps: Gaps = None,
    fps: Fps = None,
    background: Background = None,
    workers: Workers = None,
) -> None:
    """Write a span of video (MP4) with the outline and the retch signal."""
    source = ethotrace.Source(sources, gaps or (), fps, background, clicks_of(context, at), tracker)
    perform(
        lambda progress: ethotrace.overlay(
            source, output, start_s=start, end_s=end, recording=recording, workers=workers, progress=progress
        )
    )


def teach(
    context: typer.Context,
    sources: Sources,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The .npz file to write, if there is no study.")
    ] = None,
    recording: Which = None,
    animal: Animal = None,
    not_animal: NotAnimal = None,
    at: At = None,
    tracker: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", readable=False, help="A saved tracker for the study, in place of teaching."
        ),
    ] = None,
    forget: Annotated[
        bool,
        typer.Option(
            "--forget", help="Remove the clicks of --recording. With none, track the whole study unaided."
        ),
    ] = False,
    gaps: Gaps = None,
    fps: Fps = None,
    workers: Workers = None,
) -> None:
    """Teach the tracker by pointing at the animal, for every recording from the same rig."""
    source = ethotrace.Source(sources, gaps or (), fps, None, clicks_of(context, at), tracker)
    perform(
        lambda progress: ethotrace.teach(
            source, output, recording=recording, forget=forget, workers=workers, progress=progress
        )
    )
