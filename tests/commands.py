"""Running the command in this process."""

import pandas as pd
from typer.testing import CliRunner

from ethotrace.cli.commands import app


def ethotrace(*arguments, fails=False):
    """What the command printed. A traceback fails the test."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == int(fails), result.output
    return result.output


def read(path):
    return pd.read_csv(path, dtype={"recording": str, "animal": str})


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
