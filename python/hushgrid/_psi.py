"""Private set intersection."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _frames, _native
from ._engine import engine
from ._errors import InputError
from ._operation import FilePath


class KeyOptions(TypedDict, total=False):
    """How this side's keys are written, as the command's flags of the same names."""

    date_order: str
    year_pivot: int
    decimal_mark: str
    phone_country: int
    null: str | Sequence[str]


class PsiOptions(KeyOptions, total=False):
    """The command's flags of the same names. `memory` is in bytes, or a size such as "1G"."""

    reveal: str
    protocol: str
    curve: str
    memory: int | str
    temp_dir: FilePath
    input_format: str
    separator: str
    encoding: str
    sheet: str | int
    no_header: bool
    raw: bool


@dataclass
class Settings:
    """What the engine reads."""

    keys: str | Sequence[str]
    answer: str = "rows"
    reveal: str = "both"
    protocol: str = "auto"
    curve: str = "ristretto255"
    memory: int | str = "4G"
    temp_dir: FilePath | None = None
    date_order: str | None = None
    year_pivot: int | None = None
    decimal_mark: str | None = None
    phone_country: int | None = None
    null: str | Sequence[str] = ()
    input_format: str | None = None
    separator: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    no_header: bool = False
    raw: bool = False

    @staticmethod
    def of(keys: str | Sequence[str], answer: str, options: Mapping[str, Any]) -> "Settings":
        """Checked and in the engine's types."""
        known = [option.name for option in fields(Settings)][2:]
        for name in options.keys() - known:
            raise UnknownOption(f"there is no option {name!r}; choose from {', '.join(known)}")
        settings = Settings(_texts("key", keys), answer, **options)
        settings.null = _texts("null", settings.null)
        settings.memory = str(settings.memory)
        settings.sheet = None if settings.sheet is None else str(settings.sheet)
        if not settings.keys:
            raise InputError("name at least one key column")
        return settings


class UnknownOption(InputError, TypeError):
    """A keyword that `psi` does not take."""


def _texts(name: str, value: str | Sequence[str]) -> list[str]:
    texts = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{name} is a string, or a list of strings")
    return texts


@dataclass(frozen=True, eq=False)
class Intersection:
    """What one side learned. Whatever it did not learn is None."""

    rows: Any = field(repr=False)
    """The matching rows, as a table of the kind that was given. None for a file."""
    row_numbers: NDArray[np.int64] | None = field(repr=False)
    """Their positions in the table, from 0 and ascending."""
    shared_keys: int | None
    """The number of distinct keys that both sides have."""
    peer_keys: int
    """The number of distinct keys that the peer brought. Check that it is what was agreed."""
    empty_keys: int
    invalid_keys: int
    duplicates: int
    bytes_sent: int
    bytes_received: int
    protocol: str
    aligned_row_numbers: NDArray[np.int64] | None = field(default=None, repr=False)
    """With `aligned`, their positions in the aligned order, which is that of `rows`."""
    warnings: tuple[str, ...] = ()
    """What may make the answer wrong. Each was also given to `warnings.warn`."""


def psi(
    table: Any,
    key: str | Sequence[str],
    *,
    link: _native.Link | None = None,
    other: Any = None,
    count: bool = False,
    aligned: bool = False,
    output: FilePath | None = None,
    device: str = "auto",
    threads: int | None = None,
    **options: Unpack[PsiOptions],
) -> Intersection:
    """Find the rows whose key the peer has too, and show it no other key.

    `table` is a pandas, Polars or Arrow table, or the path of a file or a folder of parts. `key` is
    "COLUMN[:KIND]", or a list of those, which must all match. Give a `link` to the peer, or the
    `other` table to play both sides. With `count` only `shared_keys` is learned. With `aligned`,
    rows come in the same order on both sides. For a path, `output` names a file for the matching
    rows, in the format of its name.
    """
    if count and (aligned or output is not None):
        raise InputError("count gives no rows, so it takes neither aligned nor output")
    if output is not None and not _is_path(table):
        raise InputError("output is for a file; a frame's matching rows are returned")
    if link is not None and not isinstance(link, _native.Link):
        raise InputError("link is what hushgrid.listen or hushgrid.connect gave")
    if output is not None and not _is_path(output):
        raise InputError("output is a path")
    settings = Settings.of(key, "count" if count else "aligned" if aligned else "rows", options)
    table = table if _is_path(table) else _frames.eager(table)
    ours = open_table(table, settings, output=output)
    theirs = None if other is None else open_table(other, settings, "the other frame")
    found = ours.intersect(engine(device, threads), link, theirs, output)
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=2)

    rows = numbers = in_order = None
    if found.row_numbers is not None:
        in_order = np.frombuffer(found.row_numbers, np.int64)
        numbers = np.sort(in_order) if aligned else in_order
        rows = None if _is_path(table) else _frames.take(table, in_order)
    return Intersection(
        rows,
        numbers,
        found.shared_keys,
        protocol=found.protocol,
        aligned_row_numbers=in_order if aligned else None,
        warnings=tuple(found.warnings),
        **found.counts,
    )


def open_table(
    table: Any, settings: Settings, name: str = "the frame", output: FilePath | None = None
) -> _native.Party:
    """One side's table, ready to be read."""
    if _is_path(table):
        return _native.Party(table, settings, output)
    keys = _frames.keys_as_parquet(_frames.eager(table), settings.keys)
    return _native.Party((name, keys), settings, None)


def _is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)
