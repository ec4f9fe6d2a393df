"""The workers' part of an intersection: cutting files into buckets, and keeping matched rows."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from .._errors import InputError
from .._frames import key_columns, take
from .._native import digests as digests_of
from .._tables import Settings, native

# A part is one file's rows in one bucket: each key's digest, and its row in the file.
PART = np.dtype([("digest", "V16"), ("row", np.uint32)])
Part = NDArray[np.void]

_BATCH_ROWS = 1 << 20
# A bucket overflows its padded size with a probability under 2^-40 in a whole run.
_SECURITY_BITS = 40


@dataclass(frozen=True)
class Source:
    """A Parquet file, which must stay as it was when the run began."""

    path: Path
    stamp: tuple[int, int]

    @staticmethod
    def of(path: Path) -> "Source":
        status = path.stat()
        return Source(path, (status.st_size, status.st_mtime_ns))

    def open(self) -> Any:
        try:
            return pq.ParquetFile(self.path)
        except (OSError, pa.ArrowException) as error:
            raise InputError(f"{self.path}: {error}") from None

    def check(self) -> None:
        if Source.of(self.path) != self:
            raise InputError(f"{self.path} changed during the run")


def padded_size(keys: int, buckets: int) -> int:
    """The size of every bucket, by Bernstein's inequality. It depends only on the total."""
    mean, log_odds = keys / buckets, math.log(buckets) + _SECURITY_BITS * math.log(2)
    return min(keys, math.ceil(mean + math.sqrt(2 * mean * log_odds) + 2 * log_odds / 3))


def cut(source: Source, settings: Settings, buckets: int) -> tuple[Any, ...]:
    """A part for each bucket, and then the number of invalid keys, the first, and warnings."""
    file = source.open()
    if file.metadata.num_rows >= 1 << 32:
        raise InputError(f"{source.path}: a file may have at most 2^32 - 1 rows")
    names = file.schema_arrow.names
    try:
        wanted = [names[place] for place in key_columns(names, settings.keys)]
    except InputError as error:
        raise InputError(f"{source.path}: {error}") from None
    entries, start = np.zeros(file.metadata.num_rows, PART), 0
    invalid, first_invalid = 0, None
    doubts: list[str] = []
    for batch in file.iter_batches(_BATCH_ROWS, columns=wanted):
        name = f"{source.path} after row {start}" if start else str(source.path)
        digests: Any
        table = native(pa.table(batch), settings.keys, name=name)
        digests, count, first, found = digests_of(table, settings)
        entries["digest"][start : start + len(batch)] = np.frombuffer(digests, "V16")
        invalid, first_invalid, start = invalid + count, first_invalid or first, start + len(batch)
        doubts = doubts or found
    source.check()

    entries["row"] = np.arange(len(entries))
    words = _words(entries)
    has_key = words.any(axis=1)
    entries, bucket = entries[has_key], words[has_key, 1] % np.uint64(buckets)
    order = np.argsort(bucket, kind="stable")
    ends = np.searchsorted(bucket[order], np.arange(1, buckets, dtype=np.uint64))
    return *np.split(entries[order], ends), (invalid, first_invalid, doubts)


def _words(entries: Part) -> NDArray[np.uint64]:
    return np.ascontiguousarray(entries["digest"]).view("<u8").reshape(-1, 2)


def _digests(parts: tuple[Part, ...]) -> Any:
    return _as_arrow(b"".join(part["digest"].tobytes() for part in parts))


def _as_arrow(digests: bytes) -> Any:
    return pa.Array.from_buffers(pa.binary(16), len(digests) // 16, [None, pa.py_buffer(digests)])


def count_keys(*parts: Part) -> int:
    """The number of distinct keys in a bucket."""
    return len(_digests(parts).unique())


def padded_table(parts: tuple[Part, ...], dummies: int) -> Any:
    """A bucket's digests and then random ones, which match nothing."""
    return pa.table(
        [pa.chunked_array([_digests(parts), _as_arrow(os.urandom(16 * dummies))])], ["d"]
    )


def marks_of(parts: tuple[Part, ...], row_numbers: NDArray[np.int64]) -> list[bytes]:
    """For each part of a bucket, a bit for each entry that is among its table's matching rows."""
    ends = np.cumsum([len(part) for part in parts])
    matched = np.zeros(ends[-1], np.bool_)
    matched[row_numbers] = True
    return [np.packbits(bits).tobytes() for bits in np.split(matched, ends[:-1])]


def write_matches(source: Source, target: Path, marks: list[bytes], *parts: Part) -> int:
    """Write a file's marked rows, in order, and count them. A second try replaces the first."""
    file = source.open()
    keep, start = np.zeros(file.metadata.num_rows, np.bool_), 0
    for part, bits in zip(parts, marks, strict=True):
        keep[part["row"]] = np.unpackbits(np.frombuffer(bits, np.uint8), count=len(part))
    # A worker that was given up for dead may still be writing, so each try has a file of its own.
    draft = target.with_name(f".{os.urandom(8).hex()}")
    with pq.ParquetWriter(draft, file.schema_arrow) as writer:
        for batch in file.iter_batches(_BATCH_ROWS):
            rows = np.flatnonzero(keep[start : start + len(batch)])
            writer.write_table(take(pa.table(batch), rows))
            start += len(batch)
    source.check()
    draft.replace(target)
    return int(keep.sum())
