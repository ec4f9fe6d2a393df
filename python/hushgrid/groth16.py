"""Groth16 proofs, as snarkjs writes them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from ._columns import ColumnLike
from ._errors import checked
from ._operation import DeviceOptions, FileLike, compute, verdicts

__all__ = ["verify"]


@checked
def verify(
    proof: ColumnLike | Mapping[str, Any] | Iterable[Mapping[str, Any]],
    public: ColumnLike | Iterable[Iterable[int | str]],
    *,
    key: FileLike,
    status: bool = False,
    **options: Unpack[DeviceOptions],
) -> NDArray[Any]:
    """Whether each proof is valid; or with `status`, "ok" or the reason that it is not.

    A cell of `proof` is a proof.json and one of `public` a public.json, as text or parsed. `key` is
    the verification_key.json. A public input that is not below the order fails its row.
    """
    inputs = [_as_text(proof), _as_text(public, of_numbers=True)]
    return verdicts(compute("groth16-verify", inputs, key=key, **options), status)


def _as_text(values: Any, of_numbers: bool = False) -> Any:
    if isinstance(values, str | bytes | Mapping):
        return _cell(values)
    rows = values.to_pylist() if hasattr(values, "to_pylist") else list(values)
    # The numbers of one public.json stand for every row, even if there are none.
    if of_numbers and all(isinstance(row, int | str) and str(row).isalnum() for row in rows):
        return _cell(rows)
    return [_cell(row) for row in rows]


def _cell(value: Any) -> Any:
    return value if value is None or isinstance(value, str | bytes) else json.dumps(_plain(value))


def _plain(value: Any) -> Any:
    """JSON's own numbers hold only 64 bits."""
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, int | np.integer) else value
