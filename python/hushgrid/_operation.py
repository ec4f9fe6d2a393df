"""Running one of the engine's operations, by name, on the host or on the card."""

import functools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypedDict

import numpy as np

from . import _native
from ._columns import ColumnLike, column, roles
from ._engine import engine
from ._errors import InputError, checked
from ._rows import MISSING, Bytes, Ragged, Rows, fetch, view

FilePath: TypeAlias = str | os.PathLike[str]


class DeviceOptions(TypedDict, total=False):
    """Where to run: "auto", "cpu", "cuda" or "cuda:N"; and on how many CPU threads."""

    device: str
    threads: int | None


class CurveOptions(DeviceOptions, total=False):
    """The command's flags of the same names."""

    insecure: bool
    group: str
    uncompressed: bool


class SignatureOptions(CurveOptions, total=False):
    """The command's flags of the same names."""

    scheme: str
    hash: str
    id: str | bytes
    low_s: bool
    format: str
    profile: str
    suite: str
    dst: str | bytes


class Results(NamedTuple):
    """Each row's status code, and the operation's outputs."""

    codes: Bytes
    outputs: list[Rows]


def read_file(path: FilePath) -> bytes:
    """A small file's contents."""
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: {error.strerror}") from None


def _setting(name: str, value: object) -> tuple[str, str]:
    if name == "curve" and str(value).lower().endswith(".toml"):
        return "curve-toml", read_file(str(value)).decode("utf-8-sig", "replace")
    if isinstance(value, bytes | bytearray | memoryview):
        return f"{name}-hex" if name in ("id", "dst") else name, value.hex()
    if isinstance(value, bool | np.bool_):
        return name, str(value).lower()
    return name, f"{value:x}" if name == "modulus" and isinstance(value, int) else str(value)


def spelled(settings: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    """Settings as the engine reads them."""
    return tuple(_setting(name, value) for name, value in settings.items() if value is not None)


# Checking a modulus or a curve's description takes milliseconds.
_cached_operation = functools.lru_cache(256)(_native.Operation)


def prepare(name: str, settings: Mapping[str, object]) -> _native.Operation:
    """The operation with these settings."""
    return _cached_operation(name, spelled(settings))


def message_or_digest(
    message: ColumnLike | None, digest: ColumnLike | None, options: SignatureOptions
) -> list[ColumnLike]:
    """Whichever was given. A proof of possession needs neither."""
    given = [each for each in (message, digest) if each is not None]
    if len(given) == 1 or (not given and str(options.get("suite")).lower() == "proof"):
        return given
    raise InputError("give either message or digest")


@checked
def compute(name: str, inputs: Sequence[ColumnLike], /, **settings: Any) -> Results:
    """Run an operation. `settings` may also hold the `DeviceOptions`."""
    device, threads = settings.pop("device", "auto"), settings.pop("threads", None)
    return apply(prepare(name, settings), inputs, device, threads)


@checked
def apply(
    operation: _native.Operation, inputs: Sequence[ColumnLike], device: str, threads: int | None
) -> Results:
    """Run a prepared operation. A row with a null input fails."""
    operation = operation.taking(len(inputs))
    columns = [column(role, values) for role, values in zip(roles(operation), inputs)]
    cells = [each.cells for each in columns]
    status, outputs = _on_card(operation, cells, device) or _on_host(
        operation, cells, engine(device, threads)
    )
    codes = view(status)
    for each in columns:
        if each.missing is not None:
            # A check of a whole batch has one row.
            missing = each.missing if len(each.missing) == len(codes) else each.missing.any()
            codes = np.where(missing, np.uint8(MISSING), codes)
    return Results(codes, [Rows(codes, output) for output in outputs])


_Done: TypeAlias = tuple[_native.Memory, Sequence[Bytes | Ragged | _native.Tensor]]
_Inputs: TypeAlias = list[_native.Cells | _native.Tensor]


def _on_card(operation: _native.Operation, inputs: _Inputs, device: str) -> _Done | None:
    cards = {f"cuda:{cells.card}" for cells in inputs if isinstance(cells, _native.Tensor)}
    if len(cards) == 1 and str.lower(device) in {"auto", "cuda", *cards}:
        return operation.run_on_card(engine(cards.pop()), inputs)
    return None


def _on_host(operation: _native.Operation, inputs: _Inputs, runner: _native.Engine) -> _Done:
    fetched = [
        _native.Cells.fixed(fetch(cells), cells.width)
        if isinstance(cells, _native.Tensor)
        else cells
        for cells in inputs
    ]
    status, outputs = operation.run(runner, fetched)
    return status, [
        view(data).reshape(len(view(status)), width)
        if width is not None
        else Ragged(view(data), np.frombuffer(offsets or b"", np.uint64))
        for data, width, offsets in outputs
    ]
