"""Private set intersection of two Parquet folders, with a cluster for each party."""

import os
import shutil
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import ray

from .. import _native
from .._errors import DeviceError, Error, InputError, PeerError
from .._operation import FilePath
from .._psi import KeyOptions, PsiOptions, Settings
from . import _buckets
from ._buckets import Source
from ._cluster import resources
from ._rounds import Rounds, exchange
from ._worker import Matched, Worker

_BUCKET_ROWS = 1 << 23
_MOST_BUCKETS = 1 << 14
_TRIES = 4
# Each file is judged alone, and thousands may have the same fault.
_MOST_WARNINGS = 10


@dataclass(frozen=True)
class ClusterIntersection:
    """An account of one side's run. The first two are None on a side that does not learn them."""

    shared_keys: int | None
    matching_rows: int | None
    keys: int
    """This side's distinct keys."""
    invalid_keys: int
    peer_keys_at_most: int
    """The peer's keys with their padding. Check that it is near what was agreed."""
    buckets: int
    retries: int
    """How many times a bucket was tried again."""
    bytes_sent: int
    bytes_received: int


def psi(
    folder: FilePath,
    key: str | Sequence[str],
    *,
    link: _native.Link,
    output: FilePath,
    reveal: str = "both",
    buckets: int | None = None,
    workers: int | None = None,
    first_port: int | None = None,
    timeout: float = 120,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Unpack[KeyOptions],
) -> ClusterIntersection:
    """Write to the new folder `output` the rows of a Parquet `folder` whose key the peer has too.

    Both folders must be at the same path on every node. `link` joins the two drivers. Then up to
    `workers` actors, by default one for each node, each meet one of the peer's: on the listener's
    side they take ports from `first_port` up, or any. A bucket is tried again if its worker dies,
    or is silent for `timeout` seconds. `progress` is given the buckets done, and their total.
    """
    settings, nodes = Settings.of(key, "rows", options), resources()
    sources, target = _sources(Path(folder)), Path(output).absolute()
    if target.exists() or not target.parent.is_dir():
        raise InputError(f"{target} must not exist yet, and its parent must")
    if reveal not in ("both", "listener", "connector"):
        raise InputError("reveal is both, listener or connector")
    if buckets is None:
        rows = sum(source.open().metadata.num_rows for source in sources)
        buckets = min(1 << (rows // _BUCKET_ROWS).bit_length(), _MOST_BUCKETS)
    workers = len(nodes) if workers is None else workers
    if not (1 <= buckets <= _MOST_BUCKETS and workers >= 1 and timeout > 0):
        raise InputError(f"give 1 to {_MOST_BUCKETS} buckets, and positive workers and timeout")

    kinds = [name.rpartition(":")[2].lower() if ":" in name else "text" for name in settings.keys]
    terms = [("key kinds", ", ".join(kinds)), ("reveal", reveal)]
    job = f"psi in buckets, with key cleaning {_native.Party.KEY_CLEANING}"
    peer = _native.Conversation(link, job, terms)
    try:
        their_buckets, their_workers = exchange(peer, [buckets, workers], int)
        if not (1 <= their_buckets <= _MOST_BUCKETS and their_workers >= 1):
            raise PeerError("the peer broke the protocol: its buckets or workers are out of range")
        buckets, workers = max(buckets, their_buckets), min(workers, their_workers)
        cutting = _Cutting(sources, settings, buckets)
        [their_size] = exchange(peer, [cutting.size], int)

        threads = max(1, int(sum(node["CPU"] for node in nodes)) // max(workers, len(nodes)))
        # Actors reserve no CPU, which a lost part may need to be cut again.
        actor = ray.remote(Worker).options(num_cpus=0, scheduling_strategy="SPREAD")
        ports = [first_port + slot if first_port else 0 for slot in range(workers)]
        shared: PsiOptions = {"reveal": reveal}
        rounds = Rounds(peer, lambda: actor.remote(timeout, threads, shared), ports, _TRIES)
        matched = rounds.match(cutting.padded_buckets(), progress)
        peer.end(went_well=True)
    finally:
        peer.end(went_well=False)

    learns = matched[0].marks is not None
    if learns and any(cutting.counts) and their_size and not any(m.shared_keys for m in matched):
        warnings.warn("nothing is shared; check the key's columns and kinds", stacklevel=2)
    return ClusterIntersection(
        shared_keys=sum(bucket.shared_keys for bucket in matched) if learns else None,
        matching_rows=cutting.write(matched, target) if learns else None,
        keys=sum(cutting.counts),
        invalid_keys=cutting.invalid_keys,
        peer_keys_at_most=their_size * buckets,
        buckets=buckets,
        retries=rounds.retries,
        bytes_sent=sum(bucket.bytes_sent for bucket in matched),
        bytes_received=sum(bucket.bytes_received for bucket in matched),
    )


def _sources(folder: Path) -> list[Source]:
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


def _get(calls: list[Any]) -> Any:
    try:
        return ray.get(calls)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        raise (cause if isinstance(cause, Error) else DeviceError(str(error))) from None


class _Cutting:
    """This side's files, cut into buckets. Ray cuts a file again if its parts are lost."""

    def __init__(self, sources: list[Source], settings: Settings, buckets: int) -> None:
        cut = ray.remote(_buckets.cut).options(num_returns=buckets + 1)
        cuts = [cut.remote(source, settings, buckets) for source in sources]
        self._sources, self._by_file = sources, [parts[:-1] for parts in cuts]
        faults = _get([parts[-1] for parts in cuts])
        count = ray.remote(_buckets.count_keys)
        self.counts: list[int] = _get([count.remote(*parts) for parts in zip(*self._by_file)])
        self.invalid_keys: int = sum(invalid for invalid, _, _ in faults)
        if first := next((first for _, first, _ in faults if first), None):
            if not any(self.counts):
                raise InputError(f"no row has a valid key: {first}")
            warning = f"{first}; rows like this never match ({self.invalid_keys} in all)"
            warnings.warn(warning, stacklevel=3)
        for doubt in [doubt for _, _, doubts in faults for doubt in doubts][:_MOST_WARNINGS]:
            warnings.warn(doubt, stacklevel=3)
        self.size = _buckets.padded_size(sum(self.counts), buckets)
        if max(self.counts) > self.size:
            raise InputError("the keys are spread too unevenly; try another number of buckets")

    def padded_buckets(self) -> list[tuple[Any, ...]]:
        """For each bucket, the dummy keys that it needs and its parts."""
        return [(self.size - keys, *parts) for keys, *parts in zip(self.counts, *self._by_file)]

    def write(self, matched: list[Matched], target: Path) -> int:
        """Make the folder of matching rows, whole or not at all, and count them."""
        write = ray.remote(_buckets.write_matches)
        draft = Path(tempfile.mkdtemp(prefix=f".{target.name}.", dir=target.parent))
        marks = zip(*(bucket.marks or () for bucket in matched))
        files = enumerate(zip(self._sources, marks, self._by_file, strict=True))
        try:
            calls = [
                write.remote(source, draft / f"part-{index:06}.parquet", list(bits), *parts)
                for index, (source, bits, parts) in files
            ]
            rows: int = sum(_get(calls))
            for abandoned in draft.glob(".*"):
                abandoned.unlink()
            draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return rows
