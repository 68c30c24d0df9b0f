"""The Typer application: shared groups of options, and how errors and Ctrl-C end a command."""

import atexit
import gc
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from functools import wraps
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, get_args

import typer

from fcagraph.cli.failures import Failure
from fcagraph.cli.output import Format
from fcagraph.cli.terminal import reporting
from fcagraph.core.errors import FcaError
from fcagraph.core.memory import require_address_space

app = typer.Typer(
    help="Formal concept analysis into a graph database. Start with: fcagraph load TABLE.csv",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
    context_settings={"help_option_names": ["-h", "--help"]},
)
_QUIET = inspect.Parameter(
    "quiet",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, typer.Option("--quiet", "-q", help="No notes and no progress; errors only.")],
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
    def run(quiet: bool, **given: Any) -> None:
        in_json = given.get("format") == Format.JSON
        with reporting(quiet=quiet, hold=in_json and not sys.stderr.isatty()):
            try:
                require_address_space()
                _called(function, given)
                sys.stdout.flush()
            except BrokenPipeError:
                raise
            except (FcaError, MemoryError, OSError, KeyboardInterrupt) as error:
                (failure := Failure.of(error)).report(in_json=in_json)
                raise typer.Exit(failure.status) from None

    keywords = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*_flattened(function), _QUIET)]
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
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # The shell has closed it.
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    status = _status(sys.argv[1:])
    try:
        sys.stdout.flush()
    except OSError:  # That has been reported, and Python would report it again as it ends.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if status == 130:  # A normal exit would wait for a database call that has not heard the interruption.
        os._exit(status)
    sys.exit(status)


def _status(arguments: list[str]) -> int:
    in_json = "--format=json" in arguments or ("--format", "json") in pairwise(arguments)
    if called := [known for known in app.registered_commands if [known.name] == arguments[:1]]:
        app.registered_commands = called  # Typer would spend longer on the others' options than a query takes.
    try:
        return app(arguments, prog_name="fcagraph", standalone_mode=not in_json) or 0
    except typer.TyperException as error:
        Failure("option", error.format_message(), 2).report(in_json=True)
        return 2
    except SystemExit as end:
        return int(end.code or 0)
