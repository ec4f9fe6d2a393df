"""Running one of the engine's operations, by name, on the host or on the card."""

import functools
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._columns import ColumnLike, column, on_host, roles
from ._engine import engine
from ._errors import InputError, checked
from ._points import Points
from ._rows import MISSING, STATUS_TEXTS, Bytes, Ragged, Rows, view

FilePath: TypeAlias = str | os.PathLike[str]
# A file's path; or its content, as bytes, as text in PEM or JSON, or as parsed JSON.
FileLike: TypeAlias = FilePath | bytes | Mapping[str, Any]

_FILE_SETTINGS = ("key", "password_file", "setup")
_OPENINGS = ("-----BEGIN ", "{")


class DeviceOptions(TypedDict, total=False):
    """Where to run: "auto", "cpu", "cuda" or "cuda:N"; and on how many CPU threads."""

    device: str
    threads: int | None


class CurveOptions(DeviceOptions, total=False):
    """The command's flags of the same names."""

    insecure: bool
    group: str
    uncompressed: bool


class KeyOptions(CurveOptions, total=False):
    """The command's flags of the same names. `key` stands for a column of keys, and the curve."""

    key: FileLike
    password_file: FilePath | bytes


class SignatureOptions(KeyOptions, total=False):
    """The command's flags of the same names."""

    scheme: str
    hash: str
    id: str | bytes
    low_s: bool
    format: str
    profile: str
    rules: str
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


def _content(name: str, file: Any) -> bytes:
    if isinstance(file, Mapping):
        return json.dumps(dict(file)).encode()
    if isinstance(file, bytes | bytearray | memoryview):
        return bytes(file)
    if name != "password_file" and isinstance(file, str) and file.lstrip().startswith(_OPENINGS):
        return file.encode()
    return read_file(file)


def _setting(name: str, value: object) -> tuple[str, str]:
    # The content goes, so that a file that has changed is never met in the cache.
    if name in _FILE_SETTINGS:
        return f"{name}-hex", _content(name, value).hex()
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
    """The operation with these settings. `keys` holds `Points`."""
    if (keys := settings.get("keys")) is not None:
        if not isinstance(keys, Points):
            raise InputError("keys must come from hushgrid.points")
        return keys._points.operation(name, spelled({**settings, "keys": None}))
    return _cached_operation(name, spelled(settings))


def message_or_digest(
    message: ColumnLike | None, digest: ColumnLike | None, options: Mapping[str, object]
) -> list[ColumnLike]:
    """Whichever was given. A proof of possession needs neither."""
    given = [each for each in (message, digest) if each is not None]
    if len(given) == 1 or (not given and str(options.get("suite")).lower() == "proof"):
        return given
    raise InputError("give either message or digest")


@checked
def compute_named(
    name: str, columns: Mapping[str, ColumnLike | None], /, **settings: Any
) -> Results:
    """Like `compute`, where the settings decide which of the columns the operation takes."""
    device, threads = settings.pop("device", "auto"), settings.pop("threads", None)
    given = {role: values for role, values in columns.items() if values is not None}
    operation = prepare(name, {**settings, "digest": True} if "digest" in given else settings)
    inputs = operation.inputs
    if {"message", "digest"} & {*inputs}:
        message_or_digest(given.get("message"), given.get("digest"), settings)
    # These may come in the place of the argument that they stand for.
    for role, usual in [("address", "public"), ("transaction", "signature")]:
        if role in inputs and role not in given and usual in given:
            given[role] = given.pop(usual)
    if given.keys() != {*inputs} and [*given, "message"] != inputs:
        raise InputError(f"the inputs are [{', '.join(inputs)}], not [{', '.join(given)}]")
    return apply(operation, [given[role] for role in inputs if role in given], device, threads)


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
    here = [each for each in cells if isinstance(each, _native.Cells)]
    if len(here) == len(cells) and (warning := operation.warning(here)):
        # Past this function, `compute`, the wrapper of each, and the one that the user called.
        warnings.warn(warning, stacklevel=6)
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


def card_of(inputs: _Inputs, device: str) -> _native.Engine | None:
    """The engine of the one GPU that has inputs, if `device` allows it."""
    cards = {f"cuda:{cells.card}" for cells in inputs if isinstance(cells, _native.Tensor)}
    if len(cards) == 1 and str.lower(device) in {"auto", "cuda", *cards}:
        return engine(cards.pop())
    return None


def _on_card(operation: _native.Operation, inputs: _Inputs, device: str) -> _Done | None:
    card = card_of(inputs, device)
    return operation.run_on_card(card, inputs) if card else None


def _on_host(operation: _native.Operation, inputs: _Inputs, runner: _native.Engine) -> _Done:
    status, outputs = operation.run(runner, [on_host(cells) for cells in inputs])
    return status, [cells_of(len(view(status)), *output) for output in outputs]


def cells_of(
    rows: int, data: _native.Memory, width: int | None, offsets: bytes | None
) -> Bytes | Ragged:
    """An output in host memory."""
    if width is None:
        return Ragged(view(data), np.frombuffer(offsets or b"", np.uint64))
    return view(data).reshape(rows, width)


def verdicts(results: Results, status: bool) -> NDArray[Any]:
    """Whether each row is valid; or with `status`, "ok" or the reason that it is not."""
    return STATUS_TEXTS[results.codes] if status else np.equal(results.codes, 0)
