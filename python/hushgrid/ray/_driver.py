"""What the driver of any job in buckets does: finding the files, and sharing out the work."""

import math
import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ray

from .. import _native
from .._errors import DeviceError, Error, InputError, PeerError
from ._buckets import Source
from ._cluster import resources
from ._rounds import Rounds, exchange
from ._worker import Place

TRIES = 4
_BUCKET_ROWS = 1 << 23
_MOST_BUCKETS = 1 << 14
# Each file is judged alone, and thousands may have the same fault.
_MOST_WARNINGS = 10


@dataclass(frozen=True)
class Spread:
    """How a job is shared out."""

    buckets: int
    workers: int
    first_port: int | None
    timeout: float

    @staticmethod
    def of(
        sources: list[Source],
        buckets: int | None,
        workers: int | None,
        first_port: int | None,
        timeout: float,
    ) -> "Spread":
        """This side's wish, with the defaults filled in."""
        nodes = resources()
        if buckets is None:
            rows = sum(source.open().metadata.num_rows for source in sources)
            buckets = min(1 << (rows // _BUCKET_ROWS).bit_length(), _MOST_BUCKETS)
        workers = len(nodes) if workers is None else workers
        if not (1 <= buckets <= _MOST_BUCKETS and workers >= 1 and timeout > 0):
            raise InputError(f"give 1 to {_MOST_BUCKETS} buckets, and positive workers and timeout")
        return Spread(buckets, workers, first_port, timeout)

    def agreed(self, peer: _native.Conversation) -> "Spread":
        """The more buckets and the fewer workers of the two sides'."""
        buckets, workers = exchange(peer, [self.buckets, self.workers], int)
        if not (1 <= buckets <= _MOST_BUCKETS and workers >= 1):
            raise PeerError("the peer broke the protocol: its buckets or workers are out of range")
        return replace(self, buckets=max(buckets, self.buckets), workers=min(workers, self.workers))

    def rounds(self, peer: _native.Conversation, worker: type, tries: int, *given: Any) -> Rounds:
        """Rounds of such workers. Each is made from the timeout, its place and what is given."""
        nodes = resources()
        threads = max(1, int(sum(node["CPU"] for node in nodes)) // max(self.workers, len(nodes)))
        place = Place(threads, math.ceil(self.workers / len(nodes)))
        # Actors reserve no CPU, which a lost part may need to be cut again.
        actor = ray.remote(worker).options(num_cpus=0, scheduling_strategy="SPREAD")
        ports = [self.first_port + slot if self.first_port else 0 for slot in range(self.workers)]
        return Rounds(peer, lambda: actor.remote(self.timeout, place, *given), ports, tries)


def warn_of(faults: Sequence[tuple[int, str | None, list[str]]], keys: int) -> None:
    """Pass on each file's count of invalid keys, the first of them, and its other warnings."""
    if first := next((first for _, first, _ in faults if first), None):
        if not keys:
            raise InputError(f"no row has a valid key: {first}")
        invalid = sum(count for count, _, _ in faults)
        warnings.warn(f"{first}; rows like this never match ({invalid} in all)", stacklevel=5)
    for doubt in [doubt for _, _, doubts in faults for doubt in doubts][:_MOST_WARNINGS]:
        warnings.warn(doubt, stacklevel=5)


def sources_in(folder: Path) -> list[Source]:
    """Every file but those that writers hide, such as _SUCCESS: to skip one would lose matches."""
    paths = []
    for parent, folders, names in os.walk(folder.absolute(), onerror=_refuse, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith((".", "_"))]
        paths += [Path(parent, name) for name in names if not name.startswith((".", "_"))]
    if not paths:
        raise InputError(f"{folder} holds no Parquet files")
    return [Source.of(path) for path in sorted(paths)]


def _refuse(error: OSError) -> None:
    raise InputError(f"{error.filename}: {error.strerror}")


def get(calls: list[Any]) -> Any:
    """The results of some tasks, or the error of one as it was raised."""
    try:
        return ray.get(calls)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        raise (cause if isinstance(cause, Error) else DeviceError(str(error))) from None
