"""Private set intersection."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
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
    decimal_mark: str
    phone_country: int
    null: str | Sequence[str]


class PsiOptions(KeyOptions, total=False):
    """The command's flags of the same names. `memory` is in bytes."""

    reveal: str
    protocol: str
    curve: str
    memory: int
    temp_dir: FilePath
    input_format: str
    separator: str
    encoding: str
    raw: bool


@dataclass
class Settings:
    """What the engine reads."""

    keys: str | Sequence[str]
    answer: str = "rows"
    reveal: str = "both"
    protocol: str = "auto"
    curve: str = "ristretto255"
    memory: int = 4 << 30
    temp_dir: FilePath | None = None
    date_order: str | None = None
    decimal_mark: str | None = None
    phone_country: int | None = None
    null: str | Sequence[str] = ()
    input_format: str | None = None
    separator: str | None = None
    encoding: str | None = None
    raw: bool = False

    def __post_init__(self) -> None:
        self.keys = [self.keys] if isinstance(self.keys, str) else list(self.keys)
        self.null = [self.null] if isinstance(self.null, str) else list(self.null)
        if not self.keys:
            raise InputError("name at least one key column")
        if self.phone_country is not None and not 1 <= self.phone_country <= 999:
            raise InputError("phone_country is a calling code from 1 to 999")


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

    `table` is a pandas, Polars or PyArrow table, or a file's path. `key` is "COLUMN[:KIND]", or a
    list of those. Give a `link` to the peer, or the `other` table to play both sides. With `count`
    only `shared_keys` is learned. With `aligned`, rows come in the same order on both sides.
    For a file, `output` names a CSV file for the matching rows.
    """
    if count and (aligned or output is not None):
        raise InputError("count gives no rows, so it takes neither aligned nor output")
    if output is not None and not _is_path(table):
        raise InputError("output is for a file; a frame's matching rows are returned")
    if output is not None and os.path.realpath(output) in {
        os.path.realpath(file) for file in (table, other) if _is_path(file)
    }:
        raise InputError("output would replace an input")
    settings = Settings(key, "count" if count else "aligned" if aligned else "rows", **options)
    ours = open_table(table, settings)
    theirs = None if other is None else open_table(other, settings, "the other frame")
    found = ours.intersect(engine(device, threads), link, theirs, output)
    for warning in found.warnings:
        warnings.warn(warning, stacklevel=2)

    rows = numbers = None
    if found.row_numbers is not None:
        numbers = np.frombuffer(found.row_numbers, np.int64)
        if not _is_path(table):
            rows = _frames.take(table, numbers)
            if aligned:
                rows = _frames.take(rows, _aligned_order(rows, settings))
    return Intersection(rows, numbers, found.shared_keys, protocol=found.protocol, **found.counts)


def open_table(table: Any, settings: Settings, name: str = "the frame") -> _native.Party:
    """One side's table, ready to be read."""
    if _is_path(table):
        return _native.Party(table, settings)
    return _native.Party((name, _frames.keys_as_parquet(table, settings.keys)), settings)


def _is_path(table: object) -> bool:
    return isinstance(table, str | os.PathLike)


def _aligned_order(rows: Any, settings: Settings) -> NDArray[np.int64]:
    """The command's order: each key's first row by digest, and then the repeats."""
    digests: Any = open_table(rows, settings).digests()[0]
    _, firsts = np.unique(np.frombuffer(digests, "V16"), return_index=True)
    return np.concatenate([firsts, np.setdiff1d(np.arange(len(rows)), firsts)])
