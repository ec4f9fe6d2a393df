"""Comparing two private sequences."""

import os
from typing import Literal, TypeAlias

from . import _native
from ._engine import garbling
from ._errors import InputError
from ._operation import FilePath, read_file

SequenceLike: TypeAlias = str | bytes | os.PathLike[str]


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
    record: str | None = None,
    other_record: str | None = None,
    schedule: str = "auto",
    device: str = "auto",
    threads: int | None = None,
) -> int:
    """The "edit" distance or the "local" Smith-Waterman score. Only it and the lengths are shown.

    A `str` or `bytes` is the sequence itself, plain or FASTA; name a file with a `pathlib.Path`.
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
        scores = None if matrix is None or is_usual else read_file(matrix)
        comparison = _native.Comparison.local(scores, *gaps)
    else:
        raise InputError('the methods are "edit", with an alphabet, and "local", with its scores')
    theirs = None if other is None else (_text(other), other_record)
    how = garbling(schedule, device, threads)
    return comparison.run((_text(sequence), record), theirs, link, how)


def _text(sequence: SequenceLike) -> bytes:
    if isinstance(sequence, os.PathLike):
        return read_file(sequence)
    return sequence.encode() if isinstance(sequence, str) else sequence
