"""pandas, Polars and Arrow tables. None of those packages is imported for another's table."""

import io
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError


def _package(frame: object) -> str:
    """The library whose table this is, even for a subclass."""
    for kind in type(frame).__mro__:
        package = kind.__module__.partition(".")[0]
        if package in ("pandas", "polars", "pyarrow") and kind.__name__ in ("DataFrame", "Table"):
            return package
    raise InputError(
        "a table is a path, a pandas or Polars DataFrame or a PyArrow Table, "
        f"not {type(frame).__name__}"
    )


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", name).lower()))


def key_columns(names: Sequence[object], keys: Iterable[str]) -> list[int]:
    """The positions of the columns that the keys could mean. The engine settles which they do."""
    found = set()
    for key in keys:
        wanted = key.rpartition(":")[0] or key
        # `outer.inner` is a field of a struct.
        spellings = {_letters(wanted), _letters(wanted.partition(".")[0])}
        places = {place for place, name in enumerate(names) if _letters(str(name)) in spellings}
        if not places:
            raise InputError(f"there is no column {wanted!r}; found {list(names)[:50]}")
        found |= places
    return sorted(found)


def keys_as_parquet(frame: Any, keys: Iterable[str]) -> bytes:
    """The key columns as a file in memory, so that a frame's cells are spelled as a file's are."""
    package, file = _package(frame), io.BytesIO()
    places = key_columns(frame.column_names if package == "pyarrow" else frame.columns, keys)
    if package == "polars":
        frame[:, places].write_parquet(file, compression="uncompressed")
        return file.getvalue()

    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        if package == "pandas":
            table = pa.Table.from_pandas(frame.iloc[:, places], preserve_index=False)
        else:
            table = frame.select(places)
        pq.write_table(table, file, compression="none", use_dictionary=False)
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"the key columns cannot be read: {error}") from None
    return file.getvalue()


def take(frame: Any, rows: NDArray[np.int64]) -> Any:
    """These rows, as a table of the same kind."""
    return frame[rows] if _package(frame) == "polars" else frame.take(rows)
