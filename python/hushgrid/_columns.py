"""Users' lists and arrays as columns, copied only where their layout demands it."""

import struct
import sys
from collections.abc import Iterable, Mapping
from collections.abc import Set as AbstractSet
from contextlib import AbstractContextManager, nullcontext
from importlib.util import find_spec
from numbers import Integral
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from . import _native
from ._errors import InputError
from ._frames import as_input_error, decoded, eager, library_of
from ._rows import DLPACK_CUDA, Booleans, Bytes, Ragged, Rows, fetch, view

# CUDA's legacy default stream, as DLPack numbers it.
_DEFAULT_STREAM = 1


class _DLPackArray(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


Cell: TypeAlias = bytes | bytearray | memoryview | str | int
ColumnLike: TypeAlias = Cell | Iterable[Cell | None] | Bytes | _DLPackArray


class Role(NamedTuple):
    """An input as its operation declares it."""

    name: str
    # "str", "int", "little-endian int" or "indices", where a cell may be that.
    besides_bytes: str | None = None


def roles(operation: _native.Operation) -> list[Role]:
    """The operation's inputs."""
    return [Role(*role) for role in operation.roles]


class Column(NamedTuple):
    """Cells, and which of them are null."""

    cells: _native.Cells | _native.Tensor
    missing: Booleans | None = None


def cell(role: Role, value: object) -> bytes:
    """One value of an input."""
    if isinstance(value, memoryview) and value.ndim > 1:
        raise InputError(f"{role.name}: a cell must be bytes, not a matrix")
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if role.besides_bytes == "indices":
        return _indices(role, value)
    if isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.ndim == 1:
        return value.tobytes()
    if isinstance(value, str):
        _require_text(role)
        return value.encode()
    if isinstance(value, int) and role.besides_bytes in ("int", "little-endian int") and value >= 0:
        length = max(1, (value.bit_length() + 7) // 8)
        return value.to_bytes(length, "big" if role.besides_bytes == "int" else "little")
    raise InputError(f"{role.name}: a cell must be bytes, not {type(value).__name__}")


def _indices(role: Role, value: Any) -> bytes:
    try:
        numbers = [*map(int, value.split())] if isinstance(value, str) else list(value)
        # A mask of booleans must not pass for the numbers 0 and 1.
        if numbers and isinstance(numbers[0], bool | np.bool_):
            raise ValueError
        return struct.pack(f"<{len(numbers)}I", *numbers)
    except (TypeError, ValueError, struct.error):
        raise InputError(f"{role.name}: a cell must be a list of whole numbers from 0") from None


def _of_indices(role: Role, values: Any) -> Column:
    if hasattr(values, "to_pylist"):
        values = values.to_pylist()
    rows = values.tolist() if hasattr(values, "tolist") else list(values)
    # An empty list is one cell too: as no rows, it would give no verdict to refuse.
    if not rows or isinstance(rows[0], Integral):
        return Column(_native.Cells.repeated(cell(role, rows)))
    return _of_items(role, rows)


def on_host(cells: _native.Cells | _native.Tensor) -> _native.Cells:
    """The cells, fetched if they are on a GPU."""
    if isinstance(cells, _native.Tensor):
        return _native.Cells.fixed(fetch(cells), cells.width)
    return cells


def column(role: Role, values: Any) -> Column:
    """An input, from anything that the package's functions take."""
    if role.besides_bytes == "indices" and not isinstance(values, Cell):
        return _of_indices(role, values)
    if isinstance(values, Rows):
        return Column(_in_place(values._cells), None if values.ok.all() else ~values.ok)
    if isinstance(values, memoryview) and values.ndim > 1:
        return _of_matrix(role, np.asarray(values))
    if isinstance(values, Cell):
        return Column(_native.Cells.repeated(cell(role, values)))
    if isinstance(values, np.ndarray):
        return _of_items(role, values) if values.dtype == object else _of_matrix(role, values)
    values = _only_column(role, values)
    is_arrow = hasattr(values, "__arrow_c_array__") or hasattr(values, "__arrow_c_stream__")
    if is_arrow and find_spec("pyarrow"):
        return _of_arrow(role, values)
    if hasattr(values, "__dlpack_device__") and not is_arrow:
        return _of_dlpack(role, values)
    if isinstance(values, Iterable) and not isinstance(values, Mapping | AbstractSet):
        return _of_items(role, values)
    raise InputError(
        f"{role.name}: a column must be a list or an array, not {type(values).__name__}"
    )


def _only_column(role: Role, values: Any) -> Any:
    """A frame's one column. Iterating over a frame would give the names of its columns."""
    if library_of(values, ("LazyFrame",)):
        values = eager(values)
    if not (library := library_of(values)):
        return values
    if values.shape[1] != 1:
        raise InputError(f"{role.name}: give one column, not a frame of {values.shape[1]}")
    if library == "pandas":
        return values.iloc[:, 0]
    return values.to_series() if library == "polars" else values.column(0)


def _require_text(role: Role) -> None:
    if role.besides_bytes != "str":
        raise InputError(f"{role.name}: a cell must be bytes, not text; bytes.fromhex reads hex")


def _in_place(cells: Bytes | Ragged | _native.Tensor) -> _native.Cells | _native.Tensor:
    if isinstance(cells, _native.Tensor):
        return cells
    if isinstance(cells, Ragged):
        return _native.Cells.variable(cells.data, cells.offsets)
    if cells.size == 0:
        return _native.Cells.variable(b"", np.zeros(len(cells) + 1, np.uint64))
    return _native.Cells.fixed(np.ascontiguousarray(cells), cells.shape[1])


def _of_items(role: Role, values: Any) -> Column:
    if library_of(values, ("Series",)) == "pandas":
        # Its nulls are NaN or NA.
        values = values.astype(object).where(values.notna(), None)
    items = list(values)
    if cells := _native.Cells.copied(items):
        return Column(cells)
    cells = _native.Cells.copied([b"" if item is None else cell(role, item) for item in items])
    assert cells is not None
    return Column(cells, np.array([item is None for item in items]))


def _of_matrix(role: Role, matrix: Any) -> Column:
    if matrix.dtype != np.uint8 or matrix.ndim != 2:
        raise InputError(
            f"{role.name}: an array must be a uint8 matrix with a row for each cell, not {matrix.dtype} "
            f"of shape {matrix.shape}; use a list, or bytes for one cell"
        )
    masked: Any = np.ma.getmaskarray(matrix).any(axis=1) if hasattr(matrix, "mask") else None
    return Column(_in_place(np.asarray(matrix)), masked)


def _of_dlpack(role: Role, array: Any) -> Column:
    with as_input_error(role.name):
        if array.__dlpack_device__()[0] == DLPACK_CUDA:
            with _its_card_current(array):
                return Column(_native.Tensor(array.__dlpack__(stream=_DEFAULT_STREAM)))
        matrix = np.from_dlpack(array)
    return _of_matrix(role, matrix)


def _its_card_current(array: Any) -> AbstractContextManager[object]:
    """PyTorch and CuPy lend an array, and order its stream, only on their current card."""
    torch, device = sys.modules.get("torch"), getattr(array, "device", None)
    if torch and isinstance(array, torch.Tensor):
        device = torch.cuda.device(device)
    return device if isinstance(device, AbstractContextManager) else nullcontext()


def _of_arrow(role: Role, values: Any) -> Column:
    import pyarrow as pa

    with as_input_error(role.name):
        chunks = pa.chunked_array(values if hasattr(values, "__arrow_c_stream__") else [values])
        chunks = decoded(chunks)
    kind, is_fixed = chunks.type, pa.types.is_fixed_size_binary(chunks.type)
    if kind in (pa.string(), pa.large_string()):
        _require_text(role)
    elif not (is_fixed or kind in (pa.binary(), pa.large_binary(), pa.null())):
        raise InputError(f"{role.name}: an Arrow array must be binary, not {kind}")
    if not is_fixed:
        chunks = chunks.cast(pa.large_binary())
    array = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
    missing = array.is_null().to_numpy(zero_copy_only=False) if array.null_count else None
    return Column(_in_place(_arrow_cells(array)), missing)


def _arrow_cells(array: Any) -> Bytes | Ragged:
    _, *offsets, data = array.buffers()
    data, first, rows = view(data or b""), array.offset, len(array)
    if rows == 0:
        return np.empty((0, 1), np.uint8)
    if not offsets:
        width = array.type.byte_width
        return np.reshape(data[first * width : (first + rows) * width], (rows, width))
    ends = np.frombuffer(offsets[0], np.uint64, rows + 1, 8 * first)
    lengths = np.diff(ends)
    # With one width, the engine need not look at each cell on the host.
    if (lengths == lengths[0]).all():
        return np.reshape(data[ends[0] : ends[-1]], (rows, int(lengths[0])))
    return Ragged(data, ends)
