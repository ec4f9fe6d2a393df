"""Reaching the other side of a two-party job, over mutually authenticated TLS 1.3."""

import warnings
from typing import TypedDict, Unpack

from . import _native
from ._errors import InputError, checked
from ._operation import FilePath


class Credentials(TypedDict, total=False):
    """Either `identity` and `peer`; or `cert`, `tls_key`, `ca` and perhaps `peer_name`."""

    identity: FilePath
    peer: str
    cert: FilePath
    tls_key: FilePath
    ca: FilePath
    peer_name: str


@checked
def identity(file: FilePath) -> str:
    """Make a key if `file` holds none, and return the fingerprint to give to the other side."""
    return _native.identity(file)


@checked
def listen(
    address: str, *, timeout: float = 120, connections: int = 17, **own: Unpack[Credentials]
) -> _native.Link:
    """Take the port "HOST:PORT" now, to wait there for the peer of one job.

    Give this side's `identity` file and the `peer`'s fingerprint; or `cert`, `tls_key` and `ca`.
    `timeout` limits, in seconds, the wait and any later silence of the peer. The job uses at most
    `connections` TCP connections, or the peer's limit if that is smaller.
    """
    link = _native.Link._open(address, True, _trust(own), timeout, connections, None)
    if "ca" in own and own.get("peer_name") is None:
        warnings.warn(
            "anyone whom the authorities of ca have certified can be the peer; name the one that "
            "you mean with peer_name",
            stacklevel=3,
        )
    return link


@checked
def connect(
    address: str,
    *,
    timeout: float = 120,
    connections: int = 17,
    proxy: str | None = None,
    **own: Unpack[Credentials],
) -> _native.Link:
    """Like `listen`, for the side that calls "HOST:PORT" until it answers.

    `proxy` is an HTTP proxy to call through, as "http://HOST:PORT".
    """
    return _native.Link._open(address, False, _trust(own), timeout, connections, proxy)


def _trust(own: Credentials) -> tuple[FilePath | None, ...]:
    if own.keys() == {"identity", "peer"}:
        return own["identity"], own["peer"]
    if own.keys() - {"peer_name"} == {"cert", "tls_key", "ca"}:
        return own["cert"], own["tls_key"], own["ca"], own.get("peer_name")
    raise InputError(
        "both sides must be authenticated: give identity and peer, or cert, tls_key and ca"
    )
