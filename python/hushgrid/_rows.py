"""A batch's results."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._engine import engine
from ._errors import InputError, RowError

Bytes = NDArray[np.uint8]
Booleans = NDArray[np.bool_]

_PANDAS_COLUMNS = "pandas.core.construction"
DLPACK_CPU, DLPACK_CUDA = 1, 2
# The status of a row with a null input. No kernel uses this code.
MISSING = 254
STATUS_TEXTS = np.array(
    ["missing value" if code == MISSING else _native.status_text(code) for code in range(256)],
    dtype=object,
)


class Ragged:
    """Cells of different lengths, end to end."""

    def __init__(self, data: Bytes, offsets: NDArray[np.uint64]) -> None:
        self.data, self.offsets = data, offsets

    def __getitem__(self, row: int) -> Bytes:
        return self.data[self.offsets[row] : self.offsets[row + 1]]


class Rows(Sequence[bytes | None]):
    """A result for each row of a batch: `bytes`, or None where the row failed.

    It can be the input of another call, in which a row that has failed fails again. NumPy, Arrow
    and DLPack read it in place. Secret results are wiped when it and its views are gone.
    """

    def __init__(self, codes: Bytes, cells: Bytes | Ragged | _native.Tensor) -> None:
        self._codes, self._cells = codes, cells
        self._fetched: Bytes | None = None

    @property
    def ok(self) -> Booleans:
        """Whether each row succeeded."""
        return np.equal(self._codes, 0)

    @property
    def status(self) -> NDArray[np.object_]:
        """For each row, "ok" or a short reason."""
        return STATUS_TEXTS[self._codes]

    @property
    def device(self) -> str:
        """Where the results lie: "cpu" or "cuda:N"."""
        return f"cuda:{self._cells.card}" if isinstance(self._cells, _native.Tensor) else "cpu"

    def check(self) -> "Rows":
        """Return these rows, or raise `RowError` if any failed."""
        if self._codes.any():
            failed = np.flatnonzero(self._codes)
            status = STATUS_TEXTS[self._codes[failed[0]]]
            where = f"{len(failed)} of {len(self)} rows failed; the first is at index {failed[0]}"
            raise RowError(f"{where}: {status}", status)
        return self

    def unchecked(self) -> "Rows":
        """The same cells, with every row counted as a success. Mask them with this one's `ok`."""
        cells = self._blanked() if (self._codes == MISSING).any() else self._cells
        return Rows(np.zeros_like(self._codes), cells)

    def to_numpy(self) -> Bytes:
        """A read-only `uint8` matrix. It raises `RowError` if any row failed."""
        cells = self.check()._on_host()
        if isinstance(cells, Ragged):
            raise InputError("these results differ in length; use list() or to_arrow()")
        return cells

    def to_arrow(self) -> Any:
        """A PyArrow array of binary cells, with a null where a row failed."""
        import pyarrow as pa

        cells = self._blanked() if (self._codes == MISSING).any() else self._on_host()
        if isinstance(cells, Ragged):
            kind, arrays = pa.large_binary(), [cells.offsets, cells.data]
        else:
            kind, arrays = pa.binary(cells.shape[1]), [cells]
        validity = np.packbits(self.ok, bitorder="little")
        buffers = [pa.py_buffer(array) for array in (validity, *arrays)]
        return pa.Array.from_buffers(kind, len(self), buffers)

    def _blanked(self) -> Bytes | Ragged:
        """The engine read a null as empty, and may have signed that. No such cell may get out."""
        cells = self._on_host()
        if isinstance(cells, Ragged):
            lengths = np.diff(cells.offsets).astype(np.intp)
            return Ragged(cells.data * np.repeat(self.ok, lengths), cells.offsets)
        return cells * self.ok[:, None]

    def _on_host(self) -> Bytes | Ragged:
        if not isinstance(self._cells, _native.Tensor):
            return self._cells
        if self._fetched is None:
            self._fetched = fetch(self._cells)
        return self._fetched

    def __len__(self) -> int:
        return len(self._codes)

    @overload
    def __getitem__(self, index: int) -> bytes | None: ...
    @overload
    def __getitem__(self, index: slice) -> list[bytes | None]: ...
    def __getitem__(self, index: int | slice) -> bytes | None | list[bytes | None]:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        row = range(len(self))[index]
        return None if self._codes[row] else self._on_host()[row].tobytes()

    def __iter__(self) -> Iterator[bytes | None]:
        cells = self._on_host()
        return (None if code else cells[row].tobytes() for row, code in enumerate(self._codes))

    def __repr__(self) -> str:
        return f"<Rows: {len(self)} on {self.device}, {np.count_nonzero(self._codes)} failed>"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        # pandas builds a column from whatever this gives, and has no protocol to ask by.
        if dtype is None and sys._getframe(1).f_globals.get("__name__") == _PANDAS_COLUMNS:
            return np.fromiter(self, object, len(self))
        return np.array(self.to_numpy(), dtype) if copy else np.asarray(self.to_numpy(), dtype)

    def __arrow_c_array__(self, requested_schema: object = None) -> Any:
        return self.to_arrow().__arrow_c_array__(requested_schema)

    def __dlpack_device__(self) -> tuple[int, int]:
        if isinstance(self._cells, _native.Tensor):
            return DLPACK_CUDA, self._cells.card
        return DLPACK_CPU, 0

    def __dlpack__(self, **request: Any) -> Any:
        if not isinstance(self._cells, _native.Tensor):
            matrix = self.to_numpy()
            try:
                return matrix.__dlpack__(**request)
            except BufferError:
                # Before DLPack 1.0, and so NumPy 2.1, nothing can be lent as read-only.
                if request.get("copy") is False:
                    raise
                return matrix.copy().__dlpack__(**request)
        here = self.check().__dlpack_device__()
        if request.get("copy") or tuple(request.get("dl_device") or here) != here:
            raise BufferError(f"these results are lent in place, on {self.device}")
        return self._cells.capsule()


def fetch(tensor: _native.Tensor) -> Bytes:
    """A host's copy of a matrix on a GPU."""
    return view(tensor.fetch(engine(f"cuda:{tensor.card}"))).reshape(-1, tensor.width)


def view(buffer: Any) -> Bytes:
    """Any buffer as bytes, in place."""
    return np.frombuffer(buffer, np.uint8)
