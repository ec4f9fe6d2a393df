"""Matching buckets in rounds, in step with the peer's driver, and trying failed ones again."""

import json
import logging
from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import ray

from .. import _native
from .._errors import DeviceError, Error, GuardError, InputError, PeerError

_log = logging.getLogger("hushgrid.ray")
T = TypeVar("T")


def exchange(peer: _native.Conversation, ours: Sequence[T], kind: type[T]) -> list[T]:
    """Send a list, and return the peer's, which must have the same length and type."""
    message = peer.exchange(json.dumps(list(ours)).encode())
    try:
        theirs = json.loads(message)
    except (ValueError, RecursionError):
        theirs = None
    if isinstance(theirs, list) and [type(item) for item in theirs] == [kind] * len(ours):
        return theirs
    raise PeerError("the peer broke the protocol: its message is malformed")


class Rounds:
    """Both drivers see the same outcomes, so they choose the same buckets for each round."""

    def __init__(
        self, peer: _native.Conversation, hire: Callable[[], Any], ports: Sequence[int], tries: int
    ) -> None:
        self._peer, self._hire, self._ports, self._tries = peer, hire, ports, tries
        self._workers: list[Any] = [None] * len(ports)
        self._causes: dict[int, Exception] = {}
        self.retries = 0

    def match(
        self,
        buckets: Sequence[Sequence[Any]],
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> list[Any]:
        """Each bucket is the arguments of a worker's `match`, whose result must be true."""
        left, failures = deque(range(len(buckets))), Counter[int]()
        done: dict[int, Any] = {}
        try:
            while left:
                chosen = [left.popleft() for _ in range(min(len(left), len(self._ports)))]
                outcomes = self._round([buckets[bucket] for bucket in chosen])
                for slot, (bucket, outcome) in enumerate(zip(chosen, outcomes)):
                    if outcome is None:
                        failures[bucket] += 1
                        self._recover(slot, bucket, failures[bucket])
                        left.append(bucket)
                    else:
                        done[bucket] = outcome
                progress(len(done), len(buckets))
        finally:
            for slot in range(len(self._workers)):
                self._dismiss(slot)
        return [done[bucket] for bucket in range(len(buckets))]

    def _round(self, buckets: Sequence[Sequence[Any]]) -> list[Any]:
        """An empty text, from either side, marks a slot that is out of this round."""
        slots, self._causes = range(len(buckets)), {}
        for slot in slots:
            self._workers[slot] = self._workers[slot] or self._hire()
        workers = self._workers
        keys = self._tell(self._gather([workers[slot].introduce.remote() for slot in slots]))
        if self._peer.listens:
            waits = [keys[s] and workers[s].listen.remote(keys[s], self._ports[s]) for s in slots]
            self._tell(self._gather(waits))
            ready = self._tell(["ready"] * len(slots))
        else:
            addresses = self._tell(["ready"] * len(slots))
            aims = [addresses[s] and workers[s].aim.remote(keys[s], addresses[s]) for s in slots]
            ready = self._tell(self._gather(aims))

        outcomes = self._gather([ready[s] and workers[s].match.remote(*buckets[s]) for s in slots])
        agreed = self._tell(["done" if outcome else "" for outcome in outcomes])
        return [outcome if both else None for outcome, both in zip(outcomes, agreed)]

    def _tell(self, ours: list[str]) -> list[str]:
        theirs = exchange(self._peer, ours, str)
        return [own and other for own, other in zip(ours, theirs)]

    def _gather(self, calls: list[Any]) -> list[Any]:
        results: list[Any] = [""] * len(calls)
        for slot, call in enumerate(calls):
            try:
                results[slot] = call and ray.get(call)
            except ray.exceptions.RayError as error:
                self._causes[slot] = getattr(error, "cause", None) or error
        return results

    def _recover(self, slot: int, bucket: int, failures: int) -> None:
        cause = self._causes.get(slot, PeerError("the peer's worker failed"))
        if self._tries == 1 and isinstance(cause, Error):
            raise cause
        # Another try would give a peer that cheats another guess.
        if isinstance(cause, GuardError) or "broke the protocol" in str(cause):
            raise PeerError(f"bucket {bucket} is not tried again: {cause}") from cause
        if failures >= self._tries:
            kind = type(cause) if isinstance(cause, InputError | PeerError) else DeviceError
            raise kind(f"bucket {bucket} failed {failures} times: {cause}") from cause
        _log.warning("bucket %d will be tried again: %s", bucket, cause)
        self.retries += 1
        if slot in self._causes:
            self._dismiss(slot)

    def _dismiss(self, slot: int) -> None:
        if self._workers[slot] is not None:
            ray.kill(self._workers[slot])
            self._workers[slot] = None
