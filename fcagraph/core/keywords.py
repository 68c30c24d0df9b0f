"""The keywords of the public functions, and how a message names one: as a keyword in Python, as a flag in a shell."""

import inspect
import json
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar, get_args

P = ParamSpec("P")
R = TypeVar("R")

_FLAGS = {"decisions": "decision", "without": "not", "new_name": "name", "exactly": "exact"}
"""The flags that are not simply their keyword."""

_in_shell = False
_over_http = ContextVar("over_http", default=False)


@contextmanager
def in_shell() -> Iterator[None]:
    """Within this block, messages are worded for the command line."""
    global _in_shell
    before, _in_shell = _in_shell, True
    try:
        yield
    finally:
        _in_shell = before


@contextmanager
def over_http() -> Iterator[None]:
    """Within this block, messages answer a request, whose parameters are named as keywords are. Threads that are
    started in it need a copy of its `contextvars`.
    """
    before = _over_http.set(True)
    try:
        yield
    finally:
        _over_http.reset(before)


def option(keyword: str, value: object = None) -> str:
    """An option, perhaps with its value, as the reader of a message would type it. A list repeats the flag.

    >>> option("min_support"), option("scale", "Fruit liked=split"), option("header", False)
    ('min_support=', 'scale="Fruit liked=split"', 'header=False')
    >>> with in_shell():
    ...     option("min_support"), option("scale", "Fruit liked=split"), option("header", False)
    ('--min-support', "--scale 'Fruit liked=split'", '--no-header')
    """
    if not _in_shell or _over_http.get():
        text = json.dumps(value, ensure_ascii=False) if isinstance(value, str | list) else value
        return f"{keyword}={'' if value is None else text}"
    flag = _FLAGS.get(keyword, keyword).removeprefix("--").replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    return " ".join(f"--{flag} {shlex.quote(str(one))}" for one in (value if isinstance(value, list) else [value]))


def worded(*, shell: str, python: str, http: str | None = None) -> str:
    """The reader's wording, where a cure is a whole command or call. Over HTTP it is by default that of Python."""
    if _over_http.get():
        return python if http is None else http
    return shell if _in_shell else python


def as_list(names: Iterable[object] | str | int) -> list[str]:
    """Some names as text. One name may stand for a list of one, and a number for the name that was made from it."""
    return list(map(str, names)) if isinstance(names, Iterable) and not isinstance(names, str) else [str(names)]


def keywords_of(*defaults: type) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make real keywords of a function's `**options: Unpack[SomeTypedDict]`, with the defaults of these dataclasses.

    A type checker reads the `TypedDict`. This lets `help` and notebooks show the same, and refuses any other keyword.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        *fixed, gathered = (signature := inspect.signature(function)).parameters.values()
        spelled = [
            inspect.Parameter(name, gathered.KEYWORD_ONLY, annotation=type, default=_default(name, defaults))
            for name, type in get_args(gathered.annotation)[0].__annotations__.items()
        ]
        known = {parameter.name for parameter in (*fixed, *spelled)}

        @wraps(function)
        def checked(*arguments: P.args, **keywords: P.kwargs) -> R:
            if unknown := keywords.keys() - known:
                raise TypeError(f"{function.__qualname__}() got an unexpected keyword argument '{min(unknown)}'")
            return function(*arguments, **keywords)

        checked.__signature__ = signature.replace(parameters=[*fixed, *spelled])  # type: ignore[attr-defined]
        return checked

    return decorate


def _default(name: str, dataclasses: Iterable[type]) -> Any:
    return next(getattr(dataclass, name) for dataclass in dataclasses if hasattr(dataclass, name))
