"""The exceptions."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Error(Exception):
    """The base of hushgrid's exceptions."""


class InputError(Error, ValueError):
    """Bad usage or input, or two sides whose settings differ."""


class DeviceError(Error):
    """The GPU or the system failed, or what was asked for is missing."""


class PeerError(Error):
    """The peer never came, is not who it should be, went away or broke the protocol."""


class GuardError(Error):
    """A guard of either side stopped the run before anything was revealed."""


class RowError(Error, ValueError):
    """A result was needed from a row that failed. `status` says why it did."""

    def __init__(self, message: str, status: str) -> None:
        super().__init__(message, status)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[0])


class InputTypeError(InputError, TypeError):
    """An argument of the wrong type."""


def checked(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Have an argument that the native module cannot convert raise `InputError`."""

    @functools.wraps(function)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        try:
            return function(*arguments, **keywords)
        except InputError:
            raise
        except (TypeError, OverflowError, UnicodeError) as error:
            kind = InputTypeError if isinstance(error, TypeError) else InputError
            cause = "; ".join([str(error), *getattr(error, "__notes__", [])])
            raise kind(f"an argument cannot be used: {cause}") from error

    return call
