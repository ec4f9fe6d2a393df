"""The package in its process: signals, threads, forks, docstrings and the command."""

import doctest
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import hushgrid
import numpy as np
import pytest

# From the start of a call to its KeyboardInterrupt. Each call would otherwise take far longer.
MOST_SECONDS = 5


def seconds_to_interrupt(call):
    """The signal comes from a Python thread, which can run only if the call releases the GIL."""
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    # A shell has its background jobs ignore the signal.
    before, start = signal.signal(signal.SIGINT, signal.default_int_handler), time.monotonic()
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    return time.monotonic() - start


def test_ctrl_c_stops_a_long_batch():
    [point], scalars = hushgrid.keygen("p256", 1).public, np.ones((2_000_000, 32), np.uint8)
    points = np.tile(np.frombuffer(point, np.uint8), (len(scalars), 1))
    options = {"device": "cpu", "threads": 1}
    assert (
        seconds_to_interrupt(lambda: hushgrid.mul("p256", scalars, points, **options))
        < MOST_SECONDS
    )
    assert hushgrid.keygen("p256", 1, **options).public.ok.all()


def test_ctrl_c_stops_an_intersection(tmp_path):
    file = tmp_path / "ids.csv"
    file.write_text("\n".join(["id", *map(str, range(1_000_000))]))
    slow = {"protocol": "dh", "curve": "p256", "device": "cpu", "threads": 1}
    assert seconds_to_interrupt(lambda: hushgrid.psi(file, "id", other=file, **slow)) < MOST_SECONDS


def test_ctrl_c_stops_garbling():
    long = "ACGT" * 10_000
    assert (
        seconds_to_interrupt(lambda: hushgrid.align("edit", long, other=long, device="cpu"))
        < MOST_SECONDS
    )


def test_ctrl_c_stops_the_wait_for_a_peer(trust):
    link = hushgrid.listen("127.0.0.1:0", **trust[0])
    assert seconds_to_interrupt(lambda: hushgrid.align("edit", "A", link=link)) < MOST_SECONDS


@pytest.mark.parametrize("side", ["listen", "connect"])
def test_ctrl_c_stops_the_wait_for_a_handshake(side, tmp_path):
    hushgrid.group.new(tmp_path)
    hushgrid.group.issue(tmp_path, count=1, output=tmp_path / "own")
    # A port that is held, and on which nobody listens.
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{held.getsockname()[1] if side == 'connect' else 0}"
        meet = {side: address}
        assert (
            seconds_to_interrupt(lambda: hushgrid.handshake(tmp_path / "own", **meet))
            < MOST_SECONDS
        )


def test_ctrl_c_stops_the_wait_for_a_queue():
    with hushgrid.Queue("public", "ed25519", delay=60) as queue:
        assert seconds_to_interrupt(lambda: queue.call(bytes(32))) < MOST_SECONDS


def public_key(secret):
    return hushgrid.public("p256", [secret], device="cpu")[0]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_has_an_engine_of_its_own():
    expected = public_key(b"\7" * 32)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(public_key, [b"\7" * 32]).get(30) == expected


def test_everything_public_has_a_docstring_whose_examples_hold():
    public = [name for name in hushgrid.__all__ if not name.startswith("_")]
    assert [name for name in public if not getattr(hushgrid, name).__doc__] == []
    for module in (hushgrid, hushgrid._queue):
        failed, tried = doctest.testmod(module)
        assert tried and not failed


def test_the_commands_that_describe_the_machine():
    assert {"secp256k1", "bls12-381"} <= set(hushgrid.curves())
    assert "cpu" in hushgrid.devices().lower()
    [figure] = hushgrid.bench("verify/p256", rows=64, device="cpu")
    assert (figure["name"], figure["scope"], figure["rows"]) == ("verify/p256", "host", 64)
    with pytest.raises(hushgrid.InputError, match="no benchmark"):
        hushgrid.bench("nothing")


def test_the_demo_runs_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert hushgrid.demo(device="cpu")


def test_nvrtc_is_not_looked_for_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", ["", ".", os.getcwd(), "/usr/lib"])
    assert hushgrid._engine._installed_folders() == [os.path.realpath("/usr/lib")]


def test_workers_on_one_node_share_its_memory_limit():
    script = """
import resource
from hushgrid._native import share_of_memory
resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
print(*(share_of_memory(workers) >> 20 for workers in (1, 4, 1000)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "512 128 64\n"
