"""Keeping a group for secret handshakes: making it, issuing credentials and revoking members."""

from dataclasses import dataclass

from . import _native
from ._engine import engine
from ._errors import InputError, checked
from ._operation import FilePath

__all__ = ["Supply", "apply", "issue", "members", "new", "revoke", "supply"]


@dataclass(frozen=True)
class Supply:
    """What a member's credentials hold."""

    member: str
    issued: int
    left: int
    revoked_members: int


@checked
def new(folder: FilePath) -> None:
    """Make a group's authority. Whoever can read `folder` can trace members, and pose as any."""
    _native.Authority(folder, True)


@checked
def issue(
    folder: FilePath,
    *,
    count: int,
    output: FilePath,
    member: str | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> str:
    """Write credentials for `count` handshakes, and return the name of the member, new or known."""
    if not 0 <= count < 1 << 32:
        raise InputError(f"count cannot be {count}")
    return _native.Authority(folder, False).issue(engine(device, threads), member, count, output)


@checked
def revoke(folder: FilePath, *members: str, output: FilePath) -> None:
    """Revoke members for good, and write the list that each other member must `apply`."""
    _native.Authority(folder, False).revoke(members, output)


@checked
def apply(revoked: FilePath, credentials: FilePath) -> int:
    """Add a list from `revoke` to a member's credentials, and count those newly revoked."""
    return _native.Member(credentials).apply(revoked)


@checked
def members(folder: FilePath) -> dict[str, str]:
    """Each member's name, and "active" or "revoked"."""
    roster = _native.Authority(folder, False).members()
    return {name: "revoked" if is_revoked else "active" for name, is_revoked in roster}


@checked
def supply(credentials: FilePath) -> Supply:
    """What a member's credentials have left."""
    return Supply(*_native.Member(credentials).supply())
