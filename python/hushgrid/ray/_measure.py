"""Totals over the shared keys of two Parquet folders, with a cluster for each party."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Unpack

import ray

from .. import _native
from .._audit import audited
from .._engine import engine
from .._errors import InputError
from .._measure import Question, frame_of
from .._operation import FilePath
from .._tables import Bounds, Columns, GuardedOptions, Settings
from ._buckets import Source
from ._driver import TRIES, Spread, get, sources_in, warn_of
from ._worker import Meeter, Place

Asked = tuple[Settings, Question]


@dataclass(frozen=True)
class ClusterMeasurement:
    """An account of one side's run."""

    rows: Any = field(repr=False)
    """The totals, as an Arrow table. None on a side that does not learn them."""
    keys: int
    """This side's distinct keys."""
    invalid_keys: int
    peer_keys: int
    buckets: int
    retries: int
    """How many times a bucket was tried again."""
    bytes_sent: int
    bytes_received: int


@audited("measure")
def measure(
    folder: FilePath,
    key: Columns,
    *,
    link: _native.Link,
    sum: Columns = (),
    group_by: str | None = None,
    min_group: int = 1,
    clip: Bounds | None = None,
    epsilon: float | None = None,
    reveal: str = "both",
    audit: FilePath | None = None,
    buckets: int | None = None,
    workers: int | None = None,
    first_port: int | None = None,
    timeout: float = 120,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Unpack[GuardedOptions],
) -> ClusterMeasurement:
    """`hushgrid.measure` for a Parquet `folder`. The other arguments are as for `hushgrid.ray.psi`.

    Each bucket gives each side only random shares of its totals. The folder is read and checked
    before the peer is met, so the link's timeout must cover the difference in the sides' reading.
    """
    settings = Settings.of(key, "rows", {"reveal": reveal, **options})
    asked = settings, Question.of(sum, group_by, min_group, clip, epsilon)
    sources = sources_in(Path(folder))
    spread = Spread.of(sources, buckets, workers, first_port, timeout)
    tally = Tally(sources, asked, spread.buckets)
    tally.warn()
    job = f"measure in buckets, with key cleaning {_native.KEY_CLEANING}"
    peer = _native.Conversation(link, job, [])
    try:
        spread = spread.agreed(peer)
        if spread.buckets != len(tally.buckets):
            tally = Tally(sources, asked, spread.buckets)
        found = tally.measure(peer, spread, progress)
        peer.end(went_well=True)
    finally:
        peer.end(went_well=False)

    return found


def _cut(source: Source, asked: Asked, buckets: int) -> tuple[Any, ...]:
    """A part for each bucket; the groups that the parts' numbers stand for; and an account."""
    runner = engine("cpu", 1)
    parts, (sums, group_by, groups), faults = _native.Bucket.cut(
        runner, source.path, asked, buckets
    )
    source.check()
    return *parts, groups, (sums, group_by, groups, faults)


def _bucket(asked: Asked, heading: Any, threads: int, parts: Sequence[Any]) -> _native.Bucket:
    """`parts` has each file's part, and then each file's groups."""
    files = len(parts) // 2
    pairs = list(zip(parts[:files], parts[files:]))
    return _native.Bucket(engine("cpu", threads), asked, heading, pairs)


def _account(asked: Asked, heading: Any, *parts: Any) -> tuple[int, int, list[int]]:
    return _bucket(asked, heading, 1, parts).account()


class Tally:
    """This side's files, cut into buckets and checked. Ray cuts a file again if it is lost."""

    def __init__(self, sources: list[Source], asked: Asked, buckets: int) -> None:
        cut = ray.remote(_cut).options(num_returns=buckets + 2)
        *parts, groups, accounts = zip(*(cut.remote(source, asked, buckets) for source in sources))
        self._asked = asked
        self.buckets = [(*each, *groups) for each in parts]
        sums, [group_by, *_], names, self._faults = zip(*get(list(accounts)))
        widest = [max(column, key=lambda found: found[1]) for column in zip(*sums)]
        self.heading = _native.Bucket.heading((widest, group_by, list(set().union(*names))))
        account, heading = ray.remote(_account), ray.put(self.heading)
        counted = get([account.remote(asked, heading, *parts) for parts in self.buckets])
        self._regrouped = _bucket(asked, self.heading, 1, []).check(counted)
        self.keys: int = sum(keys for keys, _, _ in counted)
        self.invalid_keys: int = sum(invalid for invalid, _, _ in self._faults)

    def warn(self) -> None:
        """Tell the caller of `measure` what may make the answer wrong."""
        warn_of(self._faults, self.keys)
        if self._regrouped:
            warnings.warn(self._regrouped, stacklevel=4)

    def measure(
        self,
        peer: _native.Conversation,
        spread: Spread,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> ClusterMeasurement:
        """Compute the totals with the peer's workers."""
        table = self._asked, self.heading, self.keys, spread.buckets
        # A second try at the last step would show the same totals under other noise.
        once, rounds = (spread.rounds(peer, _Worker, tries, *table) for tries in (1, TRIES))
        [size] = once.match([("agree",)])
        Settings.announce(size)
        shares = rounds.match([("share", *parts) for parts in self.buckets], progress)
        [(totals, counts)] = once.match([("conclude", *(share for share, _, _ in shares))])
        for _, sent, received in shares:
            counts["bytes_sent"] += sent
            counts["bytes_received"] += received
        return ClusterMeasurement(
            frame_of("pyarrow", *totals),
            self.keys,
            self.invalid_keys,
            counts["peer_keys"],
            spread.buckets,
            rounds.retries,
            counts["bytes_sent"],
            counts["bytes_received"],
        )


class _Worker(Meeter):
    def __init__(
        self, timeout: float, place: Place, asked: Asked, heading: Any, keys: int, buckets: int
    ) -> None:
        super().__init__(timeout, place)
        settings, question = asked
        asked = replace(settings, memory=settings.memory or str(place.memory())), question
        self._table, self._keys, self._buckets = (asked, heading, place.threads), keys, buckets

    def match(self, step: str, *parts: Any) -> Any:
        """Take one step with the counterpart."""
        if self._link is None:
            raise InputError("the worker has no counterpart")
        runner, link, keys = engine("cpu", self._threads), self._link, self._keys
        if step == "share":
            return _bucket(*self._table, parts).share(runner, link, keys, self._buckets)
        if step == "agree":
            return _bucket(*self._table, []).agree(link, keys)
        found = _bucket(*self._table, []).conclude(runner, link, keys, parts)
        return (found.columns, found.places, found.rows), dict(found.counts)
