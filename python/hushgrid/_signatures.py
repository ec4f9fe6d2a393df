"""Keys and signatures."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Unpack, overload

import numpy as np
from numpy.typing import NDArray

from ._columns import ColumnLike
from ._errors import InputError
from ._operation import (
    CurveOptions,
    FilePath,
    KeyOptions,
    SignatureOptions,
    compute,
    compute_named,
    verdicts,
)
from ._points import Points
from ._rows import Booleans, Rows
from ._sums import points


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


def public(
    curve: FilePath | None = None, secret: ColumnLike | None = None, **options: Unpack[KeyOptions]
) -> Rows:
    """The public key of each secret key, or of `key`."""
    return compute_named("public", {"secret": secret}, curve=curve, **options).outputs[0]


def sign(
    curve: FilePath | None = None,
    secret: ColumnLike | None = None,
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
    columns = {"secret": secret, "message": message, "digest": digest}
    signed = compute_named("sign", columns, curve=curve, deterministic=deterministic, **options)
    return signed.outputs[0]


@overload
def verify(
    curve: FilePath | None = None,
    public: ColumnLike | Points | None = None,
    signature: ColumnLike | None = None,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    address: ColumnLike | None = None,
    transaction: ColumnLike | None = None,
    token: ColumnLike | None = None,
    signers: ColumnLike | Iterable[Iterable[int]] | None = None,
    keys: ColumnLike | Points | None = None,
    status: Literal[False] = False,
    **options: Unpack[SignatureOptions],
) -> Booleans: ...
@overload
def verify(
    curve: FilePath | None = None,
    public: ColumnLike | Points | None = None,
    signature: ColumnLike | None = None,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    address: ColumnLike | None = None,
    transaction: ColumnLike | None = None,
    token: ColumnLike | None = None,
    signers: ColumnLike | Iterable[Iterable[int]] | None = None,
    keys: ColumnLike | Points | None = None,
    status: Literal[True],
    **options: Unpack[SignatureOptions],
) -> NDArray[np.object_]: ...
def verify(
    curve: FilePath | None = None,
    public: ColumnLike | Points | None = None,
    signature: ColumnLike | None = None,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    address: ColumnLike | None = None,
    transaction: ColumnLike | None = None,
    token: ColumnLike | None = None,
    signers: ColumnLike | Iterable[Iterable[int]] | None = None,
    keys: ColumnLike | Points | None = None,
    status: bool = False,
    **options: Unpack[SignatureOptions],
) -> Booleans | NDArray[np.object_]:
    """Whether each signature is valid; or with `status`, "ok" or the reason that it is not.

    One key for all rows, given as `bytes` or `key`, is several times faster than a column of keys.
    The profile "ethereum-message" takes `address` in place of `public`, "ethereum-transaction"
    takes `address` and `transaction`, and "jwt" takes `token`, with a `key` that may be a JWK set.

    With `signers`, `public` (or `keys`) is a set of BLS keys, best from `hushgrid.points`. Each row
    lists the numbers, from 0, of those that signed its message together.
    """
    settings: dict[str, Any] = {"curve": curve, **options}
    if signers is not None:
        if keys is None:
            keys, public = public, None
        keys = _key_set(keys, settings)
        settings = {**keys._place, **settings, "keys": keys}
    elif keys is not None or isinstance(public, Points):
        raise InputError("a set of keys needs signers")
    columns: dict[str, Any] = {"public": public, "address": address, "signers": signers}
    columns["signature"] = signature
    columns |= {"message": message, "digest": digest, "transaction": transaction, "token": token}
    return verdicts(compute_named("verify", columns, **settings), status)


def _key_set(keys: ColumnLike | Points | None, settings: dict[str, Any]) -> Points:
    if keys is None:
        raise InputError("signers needs a set of keys")
    if isinstance(keys, Points):
        return keys
    names = settings.keys() & CurveOptions.__optional_keys__
    return points(settings["curve"], keys, **{name: settings[name] for name in names})


def recover(
    curve: FilePath | None = None,
    signature: ColumnLike | None = None,
    message: ColumnLike | None = None,
    *,
    digest: ColumnLike | None = None,
    transaction: ColumnLike | None = None,
    **options: Unpack[SignatureOptions],
) -> Recovered:
    """The key behind each r||s||v. Any well-formed signature gives some key, so compare it.

    The profile "ethereum-message" is for what wallets sign, and "ethereum-transaction" takes only
    `transaction`.
    """
    columns = {"signature": signature, "message": message, "digest": digest}
    columns["transaction"] = transaction
    return Recovered(*compute_named("recover", columns, curve=curve, **options).outputs)
