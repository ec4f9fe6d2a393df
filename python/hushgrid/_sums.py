"""Sums of many products of scalars and points."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from . import _native
from ._columns import Cell, Column, ColumnLike, Role, column, on_host
from ._engine import engine
from ._errors import InputError, RowError, checked
from ._operation import CurveOptions, FilePath, card_of, cells_of, compute, prepare, spelled
from ._points import Points
from ._rows import MISSING, STATUS_TEXTS, Rows, view


@checked
def points(curve: FilePath, cells: ColumnLike, **options: Unpack[CurveOptions]) -> Points:
    """Validate points once, for `msm` and for `verify` with `signers`.

    It raises `RowError` for the first cell that is not a point of the group. Infinity is one.
    """
    settings: dict[str, Any] = {"curve": curve, **options}
    device, threads = settings.pop("device", "auto"), settings.pop("threads", None)
    given = column(Role("point"), cells)
    if given.missing is not None and given.missing.any():
        raise RowError(
            f"index {given.missing.argmax()}: {STATUS_TEXTS[MISSING]}", STATUS_TEXTS[MISSING]
        )
    valid = _native.Points(engine(device, threads), spelled(settings), on_host(given.cells))
    return Points(valid, device, threads)


_validate = points


@checked
def msm(
    points: Points | ColumnLike,
    scalars: ColumnLike | Sequence[ColumnLike],
    *,
    curve: FilePath | None = None,
    each: bool = False,
    **options: Unpack[CurveOptions],
) -> bytes | Rows:
    """The sum of each point times its scalar. Its time depends on the scalars.

    `points` is what `hushgrid.points` gave, or a column on `curve`. A column with a scalar for each
    point gives `bytes`. Several vectors give `Rows`: a list of such columns, an array of three
    dimensions, or one column that holds them in turn. A scalar may be an `int`.

    With `each`, there is a sum for each row, of the terms that its two cells hold end to end.
    """
    vectors: Any = scalars
    if isinstance(points, Points):
        if each:
            raise InputError("each takes a column of points, and a curve")
        settings: dict[str, Any] = {**points._place, "curve": curve, **options}
    elif curve is None:
        raise InputError("give curve, or points from hushgrid.points")
    elif each:
        return compute("msm-each", [vectors, points], curve=curve, **options).outputs[0]
    else:
        points = _validate(curve, points, **options)
        settings = {**points._place}
    device, threads = settings.pop("device"), settings.pop("threads")
    operation = prepare("msm", {**settings, "keys": points})
    role = Role("scalar", "little-endian int" if operation.is_little_endian else "int")
    joined = _several(role, vectors, len(points))
    cells, missing = joined or column(role, vectors)
    if isinstance(cells, _native.Tensor) and (card := card_of([cells], device)):
        status, [output] = points._points.msm_on_card(card, cells)
    else:
        status, [output] = operation.run(engine(device, threads), [on_host(cells)])
    codes = view(status)
    if missing is not None and missing.any():
        codes = np.where(missing.reshape(len(codes), -1).any(axis=1), np.uint8(MISSING), codes)
    sums = Rows(codes, cells_of(len(codes), *output))
    if not len(sums) and not joined:
        raise InputError(f"there are no scalars for the {len(points)} points")
    return sums if joined or len(sums) > 1 else bytes(sums.check()[0] or b"")


def _several(role: Role, vectors: Any, length: int) -> Column | None:
    """Several vectors as one column; or `None` for what is a column already."""
    if getattr(vectors, "ndim", None) == 3:
        if vectors.shape[1] != length:
            raise InputError(f"each vector has {vectors.shape[1]} scalars, for {length} points")
        return column(role, vectors.reshape(-1, vectors.shape[2]))
    if not isinstance(vectors, list | tuple) or not vectors or _is_cell(vectors[0]):
        return None
    parts = [column(role, vector) for vector in vectors]
    cells = _native.Cells.joined([on_host(part.cells) for part in parts], length)
    nulls = [np.zeros(length, bool) if part.missing is None else part.missing for part in parts]
    return Column(cells, np.concatenate(nulls))


def _is_cell(value: object) -> bool:
    is_row = isinstance(value, np.ndarray) and value.dtype == np.uint8 and value.ndim == 1
    return is_row or value is None or isinstance(value, Cell | np.generic)
