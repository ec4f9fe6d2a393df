"""An actor that matches one bucket at a time with its counterpart in the peer's cluster."""

import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

import ray

from .._link import connect, identity, listen
from .._native import Link, share_of_memory
from .._psi import PsiOptions, psi
from ._buckets import Part, marks_of, padded_table


class Matched(NamedTuple):
    """What a bucket gave. The marks are None on a side that does not learn them."""

    marks: list[bytes] | None
    shared_keys: int
    bytes_sent: int
    bytes_received: int


class Place(NamedTuple):
    """A worker's part of its node."""

    threads: int
    workers_on_node: int

    def memory(self) -> int:
        """Its share of what the node's container allows. Only the worker itself can tell."""
        return share_of_memory(self.workers_on_node)


class Meeter:
    """Each try has a key of its own, so no connection can join the wrong two buckets."""

    def __init__(self, timeout: float, place: Place) -> None:
        self._timeout, self._threads = timeout, place.threads
        self._link: Link | None = None

    def introduce(self) -> str:
        """Make this try's key, and return its fingerprint."""
        self._link, self._folder = None, tempfile.TemporaryDirectory()
        self._key = Path(self._folder.name, "key")
        return identity(self._key)

    def listen(self, peer: str, port: int) -> str:
        """Take a port on this node, and return its address."""
        with self._folder:
            host = ray.util.get_node_ip_address()
            link = listen(f"{host}:{port}", identity=self._key, peer=peer, timeout=self._timeout)
        self._link = link
        return f"{host}:{link.port}"

    def aim(self, peer: str, address: str) -> str:
        """Get ready to call the counterpart."""
        with self._folder:
            self._link = connect(address, identity=self._key, peer=peer, timeout=self._timeout)
        return address


class Worker(Meeter):
    """The worker of `psi`."""

    def __init__(self, timeout: float, place: Place, options: PsiOptions) -> None:
        super().__init__(timeout, place)
        self._options = options
        options.setdefault("memory", place.memory())

    def match(self, dummies: int, *parts: Part) -> Matched:
        """Intersect a bucket, padded with `dummies` keys."""
        table = padded_table(parts, dummies)
        # The driver warns about the keys; these are only their digests.
        with warnings.catch_warnings(action="ignore"):
            link, threads = self._link, self._threads
            found = psi(table, "d:exact", link=link, device="cpu", threads=threads, **self._options)
        marks = None if found.row_numbers is None else marks_of(parts, found.row_numbers)
        return Matched(marks, found.shared_keys or 0, found.bytes_sent, found.bytes_received)
