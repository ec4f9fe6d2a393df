"""The manual's Python examples, each given the names that its page takes for granted."""

import ast
import asyncio
import doctest
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hushgrid
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
HEADING_OR_EXAMPLE = re.compile(
    r"^#+ (?P<heading>[^\n]*)|^```(?P<language>\w*)\n(?P<code>.*?)^```", re.MULTILINE | re.DOTALL
)


def read_examples():
    """The code under each "page: heading"."""
    found = {}
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for match in HEADING_OR_EXAMPLE.finditer(page.read_text()):
            if match["heading"]:
                place = f"{page.name}: {match['heading']}"
            elif match["language"] == "python":
                found[place] = found.get(place, "") + match["code"]
    return found


EXAMPLES = read_examples()
QUEUE, TWO_PARTIES = "queue.md: The batching queue", "python.md: Two parties"
SKIPPED = {
    "python.md: On the GPU": "it needs a card and CuPy; test_gpu.py makes the same calls",
    "ray.md: Batch operations": "it needs a cluster; on_ray/ makes the same calls",
    "ray.md: Totals": "it needs two clusters; on_ray/ makes the same calls",
    "ray.md: Set intersection": "it needs two clusters; on_ray/ makes the same calls",
}


def compiled(code):
    return compile(code, "the manual", "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)


def run(code, **given):
    """Gives the names that the code leaves."""
    names = {"hushgrid": hushgrid, **given}
    if awaitable := eval(compiled(code), names):
        asyncio.run(awaitable)
    return names


@pytest.mark.parametrize("place", sorted({*EXAMPLES, *SKIPPED} - {QUEUE, TWO_PARTIES}))
def test_an_example_that_stands_alone(place, examples, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(examples)
    monkeypatch.chdir(tmp_path)
    if place in SKIPPED:
        compiled(EXAMPLES[place])
        pytest.skip(f"{place} is only parsed: {SKIPPED[place]}")
    run(EXAMPLES[place])


def test_the_queue():
    keys, digest = hushgrid.keygen("secp256k1", 1), bytes(range(32))
    signature = hushgrid.sign("secp256k1", keys.secret, digest=[digest])[0]
    for asked, verdict in [(digest, True), (digest[::-1], False)]:
        names = run(EXAMPLES[QUEUE], public=keys.public[0], signature=signature, digest=asked)
        assert names["valid"] is verdict


def test_two_parties(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours, theirs = hushgrid.identity("clinic.key"), hushgrid.identity("registry.key")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    code, replaced = re.subn(r"0\.0\.0\.0:\d+", address, EXAMPLES[TWO_PARTIES])
    assert replaced == 1
    link = hushgrid.connect(address, identity="registry.key", peer=ours, timeout=30)
    with ThreadPoolExecutor(1) as pool:
        registry = examples / "patients-registry.csv"
        peer = pool.submit(hushgrid.psi, registry, ["name", "born:date"], link=link)
        patients = pd.read_csv(examples / "patients-clinic.csv")
        shared = run(code, patients=patients, their_fingerprint=theirs)["shared"]
    assert shared["record"].tolist() == ["C-01", "C-03", "C-06", "C-07", "C-08"]
    assert peer.result().shared_keys == 4


def test_the_tutorial_shows_what_is_printed():
    page = (ROOT / "docs/tutorials/python.md").read_text()
    session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    # A million take minutes on two cores, and no output that the page shows depends on the count.
    session, replaced = re.subn("count = 1_000_000", "count = 2_000", session)
    assert replaced == 1
    test = doctest.DocTestParser().get_doctest(session, {}, "the tutorial", None, 0)
    outcome = doctest.DocTestRunner().run(test)
    assert outcome.attempted == page.count(">>> ") and not outcome.failed


def test_the_packages_own_example():
    outcome = doctest.testmod(hushgrid)
    assert outcome.attempted and not outcome.failed
