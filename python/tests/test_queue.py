import asyncio
from concurrent.futures import ThreadPoolExecutor

import hushgrid
import pytest

PRIME = 2**127 - 1
SQUARE = {"operation": "sqr", "modulus": PRIME}


def test_each_thread_gets_its_own_answer():
    with hushgrid.Queue("field", **SQUARE, batch_size=3, capacity=5) as queue:
        with ThreadPoolExecutor(16) as pool:
            answers = list(pool.map(queue.call, range(500)))
        with pytest.raises(hushgrid.RowError):
            queue.call(PRIME)
        with pytest.raises(hushgrid.InputError, match="but 2 came"):
            queue.call(1, 2)
    assert answers == [(a * a).to_bytes(16) for a in range(500)]
    with pytest.raises(hushgrid.InputError, match="closed"):
        queue.call(1)


def test_a_check_gives_a_bool_and_several_outputs_a_tuple():
    secret, public = (rows[0] for rows in hushgrid.keygen("secp256k1", 1))
    [signature] = hushgrid.sign("secp256k1", secret, ["pay"], format="recoverable")
    with hushgrid.Queue("verify", "secp256k1") as queue:
        assert queue.call(public, signature[:64], "pay") is True
        assert queue.call(public, signature[:64], "nay") is False
    with hushgrid.Queue("recover", "secp256k1") as queue:
        key, address = queue.call(signature, "pay")
    assert key == public and len(address) == 20


def test_each_task_gets_its_own_answer():
    async def serve():
        async with hushgrid.AsyncQueue("field", **SQUARE, batch_size=64, capacity=100) as queue:
            calls = map(queue.call, [*range(2000), PRIME])
            return await asyncio.gather(*calls, return_exceptions=True)

    *answers, failure = asyncio.run(serve())
    assert answers == [(a * a).to_bytes(16) for a in range(2000)]
    assert isinstance(failure, hushgrid.RowError)


def test_closing_finishes_what_waits_and_cancelling_harms_no_other():
    async def serve():
        queue = hushgrid.AsyncQueue("field", **SQUARE, delay=3600)
        cancelled, kept = (asyncio.create_task(queue.call(a)) for a in (2, 3))
        await asyncio.sleep(0.05)
        assert not kept.done()
        cancelled.cancel()
        await queue.close()
        return await kept

    assert asyncio.run(asyncio.wait_for(serve(), 30)) == (9).to_bytes(16)


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("keygen", {"count": 1}, "whole batch"),
        ("verify", {"capacity": 0}, "at least 1"),
        ("verify", {"delay": -1}, "number of seconds"),
    ],
)
def test_a_queue_that_could_not_work_is_refused(name, settings, cause):
    with pytest.raises(hushgrid.InputError, match=cause):
        hushgrid.Queue(name, "p256", **settings)
