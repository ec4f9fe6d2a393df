import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hushgrid
import pytest

# test_ray.py runs these, in a network namespace of their own.
collect_ignore = ["on_ray"]


@pytest.fixture
def rng():
    return random.Random(1)


@pytest.fixture
def examples():
    return Path(__file__).parents[2] / "examples"


@pytest.fixture
def trust(tmp_path):
    """The listener's credentials and the connector's."""
    files = [tmp_path / "a.key", tmp_path / "b.key"]
    fingerprints = [hushgrid.identity(file) for file in files]
    return [{"identity": file, "peer": peer} for file, peer in zip(files, fingerprints[::-1])]


@pytest.fixture
def meet(trust):
    """Runs two functions of a link against each other over loopback, and gives their futures."""

    def run(listener, connector):
        waiting = hushgrid.listen("127.0.0.1:0", timeout=30, **trust[0])
        calling = hushgrid.connect(f"127.0.0.1:{waiting.port}", timeout=30, **trust[1])
        with ThreadPoolExecutor(2) as pool:
            return pool.submit(listener, waiting), pool.submit(connector, calling)

    return run


@pytest.fixture
def member(tmp_path):
    """Issues credentials, and gives their file."""

    def enrol(name, of="club", count=3):
        if not (tmp_path / of).exists():
            hushgrid.group.new(tmp_path / of)
        assert (
            hushgrid.group.issue(tmp_path / of, count=count, output=tmp_path / name, member=name)
            == name
        )
        return tmp_path / name

    return enrol
