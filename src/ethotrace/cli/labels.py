"""The commands on a study's labels."""

from pathlib import Path
from typing import Annotated

import typer

import ethotrace
from ethotrace.cli.options import Output, Study
from ethotrace.cli.terminal import perform

labels = typer.Typer(help="Bring labels into a study, or take them out.", no_args_is_help=True)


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
