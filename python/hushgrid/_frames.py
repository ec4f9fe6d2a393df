"""pandas, Polars and Arrow tables. None of those packages is imported for another's table."""

import io
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from importlib import import_module
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError


def library_of(frame: object, names: tuple[str, ...] = ("DataFrame", "Table")) -> str | None:
    """The library whose class of one of these names this is, even for a subclass."""
    for kind in type(frame).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in ("pandas", "polars", "pyarrow") and kind.__name__ in names:
            return package
    return None


def eager(frame: Any) -> Any:
    """A table whose rows stay as they are. A lazy frame is collected, once."""
    if library_of(frame, ("LazyFrame",)):
        with as_input_error("the lazy frame cannot be collected"):
            return frame.collect()
    if library_of(frame):
        return frame
    if hasattr(frame, "__arrow_c_stream__"):
        with as_input_error(f"this {type(frame).__name__} cannot be read as a table"):
            import pyarrow as pa

            return pa.table(frame)
    raise InputError(
        f"a table is a path, a pandas or Polars frame or an Arrow table, not {type(frame).__name__}"
    )


@contextmanager
def as_input_error(what: str) -> Iterator[None]:
    """The libraries' errors have no common base, and Polars' panic is not even an Exception."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:
        raise InputError(f"{what}: {error}") from error


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name).lower()))


def key_columns(
    names: Sequence[object], keys: Iterable[str], more: Sequence[str] = ()
) -> list[int]:
    """The positions of the columns that the keys could mean. The engine settles which they do.

    It also has those of `more` columns, which need not be there.
    """
    found, required = set(), [key.rpartition(":")[0] or key for key in keys]
    for wanted in [*required, *more]:
        # `outer.inner` is a field of a struct.
        spellings = {_letters(wanted), _letters(wanted.partition(".")[0])}
        places = {place for place, name in enumerate(names) if _letters(str(name)) in spellings}
        if not places and wanted in required:
            raise InputError(f"there is no column {wanted!r}; found {list(names)[:50]}")
        found |= places
    return sorted(found)


def keys_as_parquet(frame: Any, keys: Iterable[str], more: Sequence[str] = ()) -> bytes:
    """The key columns as a file in memory, so that a frame's cells are spelled as a file's are."""
    package, file = library_of(frame), io.BytesIO()
    names = frame.column_names if package == "pyarrow" else frame.columns
    places = key_columns(names, keys, more)
    with as_input_error("the key columns cannot be read"):
        if package == "polars":
            _polars_as_text(frame[:, places]).write_parquet(file, compression="uncompressed")
            return file.getvalue()

        import pyarrow as pa
        import pyarrow.parquet as pq

        if package == "pandas":
            columns = [_from_pandas(frame.iloc[:, place]) for place in places]
        else:
            columns = [frame.column(place) for place in places]
        table = pa.table(list(map(decoded, columns)), [str(names[place]) for place in places])
        pq.write_table(table, file, compression="none", use_dictionary=False)
    return file.getvalue()


def _polars_as_text(frame: Any) -> Any:
    """Parquet has no categories, and would keep integers of 128 bits as bare bytes."""
    import polars as pl

    kinds = ("Categorical", "Enum", "Int128", "UInt128")
    return frame.cast(
        {name: pl.String for name, kind in frame.schema.items() if type(kind).__name__ in kinds}
    )


def _from_pandas(series: Any) -> Any:
    import pyarrow as pa

    try:
        return pa.table({"cells": pa.array(series, from_pandas=True)})[0]
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        # Text among numbers, as spreadsheets give it, or integers past 64 bits.
        cells = series.astype(object).where(series.notna(), None)
        if not all(cell is None or isinstance(cell, str | int) for cell in cells):
            raise
        return pa.chunked_array([[None if cell is None else str(cell) for cell in cells]])


def _without_views(kind: Any) -> Any:
    """The Arrow type for the same values that every kernel takes."""
    import pyarrow as pa

    if pa.types.is_string_view(kind):
        return pa.large_string()
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return pa.large_list(_without_views(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    return kind


def decoded(column: Any) -> Any:
    """A chunked array as Parquet can hold it."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(column.type):
        kind = _without_views(column.type.value_type)
        chunks = [chunk.dictionary.cast(kind).take(chunk.indices) for chunk in column.chunks]
        return pa.chunked_array(chunks, kind)
    if pa.types.is_run_end_encoded(column.type):
        column = pc.run_end_decode(column)
    return column.cast(_without_views(column.type))


def take(frame: Any, rows: NDArray[np.int64]) -> Any:
    """These rows, as a table of the same kind and types."""
    package = library_of(frame)
    if package == "polars":
        return frame[rows]

    import pyarrow as pa

    try:
        return frame.take(rows)
    except pa.ArrowException:
        if package == "pyarrow":
            columns = [_take_column(column, rows) for column in frame.columns]
            return pa.Table.from_arrays(columns, schema=frame.schema)

    import pandas as pd

    def take_cells(cells: Any) -> Any:
        if isinstance(cells.dtype, pd.ArrowDtype):
            column = _take_column(cells.array.__arrow_array__(), rows)
            return pd.arrays.ArrowExtensionArray(column)
        return cells.array.take(rows)

    taken = pd.DataFrame(
        {place: take_cells(frame.iloc[:, place]) for place in range(frame.shape[1])},
        index=pd.Index(take_cells(frame.index), name=frame.index.name)
        if frame.index.nlevels == 1
        else frame.index.take(rows),
    )
    return taken.set_axis(frame.columns, axis=1)


def _take_column(column: Any, rows: NDArray[np.int64]) -> Any:
    import pyarrow as pa

    try:
        return column.cast(_without_views(column.type)).take(rows).cast(column.type)
    except pa.ArrowException:
        # Slices need no kernel, so this serves every type.
        runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
        slices = (column.slice(run[0], len(run)) for run in runs if len(run))
        return pa.chunked_array([chunk for piece in slices for chunk in piece.chunks], column.type)


class Column(NamedTuple):
    """Cells of one of the kinds str, int, float and Decimal, which has so many places."""

    kind: type
    cells: Any
    places: int = 0

    def for_library(self, library: str | None) -> Any:
        """As that library keeps such cells."""
        if library == "polars":
            import polars as pl

            kind = pl.Decimal(38, self.places) if self.kind is Decimal else self.kind
            return pl.Series(self.cells, dtype=kind)
        if library == "pandas":
            import pandas as pd

            kinds = {int: "int64", float: "float64"}
            return pd.Series(self.cells, dtype=kinds.get(self.kind, object))

        import pyarrow as pa

        kinds = {str: pa.string(), int: pa.int64(), float: pa.float64()}
        return pa.array(self.cells, kinds.get(self.kind, pa.decimal128(38, self.places)))


def new(library: str | None, columns: Mapping[str, Column]) -> Any:
    """A table of a library; or, of none, a list of dicts."""
    if library is None:
        return [dict(zip(columns, row)) for row in zip(*(each.cells for each in columns.values()))]
    make = getattr(import_module(library), "table" if library == "pyarrow" else "DataFrame")
    return make({name: column.for_library(library) for name, column in columns.items()})


def widened(frame: Any, rows: NDArray[np.int64], columns: Mapping[str, Column], at: int) -> Any:
    """These rows, with more columns from position `at`. A name that is taken gets a number."""
    library, frame = library_of(frame), take(frame, rows)
    for place, (wanted, column) in enumerate(columns.items(), at):
        taken = frame.column_names if library == "pyarrow" else list(frame.columns)
        names = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
        name, cells = next(name for name in names if name not in taken), column.for_library(library)
        if library == "pyarrow":
            frame = frame.add_column(place, name, cells)
        elif library == "polars":
            frame = frame.insert_column(place, cells.alias(name))
        else:
            frame.insert(place, name, cells.to_numpy())
    return frame
