"""Pairings, and aggregates of BLS signatures."""

from typing import Literal, Unpack, overload

import numpy as np

from ._columns import ColumnLike, Role, cell
from ._errors import InputError
from ._operation import CurveOptions, SignatureOptions, compute, message_or_digest
from ._rows import Booleans, Rows


def pairing(
    curve: str, g1: ColumnLike, g2: ColumnLike, *more: ColumnLike, **options: Unpack[CurveOptions]
) -> Rows:
    """Each row's pairing. With `more` columns of G1 and G2 in turn, the product of its pairings."""
    if len(more) % 2:
        raise InputError("the columns must come in pairs")
    pairs = 1 + len(more) // 2 if more else None
    return compute("pairing", [g1, g2, *more], curve=curve, pairs=pairs, **options).outputs[0]


def pairing_check(curve: str, input: ColumnLike, **options: Unpack[CurveOptions]) -> Booleans:
    """Whether each cell's pairs, as in EIP-197 or EIP-2537 or compressed, are valid and give 1."""
    return np.equal(compute("pairing-check", [input], curve=curve, **options).codes, 0)


def target_pow(
    curve: str, value: ColumnLike, scalar: ColumnLike, **options: Unpack[CurveOptions]
) -> Rows:
    """Each value of a pairing to the power of its scalar."""
    return compute("target-pow", [value, scalar], curve=curve, **options).outputs[0]


@overload
def aggregate(
    kind: Literal["keys", "signatures"],
    curve: str,
    points: ColumnLike,
    *,
    each: Literal[False] = False,
    **options: Unpack[CurveOptions],
) -> bytes: ...
@overload
def aggregate(
    kind: Literal["keys", "signatures"],
    curve: str,
    points: ColumnLike,
    *,
    each: Literal[True],
    **options: Unpack[CurveOptions],
) -> Rows: ...
def aggregate(
    kind: str,
    curve: str,
    points: ColumnLike,
    *,
    each: bool = False,
    **options: Unpack[CurveOptions],
) -> bytes | Rows:
    """The sum of BLS keys or signatures. It raises `RowError` if one is invalid.

    With `each`, a sum for each row, of the points that its cell holds end to end.
    """
    if not each:
        # Pieces of points must not pass for points once they lie end to end.
        compressed: CurveOptions = {**options, "uncompressed": False}
        valid = compute(f"aggregate-{kind}", [points], curve=curve, **compressed).outputs[0]
        points = valid.to_numpy().tobytes()
    sums = compute(f"aggregate-{kind}", [points], curve=curve, **options).outputs[0]
    return sums if each else sums.to_numpy().tobytes()


def verify_aggregate(
    curve: str,
    public: ColumnLike,
    signature: bytes,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    **options: Unpack[SignatureOptions],
) -> bool:
    """Whether one aggregate signature covers the key and the message of every row."""
    verdict = compute(
        "aggregate-verify",
        [public, *message_or_digest(message, digest, options)],
        curve=curve,
        signature=cell(Role("signature"), signature),
        digest=digest is not None,
        **options,
    )
    return not verdict.codes.any()
