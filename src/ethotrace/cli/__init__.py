"""The `ethotrace` command. It loads no numerical library until there is work to do."""

from ethotrace.cli.commands import app


def main() -> None:
    app()
