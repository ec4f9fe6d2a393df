"""The keyword `audit` of every two-party function."""

import functools
import inspect
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from . import _native
from ._errors import GuardError, InputError

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# The first of these that a function has is its input.
_INPUTS = ("table", "folder", "sequence", "input", "store", "credentials")
# These may hold data, so the line has none of them.
_DATA = {*_INPUTS, "other", "other_record", "token", "link", "audit", "output", "options"}


def audited(
    command: str,
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Have a function append a line to the file of its argument `audit`, however it ends."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(function)
        def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
            if keywords.get("audit") is None:
                return function(*arguments, **keywords)
            given = inspect.signature(function).bind(*arguments, **keywords).arguments
            link = given["link"] if isinstance(given.get("link"), _native.Link) else None
            line, exit = _begin(command, given | given.get("options", {}), link), 3
            try:
                result = function(*arguments, **keywords)
                is_beyond = given.get("max_distance") is not None and result is None
                exit = int(is_beyond or (command in ("handshake", "records fetch") and not result))
                return result
            except (GuardError, InputError, TypeError) as error:
                exit = 4 if isinstance(error, GuardError) else 2
                raise
            finally:
                line.end(exit, link is not None and link._has_met)

        return call

    return decorate


@contextmanager
def serving_audited(command: str, **given: Any) -> Iterator[None]:
    """The same for a server, whose line is written when it stops."""
    line, exit = _begin(command, given, None) if given["audit"] else None, 3
    try:
        yield
        exit = 0
    except InputError:
        exit = 2
        raise
    finally:
        if line is not None:
            line.end(exit, exit != 2)


def _begin(command: str, given: dict[str, Any], link: _native.Link | None) -> _native.Audit:
    def path(name: str) -> Any:
        is_text_a_path = name != "sequence" and (name != "other" or command != "align")
        value = given.get(name)
        is_path = isinstance(value, os.PathLike) or (is_text_a_path and isinstance(value, str))
        return value if is_path else None

    if path("audit") is None:
        raise InputError("audit is a path")
    settings = {
        name: value
        for name, value in given.items()
        if name not in _DATA and value is not None and not callable(value)
    }
    if "method" in settings:
        command = f"{command} {settings.pop('method')}"
    peer = link._peer if link else given.get("peer", given.get("connect"))
    files = [
        file
        for name in ("other", "output", "program", "identity", "secret", "counts", "credentials")
        if (file := path(name))
    ]
    indexes = given.get("index", ())
    files += [indexes] if path("index") else indexes
    input = next(filter(None, map(path, _INPUTS)), None)
    try:
        text = json.dumps(settings, default=str, allow_nan=False)
    except ValueError as error:
        raise InputError(f"a setting cannot be logged: {error}") from None
    return _native.Audit(path("audit"), command, peer, text, input, files)
