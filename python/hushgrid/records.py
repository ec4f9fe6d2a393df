"""Private record look-up: a provider seals a table, a router serves it, and a clinic fetches."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from . import _native
from ._audit import audited, serving_audited
from ._engine import engine
from ._errors import InputError, checked
from ._operation import FilePath

__all__ = ["Router", "Sealed", "Token", "fetch", "seal", "serve", "token"]

_log = logging.getLogger("hushgrid.records")


@dataclass(frozen=True)
class Sealed:
    """The shape of a store. A look-up hides among `fewest` records or more."""

    records: int
    buckets: int
    fewest: int
    bucket_bytes: int


class Token(NamedTuple):
    """The secret that opens a record. A key with no record has one too."""

    text: str
    has_record: bool


@dataclass
class Router:
    """A router's port and, once it has stopped, what it did."""

    port: int
    lookups: int | None = None
    failed_calls: int | None = None


@checked
def seal(
    table: FilePath,
    key: str,
    *,
    provider: FilePath,
    output: FilePath,
    k: int = 64,
    device: str = "auto",
    threads: int | None = None,
) -> Sealed:
    """Seal a table's file into the store `output`. The key file `provider` is made if need be."""
    runner = engine(device, threads)
    sealed = _native.seal(runner, table, provider, output, key, _count("k", k))
    for warning in sealed[4]:
        warnings.warn(warning, stacklevel=3)
    return Sealed(*sealed[:4])


@checked
def token(store: FilePath, key: str, *, provider: FilePath) -> Token:
    """The token of the record with this key."""
    return Token(*_native.token(engine("cpu"), provider, store, key))


@contextmanager
@checked
def serve(
    store: FilePath,
    *,
    credentials: FilePath,
    listen: str,
    rate_limit: int = 600,
    failure_limit: int = 100,
    counts: FilePath | None = None,
    audit: FilePath | None = None,
    timeout: float = 30,
    device: str = "auto",
    threads: int | None = None,
) -> Iterator[Router]:
    """Serve a store in the background for the length of a `with` block. Warnings are logged."""
    rates = (_count("rate_limit", rate_limit), _count("failure_limit", failure_limit))
    limits = (*rates, timeout, counts)
    runner = engine(device, threads)
    files = {"store": store, "credentials": credentials, "counts": counts, "audit": audit}
    terms = {"listen": listen, "rate_limit": rate_limit, "failure_limit": failure_limit}
    with serving_audited("records serve", **files, **terms):
        serving = _native.Router(runner, store, credentials, listen, limits, _log.warning)
        router = Router(serving.port)
        try:
            yield router
        finally:
            router.lookups, router.failed_calls = serving.close()


@audited("records fetch")
@checked
def fetch(
    token: Token | str,
    *,
    credentials: FilePath,
    connect: str,
    timeout: float = 120,
    audit: FilePath | None = None,
    proxy: str | None = None,
) -> dict[str, str] | None:
    """A token's record by column, or None if it is proved that the store has none.

    A refusal, a failed handshake and a false answer raise `PeerError`. It spends a pseudonym.
    """
    text = token.text if isinstance(token, Token) else token
    found = _native.fetch(engine("cpu"), text, credentials, connect, timeout, proxy)
    if found is None:
        return None
    columns, cells = found
    if len(set(columns)) != len(columns):
        raise InputError("the store repeats a column's name, so only the command can fetch from it")
    return dict(zip(columns, cells, strict=True))


def _count(name: str, value: int) -> int:
    if not 1 <= value < 1 << 32:
        raise InputError(f"{name} must be from 1 to 2^32 - 1, not {value}")
    return value
