"""A published index: its owner builds it once and serves it, and peers look their keys up in it."""

import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from . import _frames, _native, _tables
from ._audit import audited, serving_audited
from ._engine import engine
from ._errors import InputError, checked
from ._operation import FilePath
from ._psi import Intersection
from ._tables import Columns, OwnOptions, Settings

__all__ = ["Built", "Server", "build", "query", "serve"]

_log = logging.getLogger("hushgrid.index")
_NOT_TAKEN = ("reveal", "protocol", "curve", "peer_keys", "min_shared")


@dataclass(frozen=True)
class Built:
    """An index's distinct keys and length, and the rows that added nothing to it."""

    keys: int
    bytes: int
    empty_keys: int
    invalid_keys: int
    duplicates: int
    warnings: tuple[str, ...] = ()


@dataclass
class Server:
    """A server's port and, once it has stopped, what it did."""

    port: int
    queries: int | None = None
    keys: int | None = None
    over_quota: int | None = None
    failed_calls: int | None = None


@checked
def build(
    table: Any,
    key: Columns,
    *,
    secret: FilePath,
    output: FilePath,
    query_keys: int = 1 << 20,
    device: str = "auto",
    threads: int | None = None,
    **options: Unpack[OwnOptions],
) -> Built:
    """Write the index `output` of a table's keys. The file `secret` is made if it is not there.

    `table` and `key` are as in `psi`. A query of the index may have up to `query_keys` keys.
    """
    settings = Settings.of(key, "rows", options, but=_NOT_TAKEN)
    ours, runner = _tables.native(table, settings.keys), engine(device, threads)
    counts, doubts = _native.build_index(runner, ours, settings, secret, output, query_keys)
    return Built(**dict(counts), warnings=_warn(doubts, 3))


@contextmanager
def serve(
    *,
    secret: FilePath,
    listen: str,
    identity: FilePath,
    peer: str | Sequence[str],
    quota: int | None = None,
    counts: FilePath | None = None,
    audit: FilePath | None = None,
    timeout: float = 120,
    device: str = "auto",
    threads: int | None = None,
) -> Iterator[Server]:
    """Answer one `peer` or several, in the background, for the length of a `with` block.

    Each may ask about `quota` keys in any 24 hours, across restarts. Warnings are logged.
    """
    trust, limits = (identity, _tables.texts("peer", peer)), (quota, counts, timeout)
    start, runner = checked(_native.IndexServer), engine(device, threads)
    files = {"secret": secret, "identity": identity, "counts": counts, "audit": audit}
    with serving_audited(
        "index serve", **files, listen=listen, peer=" ".join(trust[1]), quota=quota
    ):
        serving = start(runner, secret, listen, trust, limits, _log.warning)
        server = Server(serving.port)
        try:
            yield server
        finally:
            server.queries, server.keys, server.over_quota, server.failed_calls = serving.close()


@audited("index query")
@checked
def query(
    table: Any,
    key: Columns,
    *,
    index: FilePath | Sequence[FilePath],
    connect: str,
    identity: FilePath,
    peer: str,
    output: FilePath | None = None,
    timeout: float = 120,
    proxy: str | None = None,
    audit: FilePath | None = None,
    device: str = "auto",
    threads: int | None = None,
    **options: Unpack[OwnOptions],
) -> Intersection:
    """Find the rows whose key is in an `index`, or in any of several, and show the server no key.

    `table`, `key` and `output` are as in `psi`. Over the quota it raises `GuardError`.
    """
    if output is not None and not _tables.is_path(table):
        raise InputError("output is for a file; a frame's matching rows are returned")
    settings, table = Settings.of(key, "rows", options, but=_NOT_TAKEN), _tables.eager(table)
    indexes = [index] if isinstance(index, str | os.PathLike) else list(index)
    ours, server = _tables.native(table, settings.keys), (connect, identity, peer, timeout, proxy)
    runner = engine(device, threads)
    found, counts, doubts = _native.query_index(runner, ours, settings, indexes, server, output)
    numbers = np.frombuffer(found, np.int64)
    return Intersection(
        None if _tables.is_path(table) else _frames.take(table, numbers),
        numbers,
        protocol="dh",
        security="malicious",
        aligned_row_numbers=None,
        warnings=_warn(doubts, 4),
        **dict(counts),
    )


def _warn(doubts: Sequence[str], depth: int) -> tuple[str, ...]:
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=depth + 1)
    return tuple(doubts)
