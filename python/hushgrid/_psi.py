"""Private set intersection."""

from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _frames, _native, _tables
from ._audit import audited
from ._engine import engine
from ._errors import InputError
from ._operation import FilePath
from ._tables import Columns, Settings, TableOptions


class PsiOptions(TableOptions, total=False):
    """The command's flags of the same names."""

    reveal: str
    protocol: str
    security: str
    curve: str


@dataclass(frozen=True, eq=False)
class Intersection:
    """What one side learned. Whatever it did not learn is None."""

    rows: Any = field(repr=False)
    """The matching rows, as a table of the kind that was given. None for a file. If the peer sent
    columns, a row comes once for each of the peer's, with those cells as text after its own."""
    row_numbers: NDArray[np.int64] | None = field(repr=False)
    """Their positions in the table, from 0 and ascending."""
    shared_keys: int | None
    """The number of distinct keys that both sides have."""
    peer_keys: int
    """The number of distinct keys that the peer brought. Check that it is what was agreed."""
    empty_keys: int
    invalid_keys: int
    duplicates: int
    bytes_sent: int
    bytes_received: int
    protocol: str
    aligned_row_numbers: NDArray[np.int64] | None = field(default=None, repr=False)
    """With `aligned`, their positions in the aligned order, which is that of `rows`."""
    warnings: tuple[str, ...] = ()
    """What may make the answer wrong. Each was also given to `warnings.warn`."""
    security: str = "semi-honest"
    """It is "malicious" if the run held against a peer that cheats."""


@audited("psi")
def psi(
    table: Any,
    key: Columns,
    *,
    link: _native.Link | None = None,
    other: Any = None,
    with_key: Columns | None = None,
    send: Columns = (),
    count: bool = False,
    aligned: bool = False,
    output: FilePath | None = None,
    audit: FilePath | None = None,
    device: str = "auto",
    threads: int | None = None,
    **options: Unpack[PsiOptions],
) -> Intersection:
    """Find the rows whose key the peer has too, and show it no other key.

    `table` is a pandas, Polars or Arrow table, or the path of a file or a folder of parts. `key` is
    "COLUMN[:KIND]", or a list of those, which must all match. Give a `link` to the peer, or the
    `other` table to play both sides. With `count` only `shared_keys` is learned. With `aligned`,
    rows come in the same order on both sides. For a path, `output` names a file for the matching
    rows, in the format of its name. The peer gets the columns of `send` beside its matching rows.
    `with_key` names the key's columns in `other`.
    """
    if count and (aligned or output is not None):
        raise InputError("count gives no rows, so it takes neither aligned nor output")
    if output is not None and not _tables.is_path(table):
        raise InputError("output is for a file; a frame's matching rows are returned")
    _tables.check_route(link, other, output)
    settings = Settings.of(key, "count" if count else "aligned" if aligned else "rows", options)
    table, sent = _tables.eager(table), _tables.texts("send", send)
    ours = _tables.native(table, settings.keys, sent)
    theirs = _tables.native_other(other, with_key, settings.keys, sent)
    found = _native.intersect(engine(device, threads), ours, theirs, (settings, sent), link, output)

    rows = numbers = in_order = None
    if found.row_numbers is not None:
        in_order = np.frombuffer(found.row_numbers, np.int64)
        added = {name: _frames.Column(str, cells) for name, cells in found.sent}
        numbers = np.unique(in_order) if aligned or added else in_order
        if not _tables.is_path(table):
            rows = _frames.widened(table, in_order, added, at=table.shape[1])
    return Intersection(
        rows,
        numbers,
        found.shared_keys,
        protocol=found.protocol,
        security=found.security,
        aligned_row_numbers=in_order if aligned else None,
        warnings=_tables.warn(found.warnings),
        **dict(found.counts),
    )
