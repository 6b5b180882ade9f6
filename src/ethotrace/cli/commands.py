"""The commands and their options. Each is one call into the API."""

from pathlib import Path
from typing import Annotated

import typer

import ethotrace
from ethotrace.assays.registry import ASSAYS
from ethotrace.cli.terminal import perform, readable_errors

app = typer.Typer(
    help="Scored behaviour and sound statistics from recordings of laboratory animals.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
labels = typer.Typer(help="Bring labels into a study, or take them out.", no_args_is_help=True)
app.add_typer(labels, name="labels")

# `readable=False` below leaves a file that cannot be opened to its reader, whose message gives a remedy.
Study = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Method = Annotated[str, typer.Option(help="default, or a published method: roda or huang.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes to use. By default, one for each core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send the work to a Dask scheduler.")]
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
Layout = Annotated[str, typer.Option(help="plain, or deeplabcut for tools that read its CSV files.")]


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"ethotrace {version('ethotrace')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("ethotrace-demo"), workers: Workers = None
) -> None:
    """Simulate a water-maze study and an emesis study, and run both."""
    perform(lambda progress: ethotrace.demo(folder, workers=workers, progress=progress))


@app.command()
def init(
    study: Study,
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE_OR_DIR...",
            readable=False,
            help="Videos, images, exports, your own sheet of animals and groups, or an Rtrack or RODA project.",
        ),
    ],
    assay: Annotated[str, typer.Option(help=f"One of {', '.join(ASSAYS)}.")],
    pattern: Annotated[
        str | None, typer.Option(help="What names hold, such as {group}_{animal}_d{day}_t{trial}.")
    ] = None,
    width_cm: Annotated[float | None, typer.Option(help="The arena's real width.")] = None,
    fps: Annotated[float | None, typer.Option(help="The frame rate, for files that have no times.")] = None,
    point: Annotated[str | None, typer.Option(help="Which body part, for exports that have several.")] = None,
    individual: Annotated[
        str | None, typer.Option(help="Which animal, for exports that have several.")
    ] = None,
) -> None:
    """Make a study folder from a lab's files, or add files to one."""
    perform(
        lambda progress: ethotrace.init(
            study,
            sources,
            assay=assay,
            pattern=pattern,
            width_cm=width_cm,
            fps=fps,
            point=point,
            individual=individual,
            progress=progress,
        )
    )


@app.command()
def check(study: Study) -> None:
    """List every problem in the design table, the geometry and the tracks."""
    perform(lambda progress: ethotrace.check(study, progress=progress))


@app.command("open")
def open_app(
    study: Study,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8765, or any that is free.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Show it in the web browser.")] = True,
) -> None:
    """Set up, label and review a study in the browser."""
    from ethotrace.web.server import serve

    with readable_errors():
        serve(
            study,
            port,
            lambda address: typer.echo(f"The app is at {address} until you press Ctrl-C."),
            browser=browser,
        )


@app.command()
def run(
    study: Study, method: Method = "default", workers: Workers = None, scheduler: Scheduler = None
) -> None:
    """Do whatever is out of date, and write the study's results."""
    perform(
        lambda progress: ethotrace.run(
            study, method=method, workers=workers, scheduler=scheduler, progress=progress
        )
    )


@app.command()
def train(
    study: Study, method: Method = "default", workers: Workers = None, scheduler: Scheduler = None
) -> None:
    """Fit a model to the study's labels, for `run` to use from then on."""
    perform(
        lambda progress: ethotrace.train(
            study, method=method, workers=workers, scheduler=scheduler, progress=progress
        )
    )


@app.command()
def validate(
    study: Study, method: Method = "default", workers: Workers = None, scheduler: Scheduler = None
) -> None:
    """Predict each animal's labels with a model that never saw that animal."""
    perform(
        lambda progress: ethotrace.validate(
            study, method=method, workers=workers, scheduler=scheduler, progress=progress
        )
    )


@app.command()
def convert(
    file: Annotated[Path, typer.Argument(metavar="FILE", readable=False, help="Any tracker's export.")],
    output: Output,
    fps: Annotated[float | None, typer.Option(help="The frame rate, for a file that counts frames.")] = None,
    point: Annotated[str | None, typer.Option(help="Which body part. By default, the centre.")] = None,
    individual: Annotated[str | None, typer.Option(help="Which animal, if there are several.")] = None,
    trial: Annotated[int | None, typer.Option(help="Which trial or arena of the file, from 1.")] = None,
    likelihood: Annotated[
        float | None, typer.Option(help="Points under this are lost. By default 0.6, or 0 for SLEAP.")
    ] = None,
    columns: Annotated[
        tuple[str, str, str] | None,
        typer.Option(metavar="T X Y", help="Names or numbers of the columns to read."),
    ] = None,
    layout: Layout = "plain",
) -> None:
    """Turn any tracker's export into a table of time_s, x and y."""
    perform(
        lambda _: ethotrace.convert(
            file,
            output,
            fps=fps,
            point=point,
            individual=individual,
            trial=trial,
            likelihood=likelihood,
            columns=columns,
            layout=layout,
        )
    )


@app.command()
def track(
    videos: Videos,
    output: Output,
    layout: Layout = "plain",
    gaps: Gaps = None,
    fps: Fps = None,
    background: Background = None,
    workers: Workers = None,
) -> None:
    """Find the animal's centre, nose and tail base in every frame of one recording."""
    source = ethotrace.Source(videos, gaps or (), fps, background)
    perform(
        lambda progress: ethotrace.track(source, output, layout=layout, workers=workers, progress=progress)
    )


@app.command()
def emesis(
    videos: Videos,
    output: Output,
    model: Annotated[
        Path | None, typer.Option(help="A file from the models folder of a trained study.")
    ] = None,
    rate: Annotated[
        tuple[float, float] | None, typer.Option(help="Slowest and fastest retch rate in Hz.")
    ] = None,
    threshold: Annotated[float, typer.Option(help="The confidence from which a bout is an episode.")] = 0.5,
    gaps: Gaps = None,
    fps: Fps = None,
    background: Background = None,
    workers: Workers = None,
) -> None:
    """Find the emetic episodes in one recording."""
    source = ethotrace.Source(videos, gaps or (), fps, background)
    perform(
        lambda progress: ethotrace.emesis(
            source, output, model=model, rate_hz=rate, threshold=threshold, workers=workers, progress=progress
        )
    )


@app.command()
def compare(
    table: Annotated[
        Path,
        typer.Argument(
            metavar="TABLE.csv",
            readable=False,
            help="Measures, with the animal and perhaps phase, day and trial.",
        ),
    ],
    by: Annotated[
        list[str], typer.Option(metavar="COLUMN", help="A column that names groups; once for each.")
    ],
    output: Output,
    strata: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A column such as cohort to allow for; once for each."),
    ] = None,
    reference: Annotated[
        list[str] | None, typer.Option(metavar="GROUP", help="The group that the others are compared with.")
    ] = None,
    order: Annotated[
        list[str] | None, typer.Option(metavar="GROUP", help="The groups in order; once for each.")
    ] = None,
    paired: Annotated[
        bool, typer.Option("--paired", help="An animal in several groups is one animal.")
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Cages or litters, whose animals are not independent."),
    ] = None,
    primary: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A primary measure, for a family of its own.")
    ] = None,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="A measure to test, in place of all; once for each."),
    ] = None,
    summary: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Also write n, mean, SD, SEM and median.")
    ] = None,
) -> None:
    """Compare groups on the measures in a table, with the animal as the unit."""
    perform(
        lambda _: ethotrace.compare(
            table,
            by,
            output,
            strata=strata or (),
            reference=reference,
            order=order or (),
            paired=paired,
            cluster=cluster,
            primary=primary or (),
            measures=measure or (),
            summary=summary,
        )
    )


@app.command()
def sheet(
    sources: Sources,
    output: Output,
    recording: Which = None,
    gaps: Gaps = None,
    fps: Fps = None,
    background: Background = None,
    workers: Workers = None,
) -> None:
    """Draw a contact sheet (PNG) of outlined frames, to see that tracking is right."""
    source = ethotrace.Source(sources, gaps or (), fps, background)
    perform(
        lambda progress: ethotrace.sheet(
            source, output, recording=recording, workers=workers, progress=progress
        )
    )


@app.command()
def overlay(
    sources: Sources,
    output: Output,
    start: Annotated[float, typer.Option(help="Seconds into the recording.")] = 0,
    end: Annotated[float | None, typer.Option(help="By default, a minute after the start.")] = None,
    recording: Which = None,
    gaps: Gaps = None,
    fps: Fps = None,
    background: Background = None,
    workers: Workers = None,
) -> None:
    """Write a span of video (MP4) with the outline and the retch signal."""
    source = ethotrace.Source(sources, gaps or (), fps, background)
    perform(
        lambda progress: ethotrace.overlay(
            source, output, start_s=start, end_s=end, recording=recording, workers=workers, progress=progress
        )
    )


@labels.command("import")
def import_labels(
    study: Study,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            readable=False,
            help="A plain table, a BORIS project, or an export from BORIS or The Observer XT.",
        ),
    ],
    recording: Annotated[
        str | None, typer.Option(help="Whose labels they are, if the file does not say.")
    ] = None,
    subject: Annotated[str | None, typer.Option(help="Take only this subject's events.")] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD=NEW", help="Give a behaviour another name; may be repeated."),
    ] = None,
    rater: Annotated[str | None, typer.Option(help="Who scored them, if the file does not say.")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Withdraw the rows that this file had and no longer has.")
    ] = False,
) -> None:
    """Add a file's labels to the study."""
    names = {old: new for old, _, new in (pair.partition("=") for pair in rename or ())}
    perform(
        lambda _: ethotrace.import_labels(
            study, file, recording=recording, subject=subject, rename=names, rater=rater, replace=replace
        )
    )


@labels.command("attach")
def attach_labels(
    study: Study,
    recording: Annotated[
        str, typer.Argument(metavar="RECORDING", help="The name under which they were given.")
    ],
    to: Annotated[str | None, typer.Option(help="Today's name, if that has changed too.")] = None,
    keep_times: Annotated[
        bool, typer.Option("--keep-times", help="The times as given are right for today's clock.")
    ] = False,
) -> None:
    """Give a recording's labels to a file that was encoded or exported again."""
    perform(lambda _: ethotrace.attach_labels(study, recording, to=to, keep_times=keep_times))


@labels.command("withdraw")
def withdraw_labels(
    study: Study,
    file: Annotated[Path, typer.Argument(metavar="FILE", readable=False, help="Some rows of an export.")],
) -> None:
    """Withdraw the labels that a table lists."""
    perform(lambda _: ethotrace.withdraw_labels(study, file))


@labels.command("export")
def export_labels(
    study: Study,
    output: Output,
    layout: Annotated[str, typer.Option(help="plain, or boris for its aggregated events.")] = "plain",
) -> None:
    """Write the study's labels as one table."""
    perform(lambda _: ethotrace.export_labels(study, output, layout=layout))
