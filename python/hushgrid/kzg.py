"""EIP-4844's commitments to blobs, and their proofs.

`setup` is the trusted setup's file: c-kzg's text, or the JSON of Ethereum's specifications. It is
validated at its first use, and then kept.
"""

from typing import Any, Unpack

from numpy.typing import NDArray

from ._columns import ColumnLike
from ._operation import DeviceOptions, FileLike, compute, compute_named, verdicts
from ._rows import Rows

__all__ = ["commit", "prove", "verify"]


def commit(blob: ColumnLike, *, setup: FileLike, **options: Unpack[DeviceOptions]) -> Rows:
    """The commitment to each blob of 131,072 bytes."""
    return compute("kzg-commit", [blob], setup=setup, **options).outputs[0]


def prove(
    blob: ColumnLike, commitment: ColumnLike, *, setup: FileLike, **options: Unpack[DeviceOptions]
) -> Rows:
    """The proof that each commitment is its blob's."""
    return compute("kzg-prove", [blob, commitment], setup=setup, **options).outputs[0]


def verify(
    blob: ColumnLike | None = None,
    commitment: ColumnLike | None = None,
    proof: ColumnLike | None = None,
    *,
    z: ColumnLike | None = None,
    y: ColumnLike | None = None,
    setup: FileLike,
    status: bool = False,
    **options: Unpack[DeviceOptions],
) -> NDArray[Any]:
    """Whether each proof is valid; or with `status`, "ok" or the reason that it is not.

    With `z` and `y` in place of `blob`, it proves that the polynomial has the value y at z.
    """
    name = "kzg-verify-point" if blob is None else "kzg-verify"
    columns = {"blob": blob, "commitment": commitment, "z": z, "y": y, "proof": proof}
    return verdicts(compute_named(name, columns, setup=setup, **options), status)
