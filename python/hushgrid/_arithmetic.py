"""Points and fields."""

from typing import Unpack

from ._columns import ColumnLike
from ._errors import InputError
from ._operation import CurveOptions, DeviceOptions, FilePath, KeyOptions, compute, compute_named
from ._rows import Rows


def ecdh(
    curve: FilePath | None = None,
    secret: ColumnLike | None = None,
    public: ColumnLike | None = None,
    **options: Unpack[KeyOptions],
) -> Rows:
    """Each row's shared x coordinate. Pass it through a key derivation function before use.

    A private `key` stands for `secret`, and a public one for `public`.
    """
    columns = {"secret": secret, "public": public}
    return compute_named("ecdh", columns, curve=curve, **options).outputs[0]


def mul(
    curve: FilePath,
    scalar: ColumnLike,
    point: ColumnLike | None = None,
    *,
    vartime: bool = False,
    **options: Unpack[CurveOptions],
) -> Rows:
    """Each scalar times its point, or times the generator, in constant time.

    `vartime` is faster for one scalar and many points, and its timing shows that scalar.
    """
    if vartime:
        if point is None or not isinstance(scalar, bytes):
            raise InputError("vartime takes one scalar, as bytes, and a column of points")
        return compute("mul", [point], curve=curve, vartime_scalar=scalar, **options).outputs[0]
    if point is None:
        return compute("mul-generator", [scalar], curve=curve, **options).outputs[0]
    return compute("mul", [scalar, point], curve=curve, **options).outputs[0]


def add(curve: FilePath, p: ColumnLike, q: ColumnLike, **options: Unpack[CurveOptions]) -> Rows:
    """The sum of each row's points."""
    return compute("add", [p, q], curve=curve, **options).outputs[0]


def hash_to_curve(
    curve: FilePath, message: ColumnLike, *, dst: str | bytes, **options: Unpack[CurveOptions]
) -> Rows:
    """Hash each message to a point by RFC 9380. `dst` is the tag that names your protocol."""
    return compute("hash-to-curve", [message], curve=curve, dst=dst, **options).outputs[0]


def field(
    operation: str,
    a: ColumnLike,
    b: ColumnLike | None = None,
    *,
    modulus: int | bytes | None = None,
    binary: int | None = None,
    ternary: int | None = None,
    basis: str | None = None,
    **options: Unpack[DeviceOptions],
) -> Rows:
    """Compute "add", "sub", "mul", "pow", "sqr", "inv" or "sqrt" modulo a prime.

    Cells are big-endian bytes or `int`s, and results are big-endian. In place of `modulus`,
    `binary` or `ternary` gives the m of GF(2^m) or GF(3^m), whose operations are the command's.
    """
    inputs = [a] if b is None else [a, b]
    which = {"modulus": modulus, "binary": binary, "ternary": ternary, "basis": basis}
    return compute("field", inputs, operation=operation, **which, **options).outputs[0]
