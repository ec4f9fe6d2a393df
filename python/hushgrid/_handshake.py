"""Secret handshakes."""

from collections.abc import Callable
from dataclasses import dataclass, field

from . import _native
from ._audit import audited
from ._engine import engine
from ._errors import InputError, checked
from ._operation import FilePath


@dataclass(frozen=True, eq=False)
class Handshake:
    """How a handshake ended. It is true only if a key was agreed."""

    key: bytes | None = field(repr=False)
    """32 secret bytes, the same on both sides. Python does not wipe them."""
    fingerprint: str | None
    pseudonyms_left: int
    bytes_sent: int
    bytes_received: int

    def __bool__(self) -> bool:
        return self.key is not None


@audited("handshake")
@checked
def handshake(
    credentials: FilePath,
    *,
    listen: str | None = None,
    connect: str | None = None,
    other: FilePath | None = None,
    timeout: float = 120,
    audit: FilePath | None = None,
    proxy: str | None = None,
    on_listening: Callable[[int], object] | None = None,
) -> Handshake:
    """Agree a key with a peer if both belong to one group, and otherwise reveal nothing.

    `listen` or `connect` at "HOST:PORT", or give the `other` member's credentials to play both
    sides. `on_listening` is told the port once it is taken. Each handshake spends a pseudonym.
    `proxy` is as for `connect`.
    """
    if [listen, connect, other].count(None) != 2:
        raise InputError("give one of listen, connect and other")
    member, runner = _native.Member(credentials), engine("cpu")
    if other is not None:
        return Handshake(*member.meet_alone(runner, _native.Member(other), timeout))
    place = _native.Rendezvous(listen or connect or "", listen is not None, timeout, proxy)
    if on_listening is not None and place.port is not None:
        on_listening(place.port)
    return Handshake(*member.meet(runner, place))
