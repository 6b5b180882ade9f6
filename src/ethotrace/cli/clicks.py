"""Clicks on the command line: `--animal X Y` and `--not-animal X Y`, any number of times, each with its `--at S`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

import ethotrace
from ethotrace.cli.terminal import readable_errors
from ethotrace.errors import InputError

if TYPE_CHECKING:
    from ethotrace.model import Click

_IS_ANIMAL = {"--animal": True, "--not-animal": False}
_WORDS = "ethotrace.words"

# Typer cannot repeat an option of two values, and loses the order of different options. So these two are declared
# for its help and its parser, and `clicks_of` takes their values from the words as they were typed.
Animal = Annotated[
    tuple[float, float] | None,
    typer.Option(metavar="X Y", help="A place on the animal, in pixels from the top left; may be repeated."),
]
NotAnimal = Annotated[
    tuple[float, float] | None,
    typer.Option(metavar="X Y", help="A place on something that is not the animal; may be repeated."),
]
At = Annotated[
    list[float] | None,
    typer.Option(
        metavar="S", help="Seconds into the recording; once for each place, in order. By default 0."
    ),
]


class Pointing(TyperCommand):
    """A command that takes clicks."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = args[: args.index("--")] if "--" in args else args
        ctx.meta[_WORDS] = [part for word in options for part in word.split("=", word.startswith("--"))]
        return super().parse_args(ctx, args)


def clicks_of(context: typer.Context, times_s: list[float] | None) -> list["Click"]:
    words = context.meta[_WORDS]
    places = [(word, words[n + 1 : n + 3]) for n, word in enumerate(words) if word in _IS_ANIMAL]
    with readable_errors():
        if times_s and not places:
            raise InputError("--at is the time of a click, and there is none. Add --animal X Y.")
        if times_s and len(times_s) != len(places):
            raise InputError(
                "Give --at once after each --animal and --not-animal, or not at all: there are "
                f"{len(places)} of those, and {len(times_s)} of --at."
            )
        return [
            _click(*place, at_s) for place, at_s in zip(places, times_s or [0.0] * len(places), strict=True)
        ]


def _click(option: str, values: list[str], at_s: float) -> "Click":
    try:
        x, y = map(float, values)
    except ValueError:
        raise InputError(f"{option} takes two numbers, X and Y, and not {' '.join(values)!r}.") from None
    return ethotrace.Click(x, y, at_s, _IS_ANIMAL[option])
