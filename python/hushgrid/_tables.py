"""What the jobs on tables share: their options, and handing a table to the engine."""

import logging
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from decimal import Decimal
from typing import Any, TypeAlias, TypedDict

from . import _frames, _native
from ._errors import InputError
from ._operation import FilePath

Columns: TypeAlias = str | Sequence[str]
Bounds: TypeAlias = str | tuple[int | float | Decimal | None, int | float | Decimal | None]
NativeTable: TypeAlias = FilePath | tuple[str, bytes]

# A run that sends this much is announced before it starts.
_LONG_RUN_BYTES = 10_000_000


class KeyOptions(TypedDict, total=False):
    """How this side's keys are written, as the command's flags of the same names."""

    date_order: str
    year_pivot: int
    decimal_mark: str
    phone_country: int
    null: Columns


class GuardedOptions(KeyOptions, total=False):
    """With the guards. `peer_keys` is "MIN:MAX", or a pair in which None leaves an end open."""

    peer_keys: Bounds
    min_shared: int


class OwnOptions(KeyOptions, total=False):
    """The command's flags of the same names. `memory` is in bytes, or a size such as "1G".

    `progress` is called from another thread with a stage, the work done, and the stage's total.
    """

    memory: int | str
    temp_dir: FilePath
    input_format: str
    separator: str
    encoding: str
    sheet: str | int
    no_header: bool
    raw: bool
    progress: Callable[[str, int, int], object]


class TableOptions(OwnOptions, GuardedOptions, total=False):
    """Those, and the guards."""


@dataclass
class Settings:
    """What the engine reads."""

    keys: Sequence[str]
    answer: str = "rows"
    reveal: str = "both"
    protocol: str = "auto"
    security: str | None = None
    curve: str = "ristretto255"
    memory: int | str | None = None
    temp_dir: FilePath | None = None
    date_order: str | None = None
    year_pivot: int | None = None
    decimal_mark: str | None = None
    phone_country: int | None = None
    null: Columns = ()
    input_format: str | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    no_header: bool = False
    raw: bool = False
    peer_keys: Bounds | None = None
    min_shared: int = 0
    progress: Callable[[str, int, int], object] | None = None

    @staticmethod
    def of(
        keys: Columns, answer: str, options: Mapping[str, Any], but: Sequence[str] = ()
    ) -> "Settings":
        """Checked and in the engine's types. The job takes every option `but` those named."""
        known = [option.name for option in fields(Settings)[2:] if option.name not in but]
        for name in options.keys() - known:
            raise UnknownOption(f"there is no option {name!r}; choose from {', '.join(known)}")
        settings = Settings(texts("key", keys), answer, **options)
        settings.null = texts("null", settings.null)
        settings.memory = None if settings.memory is None else str(settings.memory)
        settings.sheet = None if settings.sheet is None else str(settings.sheet)
        settings.peer_keys = bounds("peer_keys", settings.peer_keys)
        if not settings.keys:
            raise InputError("name at least one key column")
        if not (settings.progress is None or callable(settings.progress)):
            raise InputError("progress is a function of a stage, the work done, and its total")
        return settings

    @staticmethod
    def announce(size: int) -> None:
        """Log the bytes that a large run is about to send."""
        if size >= _LONG_RUN_BYTES:
            logging.getLogger("hushgrid").info("about %.0f MB will cross the link", size / 1e6)


class UnknownOption(InputError, TypeError):
    """A keyword that a job does not take."""


def texts(name: str, value: Columns) -> list[str]:
    """One string or several, as a list."""
    found = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(text, str) for text in found):
        raise InputError(f"{name} is a string, or a list of strings")
    return found


def bounds(name: str, value: Bounds | None) -> str | None:
    """A pair as the command spells it."""
    if value is None or isinstance(value, str):
        return value
    try:
        low, high = ("" if end is None else f"{Decimal(str(end)):f}" for end in value)
    except (TypeError, ValueError, ArithmeticError):
        raise InputError(f'{name} is a pair of numbers, or a string such as "0:100"') from None
    return f"{low}:{high}"


def is_path(table: object) -> bool:
    """Whether it names a file, and is no frame."""
    return isinstance(table, str | os.PathLike)


def eager(table: Any) -> Any:
    """A path, or a frame whose rows stay as they are."""
    return table if is_path(table) else _frames.eager(table)


def check_route(link: object, other: object, output: object) -> None:
    """Refuse what would otherwise be found only after the table is read."""
    if link is not None and not isinstance(link, _native.Link):
        raise InputError("link is what hushgrid.listen or hushgrid.connect gave")
    if (link is None) == (other is None):
        raise InputError("give either link, to reach a peer, or other, to play both sides")
    if output is not None and not is_path(output):
        raise InputError("output is a path")


def native(
    table: Any, keys: Sequence[str], more: Sequence[str] = (), name: str = "the frame"
) -> NativeTable:
    """A path, or a frame's `keys` and those that it has of `more` columns."""
    if isinstance(table, str | os.PathLike):
        return table
    return name, _frames.keys_as_parquet(_frames.eager(table), keys, more)


def native_other(
    other: Any, names: Columns | None, keys: Sequence[str], more: Sequence[str] = ()
) -> tuple[NativeTable, list[str]] | None:
    """The other table, and its `names` for this side's `keys`."""
    if other is None and names is not None:
        raise InputError("with_key names the columns of other")
    names = texts("with_key", () if names is None else names)
    return None if other is None else (native(other, names or keys, more, "the other frame"), names)


def warn(found: Sequence[str]) -> tuple[str, ...]:
    """Give warnings at the line that called an audited function."""
    for warning in found:
        warnings.warn(warning, stacklevel=4)
    return tuple(found)
