"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Study = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Method = Annotated[str, typer.Option(help="default, or a published method: roda or huang.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes to use. By default, one for each core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send the work to a Dask scheduler.")]
Layout = Annotated[str, typer.Option(help="plain, or deeplabcut for tools that read its CSV files.")]
