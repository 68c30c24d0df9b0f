"""The Typer application: shared groups of options, and how errors and Ctrl-C end a command."""

import atexit
import gc
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from typing import Annotated, Any, NamedTuple, get_args

import typer

from fcagraph.cli.terminal import reporting, say
from fcagraph.core.errors import FcaError, OptionError

app = typer.Typer(
    help="Formal concept analysis into a graph database. Start with: fcagraph load TABLE.csv",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Group(NamedTuple):
    """Marks a parameter that stands for all the parameters of a function, and gets its result."""

    gather: Callable[..., Any]


def command(panel: str, *functions: Callable[..., None]) -> None:
    """Add commands, under a heading of `--help`."""
    for function in functions:
        app.command(function.__name__.rstrip("_"), rich_help_panel=panel)(_expanded(function))


def _flattened(function: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(function).parameters.values():
        yield from _flattened(group.gather) if (group := _group(parameter)) else [parameter]


def _group(parameter: inspect.Parameter) -> Group | None:
    return next((mark for mark in get_args(parameter.annotation) if isinstance(mark, Group)), None)


def _called(function: Callable[..., Any], given: dict[str, Any]) -> Any:
    parameters = inspect.signature(function).parameters.items()
    return function(**{name: _called(g.gather, given) if (g := _group(p)) else given[name] for name, p in parameters})


def _expanded(function: Callable[..., None]) -> Callable[..., None]:
    @wraps(function)
    def run(**given: Any) -> None:
        try:
            with reporting():
                _called(function, given)
        except FcaError as error:
            say(f"Error: {error}")
            raise typer.Exit(2 if isinstance(error, OptionError) else 1) from None
        except MemoryError:
            say("Error: Memory ran out. Free some, or mine less with --min-support or --max-layer.")
            raise typer.Exit(1) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            say(f"Error: {error.strerror or error}{place}. Check the path and the free disk space.")
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            say("Stopped.")
            raise typer.Exit(130) from None

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in _flattened(function)]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in keywords}
    return run


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"fcagraph {version('fcagraph')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(200_000)  # A short command would spend a tenth of its time collecting, and find nothing.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="fcagraph")
    except SystemExit as end:
        if end.code != 130:
            raise
        # A normal exit would wait for a database call that has not heard the interruption.
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(130)
