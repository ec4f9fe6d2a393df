"""Gathering single requests into batches, for threads and for asyncio."""

import asyncio
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

from . import _native
from ._columns import Cell, cell, roles
from ._engine import engine
from ._errors import Error, InputError, RowError, checked
from ._operation import FilePath, prepare
from ._rows import STATUS_TEXTS


class _Requests:
    @checked
    def __init__(
        self,
        operation: str,
        curve: FilePath | None = None,
        /,
        *,
        batch_size: int = 16384,
        delay: float = 0.0005,
        capacity: int = 65536,
        device: str = "auto",
        threads: int | None = None,
        **settings: Any,
    ) -> None:
        """Start a queue for an operation such as "verify", with its `settings`.

        A batch starts when it has `batch_size` requests, or its first has waited `delay` seconds.
        Callers wait while `capacity` requests are unanswered. With `digest=True`, requests hold
        digests in place of messages.
        """
        if min(batch_size, capacity) < 1:
            raise InputError("batch_size and capacity must be at least 1")
        prepared = prepare(operation, {"curve": curve, **settings})
        self._operation = prepared
        self._inputs, self._is_check = roles(prepared), not prepared.outputs
        # The semaphore keeps the limit. A request whose caller gave up may still be running.
        self._queue: _native.Queue | None = _native.Queue(
            engine(device, threads), prepared, min(batch_size, capacity), delay, 1 << 62
        )
        self._start(capacity)

    def _start(self, capacity: int) -> None:
        raise NotImplementedError

    @checked
    def _submit(self, cells: tuple[Cell, ...]) -> _native.Ticket:
        if len(cells) != len(self._inputs):
            self._operation.taking(len(cells))
        queue = self._queue
        if queue is None:
            raise InputError("the queue is closed")
        return queue.submit([cell(role, value) for role, value in zip(self._inputs, cells)])

    def _result(self, ticket: _native.Ticket) -> Any:
        code, outputs = ticket.answer()
        if self._is_check:
            return code == 0
        if code != 0:
            raise RowError(STATUS_TEXTS[code], STATUS_TEXTS[code])
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def _finish(self) -> None:
        # Freeing it runs the requests that it holds.
        self._queue = None


class Queue(_Requests):
    """Batches one operation's requests from any number of threads.

    >>> with Queue("public", "ed25519") as queue:
    ...     len(queue.call(bytes(32)))
    32
    """

    def _start(self, capacity: int) -> None:
        self._room = threading.Semaphore(capacity)

    def call(self, *cells: Cell) -> Any:
        """Submit a cell for each of the operation's inputs, and wait for the answer.

        A check such as "verify" returns a `bool`. Any other operation returns `bytes`, or a tuple
        if it has several outputs, and raises `RowError` if this request failed.
        """
        with self._room:
            ticket = self._submit(cells)
            ticket.wait()
        return self._result(ticket)

    def close(self) -> None:
        """Finish the requests that were taken, and take no more."""
        self._finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncQueue(_Requests):
    """Batches one operation's requests from the tasks of one event loop."""

    def _start(self, capacity: int) -> None:
        self._room = asyncio.Semaphore(capacity)
        self._waiting: deque[tuple[_native.Ticket, asyncio.Future[Any]]] = deque()
        self._delivering: asyncio.Task[None] | None = None
        # The loop's own executor may be busy with the very work that awaits this queue.
        self._waiter = ThreadPoolExecutor(1, "hushgrid-queue")

    async def call(self, *cells: Cell) -> Any:
        """Like `Queue.call`. A request that is cancelled once it is submitted still runs."""
        await self._room.acquire()
        try:
            ticket = self._submit(cells)
        except BaseException:
            self._room.release()
            raise
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((ticket, answer))
        if self._delivering is None or self._delivering.done():
            self._delivering = asyncio.create_task(self._deliver())
        return await answer

    async def _deliver(self) -> None:
        """Requests finish in order, so one wait serves a whole batch."""
        while self._waiting:
            ticket, answer = self._waiting[0]
            if not ticket.is_done():
                await asyncio.get_running_loop().run_in_executor(self._waiter, ticket.wait)
            self._waiting.popleft()
            self._room.release()
            if not answer.cancelled():
                try:
                    answer.set_result(self._result(ticket))
                except Error as error:
                    answer.set_exception(error)

    async def close(self) -> None:
        """Finish the requests that were taken, and take no more."""
        await asyncio.to_thread(self._finish)
        if self._delivering is not None and not self._delivering.done():
            await asyncio.shield(self._delivering)
        self._waiter.shutdown(wait=False)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
