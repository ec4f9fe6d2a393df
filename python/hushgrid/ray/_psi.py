"""Private set intersection of two Parquet folders, with a cluster for each party."""

import shutil
import tempfile
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import ray

from .. import _native
from .._audit import audited
from .._errors import InputError
from .._measure import Question
from .._operation import FilePath
from .._tables import GuardedOptions, Settings
from . import _buckets
from ._buckets import Source
from ._driver import TRIES, Spread, get, sources_in, warn_of
from ._measure import Tally
from ._rounds import exchange
from ._worker import Matched, Worker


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


@audited("psi")
def psi(
    folder: FilePath,
    key: str | Sequence[str],
    *,
    link: _native.Link,
    output: FilePath,
    reveal: str = "both",
    audit: FilePath | None = None,
    buckets: int | None = None,
    workers: int | None = None,
    first_port: int | None = None,
    timeout: float = 120,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Unpack[GuardedOptions],
) -> ClusterIntersection:
    """Write to the new folder `output` the rows of a Parquet `folder` whose key the peer has too.

    Both folders must be at the same path on every node. `link` joins the two drivers. Then up to
    `workers` actors, by default one for each node, each meet one of the peer's: on the listener's
    side they take ports from `first_port` up, or any. A bucket is tried again if its worker dies,
    or is silent for `timeout` seconds. `progress` is given the buckets done, and their total.
    """
    settings = Settings.of(key, "rows", {"reveal": reveal, **options}, but=("security",))
    sources, target = sources_in(Path(folder)), Path(output).absolute()
    if target.exists() or not target.parent.is_dir():
        raise InputError(f"{target} must not exist yet, and its parent must")
    if reveal not in ("both", "listener", "connector"):
        raise InputError("reveal is both, listener or connector")
    spread = Spread.of(sources, buckets, workers, first_port, timeout)

    kinds = [name.rpartition(":")[2].lower() if ":" in name else "text" for name in settings.keys]
    terms = [("key kinds", ", ".join(kinds)), ("reveal", reveal)]
    job = f"psi in buckets, with key cleaning {_native.KEY_CLEANING}"
    peer = _native.Conversation(link, job, terms)
    try:
        spread = spread.agreed(peer)
        buckets = spread.buckets
        cutting = _Cutting(sources, settings, buckets)
        guards = int(settings.peer_keys is not None or settings.min_shared != 0)
        their_size, their_guards = exchange(peer, [cutting.size, guards], int)
        if guards or their_guards:
            # A bucket cannot apply them alone. The count goes only to who will learn the rows.
            counting = settings, Question.of((), None, 1, None, None)
            Tally(sources, counting, buckets).measure(peer, spread)
        # Each bucket holds the peer to what it declared here.
        size = f"{their_size}:{their_size}"
        each = {"reveal": reveal, "security": "malicious", "peer_keys": size}
        if settings.memory is not None:
            each["memory"] = str(settings.memory)
        rounds = spread.rounds(peer, Worker, TRIES, each)
        matched = rounds.match(cutting.padded_buckets(), progress)
        peer.end(went_well=True)
    finally:
        peer.end(went_well=False)

    learns = matched[0].marks is not None
    if learns and any(cutting.counts) and their_size and not any(m.shared_keys for m in matched):
        warnings.warn("nothing is shared; check the key's columns and kinds", stacklevel=3)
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


class _Cutting:
    """This side's files, cut into buckets. Ray cuts a file again if its parts are lost."""

    def __init__(self, sources: list[Source], settings: Settings, buckets: int) -> None:
        cut = ray.remote(_buckets.cut).options(num_returns=buckets + 1)
        cuts = [cut.remote(source, settings, buckets) for source in sources]
        self._sources, self._by_file = sources, [parts[:-1] for parts in cuts]
        faults = get([parts[-1] for parts in cuts])
        count = ray.remote(_buckets.count_keys)
        self.counts: list[int] = get([count.remote(*parts) for parts in zip(*self._by_file)])
        self.invalid_keys: int = sum(invalid for invalid, _, _ in faults)
        warn_of(faults, sum(self.counts))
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
            rows: int = sum(get(calls))
            for abandoned in draft.glob(".*"):
                abandoned.unlink()
            draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        return rows
