"""Comparing and searching private sequences."""

import os
import re
import warnings
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._audit import audited
from ._engine import garbling
from ._errors import InputError, checked
from ._operation import FilePath

SequenceLike: TypeAlias = str | bytes | os.PathLike[str]

_FILE_NAME = re.compile(r"[^>@\n]*\.(fa|fas|fasta|fna|faa|fq|fastq|seq|txt)(\.gz|\.zst)?")


_OWN_OPTIONS = {
    "edit": {"alphabet", "max_distance"},
    "local": {"matrix", "match", "mismatch", "gap_open", "gap_extend"},
    "search": {"alphabet", "party", "top"},
}


class Hit(NamedTuple):
    """One of the nearest records. `rank` and `record` count from 1."""

    rank: int
    record: int
    distance: int


@audited("align")
@checked
def align(
    method: Literal["edit", "local", "search"],
    sequence: SequenceLike | Sequence[str | bytes],
    *,
    link: _native.Link | None = None,
    other: SequenceLike | Sequence[str | bytes] | None = None,
    alphabet: str | None = None,
    max_distance: int | None = None,
    party: Literal["a", "b"] | None = None,
    top: int | None = None,
    matrix: FilePath | None = None,
    match: int | None = None,
    mismatch: int | None = None,
    gap_open: int | None = None,
    gap_extend: int | None = None,
    record: str | int | None = None,
    other_record: str | int | None = None,
    protocol: Literal["auto", "garble", "share"] = "auto",
    security: Literal["semi-honest", "dual-execution"] = "semi-honest",
    schedule: str = "auto",
    audit: FilePath | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Any:
    """The "edit" distance, the "local" Smith-Waterman score, or a "search". Lengths are revealed.

    A `str` or `bytes` is the sequence itself, plain, FASTA or FASTQ; name a file with a
    `pathlib.Path`. A `record` is a name, a whole header or a number from 1.
    Give a `link` to the peer, or the `other` sequence to play both sides.

    "edit" takes an `alphabet`: "acgt", "dna" (the default), "protein" or "bytes". With a
    `max_distance` it costs far less, and returns None if the distance is more than that.

    "local" takes a `matrix` by its name or file (BLOSUM62 by default), or nucleotide scores as
    `match` and `mismatch`; and `gap_open` (12) and `gap_extend` (7).

    In a "search", `party` "a" has a sequence and gets a list of the `top` nearest `Hit`s. Party "b"
    has a collection, as FASTA, FASTQ or a list of sequences, and gets None.
    """
    numbers = {
        "max_distance": max_distance,
        "top": top,
        "match": match,
        "mismatch": mismatch,
        "gap_open": gap_open,
        "gap_extend": gap_extend,
    }
    _check(method, numbers, {"alphabet": alphabet, "party": party, "matrix": matrix})
    how = garbling(protocol, security, schedule, device, threads)
    if method == "local":
        gaps = (12 if gap_open is None else gap_open, 7 if gap_extend is None else gap_extend)
        comparison = _native.Comparison.local(matrix, (match, mismatch), gaps)
    else:
        comparison = _native.Comparison.edit(alphabet or "dna", max_distance)
    top = 1 if top is None else top
    if party == "b":
        collection = _collection(alphabet, "sequence", sequence, record)
        query = None if other is None else _read(comparison, "other", other, other_record)
        return collection.serve(query, top, link, how)
    ours = _read(comparison, "sequence", sequence, record)
    if party == "a":
        records = None if other is None else _collection(alphabet, "other", other, other_record)
        return [Hit(rank, *hit) for rank, hit in enumerate(ours.search(records, top, link, how), 1)]
    theirs = None if other is None else _read(comparison, "other", other, other_record)
    answer = ours.compare(theirs, link, how)
    return None if max_distance is not None and answer > max_distance else answer


def _check(method: str, numbers: dict[str, int | None], others: dict[str, object]) -> None:
    if method not in _OWN_OPTIONS:
        raise InputError('the methods are "edit", "local" and "search"')
    for name, value in {**numbers, **others}.items():
        if value is not None and name not in _OWN_OPTIONS[method]:
            raise InputError(f'the method "{method}" takes no {name}')
    for name, number in numbers.items():
        if (
            number is not None
            and not 0 <= (abs(number) if name == "mismatch" else number) < 1 << 31
        ):
            raise InputError(f"{name} is negative or too large")
    if method == "search" and others["party"] not in ("a", "b"):
        raise InputError('a search needs party="a", for the sequence, or "b", for the collection')


def _content(name: str, text: object) -> bytes | os.PathLike[str]:
    if isinstance(text, str):
        if _FILE_NAME.fullmatch(text) or os.path.isfile(text):
            raise InputError(
                f"{name}: {text!r} looks like a file's name; give pathlib.Path({text!r}) to read "
                "that file, or bytes to compare these very letters"
            )
        return text.encode()
    if not isinstance(text, bytes | bytearray | os.PathLike):
        raise InputError(f"{name} is a str, bytes or a pathlib.Path, not {type(text).__name__}")
    return text if isinstance(text, os.PathLike) else bytes(text)


def _read(
    comparison: _native.Comparison, name: str, text: object, record: str | int | None
) -> _native.Symbols:
    symbols = comparison.read(
        _content(name, text), f"#{record}" if isinstance(record, int) else record
    )
    for warning in symbols.warnings:
        warnings.warn(f"{name} {warning}", stacklevel=5)
    return symbols


def _collection(
    alphabet: str | None, name: str, text: object, record: object
) -> _native.Collection:
    if record is not None:
        raise InputError("a collection is searched whole, so no record of it can be chosen")
    if isinstance(text, list | tuple):
        records = [item.encode() if isinstance(item, str) else item for item in text]
        if not all(isinstance(item, bytes) and not re.search(b"[>;]", item) for item in records):
            raise InputError(
                f"each item of {name} is one sequence, as a str or bytes with no header"
            )
        text = b"".join(b">\n" + item + b"\n" for item in records)
    collection = _native.Collection(alphabet or "dna", _content(name, text))
    for warning in collection.warnings:
        warnings.warn(f"{name} {warning}", stacklevel=5)
    return collection
