"""Keys and signatures."""

from typing import Literal, NamedTuple, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from ._columns import ColumnLike
from ._operation import CurveOptions, FilePath, SignatureOptions, compute, message_or_digest
from ._rows import STATUS_TEXTS, Booleans, Rows


class Keys(NamedTuple):
    """Key pairs, row by row."""

    secret: Rows
    public: Rows


class Recovered(NamedTuple):
    """Signers' keys and, on secp256k1, their Ethereum addresses."""

    public: Rows
    address: Rows | None = None


def keygen(curve: FilePath, count: int, **options: Unpack[CurveOptions]) -> Keys:
    """Make key pairs from the system's random numbers. `curve` is a name or a TOML file."""
    return Keys(*compute("keygen", [], curve=curve, count=count, **options).outputs)


def public(curve: FilePath, secret: ColumnLike, **options: Unpack[CurveOptions]) -> Rows:
    """The public key of each secret key."""
    return compute("public", [secret], curve=curve, **options).outputs[0]


def sign(
    curve: FilePath,
    secret: ColumnLike,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    deterministic: bool = False,
    **options: Unpack[SignatureOptions],
) -> Rows:
    """Sign each message or digest. Nonces are hedged unless `deterministic` is set.

    Never use `deterministic` with one secret on two curves: signing one digest on both gives the
    secret away. With `suite="proof"`, leave the message out.
    """
    inputs, hashed = [secret, *message_or_digest(message, digest, options)], digest is not None
    return compute(
        "sign", inputs, curve=curve, digest=hashed, deterministic=deterministic, **options
    ).outputs[0]


@overload
def verify(
    curve: FilePath,
    public: ColumnLike,
    signature: ColumnLike,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    status: Literal[False] = False,
    **options: Unpack[SignatureOptions],
) -> Booleans: ...
@overload
def verify(
    curve: FilePath,
    public: ColumnLike,
    signature: ColumnLike,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    status: Literal[True],
    **options: Unpack[SignatureOptions],
) -> NDArray[np.object_]: ...
def verify(
    curve: FilePath,
    public: ColumnLike,
    signature: ColumnLike,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    status: bool = False,
    **options: Unpack[SignatureOptions],
) -> Booleans | NDArray[np.object_]:
    """Whether each signature is valid; or with `status`, "ok" or the reason that it is not.

    One key for all rows, given as `bytes`, is several times faster than a column of keys.
    """
    inputs = [public, signature, *message_or_digest(message, digest, options)]
    codes = compute("verify", inputs, curve=curve, digest=digest is not None, **options).codes
    return STATUS_TEXTS[codes] if status else np.equal(codes, 0)


def recover(
    curve: FilePath,
    signature: ColumnLike,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    **options: Unpack[SignatureOptions],
) -> Recovered:
    """The key behind each r||s||v. Any well-formed signature gives some key, so compare it."""
    inputs, hashed = [signature, *message_or_digest(message, digest, options)], digest is not None
    return Recovered(*compute("recover", inputs, curve=curve, digest=hashed, **options).outputs)
