"""Comparing two private sequences."""

import os
import re
import warnings
from typing import Literal, TypeAlias

from . import _native
from ._audit import audited
from ._engine import garbling
from ._errors import InputError, checked
from ._operation import FilePath

SequenceLike: TypeAlias = str | bytes | os.PathLike[str]

_FILE_NAME = re.compile(r"[^>@\n]*\.(fa|fas|fasta|fna|faa|fq|fastq|seq|txt)(\.gz|\.zst)?")


@audited("align")
@checked
def align(
    method: Literal["edit", "local"],
    sequence: SequenceLike,
    *,
    link: _native.Link | None = None,
    other: SequenceLike | None = None,
    alphabet: str | None = None,
    matrix: FilePath | None = None,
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
) -> int:
    """The "edit" distance or the "local" Smith-Waterman score. Only it and the lengths are shown.

    A `str` or `bytes` is the sequence itself, plain, FASTA or FASTQ; name a file with a
    `pathlib.Path`. A `record` is a name, a whole header or a number from 1.
    Give a `link` to the peer, or the `other` sequence to play both sides.

    "edit" takes an `alphabet`: "acgt", "dna" (the default), "protein" or "bytes". "local" takes a
    `matrix` file (by default BLOSUM62), `gap_open` (12) and `gap_extend` (7).
    """
    if method == "edit" and (matrix, gap_open, gap_extend) == (None, None, None):
        comparison = _native.Comparison.edit(alphabet or "dna")
    elif method == "local" and alphabet is None:
        gaps = (12 if gap_open is None else gap_open, 7 if gap_extend is None else gap_extend)
        if not all(0 <= cost < 1 << 32 for cost in gaps):
            raise InputError("a gap cost is negative or too large")
        is_usual = matrix is None or os.fspath(matrix).upper() == "BLOSUM62"
        comparison = _native.Comparison.local(None if is_usual else matrix, *gaps)
    else:
        raise InputError('the methods are "edit", with an alphabet, and "local", with its scores')
    ours = _read(comparison, "sequence", sequence, record)
    theirs = None if other is None else _read(comparison, "other", other, other_record)
    return ours.compare(theirs, link, garbling(protocol, security, schedule, device, threads))


def _read(
    comparison: _native.Comparison, name: str, text: SequenceLike, record: str | int | None
) -> _native.Symbols:
    if isinstance(text, str):
        if _FILE_NAME.fullmatch(text) or os.path.isfile(text):
            raise InputError(
                f"{name}: {text!r} looks like a file's name; give pathlib.Path({text!r}) to read "
                "that file, or bytes to compare these very letters"
            )
        text = text.encode()
    elif not isinstance(text, bytes | bytearray | os.PathLike):
        raise InputError(f"{name} is a str, bytes or a pathlib.Path, not {type(text).__name__}")
    symbols = comparison.read(text, f"#{record}" if isinstance(record, int) else record)
    for warning in symbols.warnings:
        warnings.warn(f"{name} {warning}", stacklevel=5)
    return symbols
