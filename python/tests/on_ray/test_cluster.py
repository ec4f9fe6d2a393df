"""A cluster of two nodes gives a single machine's results, even if workers die."""

import json
import os
import signal
import subprocess
import sys
import time

import clusters
import hushgrid.ray
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import ray
from hushgrid.ray._rounds import Rounds

pytestmark = pytest.mark.usefixtures("cluster")


@pytest.fixture(scope="module")
def cluster():
    with clusters.cluster_of(2) as started:
        yield started


@pytest.fixture(scope="module")
def connector():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, clusters.__file__], **pipes) as driver:
        yield driver


@pytest.fixture
def against(connector, trust, tmp_path):
    """Runs a job on two tables, each cut into files, and gives both sides' accounts."""

    def run(ours, theirs, key, their_options, job="psi", **options):
        for name, table in [("ours", ours), ("theirs", theirs)]:
            (tmp_path / name).mkdir(exist_ok=True)
            (tmp_path / name / "_SUCCESS").touch()
            for index, batch in enumerate(table.to_batches(len(table) // 3 + 1)):
                pq.write_table(pa.table(batch), tmp_path / name / f"{index}.parquet")
        link = hushgrid.listen("127.0.0.1:0", **trust[0])
        theirs = {"folder": tmp_path / "theirs", "key": key} | their_options
        if job == "psi":
            options["output"], theirs["output"] = tmp_path / "our-rows", tmp_path / "their-rows"
        line = [{"address": f"127.0.0.1:{link.port}", **trust[1]}, job, theirs]
        print(json.dumps(line, default=str), file=connector.stdin, flush=True)
        try:
            found = getattr(hushgrid.ray, job)(tmp_path / "ours", key, link=link, **options)
        finally:
            account = json.loads(connector.stdout.readline())
        return found, account

    return run


def live_actors(name):
    actors = ray._private.state.actors().values()
    return [each for each in actors if name in each["ActorClassName"] and each["State"] == "ALIVE"]


def kill_actors(name, at_most=1):
    actors = live_actors(name)
    assert actors
    for actor in actors[:at_most]:
        os.kill(actor["Pid"], signal.SIGKILL)


def test_stages_survive_the_death_of_their_actors(tmp_path):
    rows, secret = 6000, bytes(range(1, 33))
    messages = [None if row == 5 else f"pay {row}" for row in range(rows)]
    table = pa.table({"row": range(rows), "text": messages})
    blocks = ray.data.from_arrow([pa.table(batch) for batch in table.to_batches(100)])
    killed = tmp_path / "killed"

    def hold_back_the_second_half(batch):
        while batch["row"][0].as_py() >= rows // 2 and not killed.exists():
            time.sleep(0.05)
        return batch

    blocks = blocks.map_batches(hold_back_the_second_half, batch_format="pyarrow")
    columns = {"secret": secret, "message": "text"}
    signed = hushgrid.ray.apply(
        blocks, "sign", "p256", columns=columns, deterministic=True, batch_size=100
    )
    batches = []
    for batch in signed.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
        if not batches:
            kill_actors("Hushgrid", at_most=2)
            killed.touch()
        batches.append(batch)
    found = pa.concat_tables(batches).sort_by("row")
    expected = hushgrid.sign("p256", secret, messages, deterministic=True)
    assert found["signature"].to_pylist() == list(expected)
    assert found["status"].to_pylist() == expected.status.tolist()


def test_a_stage_is_checked_before_it_runs():
    dataset = ray.data.from_arrow(pa.table({"secret": [b"1"]}))
    with pytest.raises(hushgrid.InputError, match="no input 'key'"):
        hushgrid.ray.apply(dataset, "public", "p256", columns={"key": "secret"})
    with pytest.raises(hushgrid.DeviceError, match="no node"):
        hushgrid.ray.apply(dataset, "public", "p256", device="cuda")


def test_a_side_that_is_not_told_writes_nothing(against, tmp_path):
    ours, theirs, terms = pa.table({"id": [1, 2]}), pa.table({"id": [2, 3]}), {"reveal": "listener"}
    found, account = against(ours, theirs, "id", terms, buckets=3, **terms)
    assert pq.read_table(tmp_path / "our-rows")["id"].to_pylist() == [2] and found.shared_keys == 1
    assert account["shared_keys"] is None and not (tmp_path / "their-rows").exists()


def test_keys_are_cleaned_and_doubted_as_on_one_machine(against, tmp_path):
    names = pa.array(["Işık O’Neil", "Lund", "N/A"], pa.string_view())
    theirs = pa.table({"name": [b"ISIK ONEIL", b"Lind"]})
    with pytest.warns(UserWarning, match="N/A.*--null"):
        against(pa.table({"name": names}), theirs, "name:name", {})
    assert pq.read_table(tmp_path / "our-rows")["name"].to_pylist() == ["Işık O’Neil"]


def test_sides_that_differ_are_refused(against, tmp_path):
    table = pa.table({"id": [1]})
    with pytest.raises(hushgrid.InputError, match="reveal"):
        against(table, table, "id", {"reveal": "connector"})
    assert not (tmp_path / "our-rows").exists()


def test_totals_in_buckets_are_those_of_one_machine(against, rng):
    ids = [[rng.randrange(3000) for _ in range(2000)] for _ in range(2)]
    ours = pa.table({"id": ids[0], "g": [f"g{row // 90}" for row in range(2000)], "n": ids[1]})
    theirs = pa.table({"id": ids[1], "spend": [1.5] * 1999 + [-0.125]})
    asked = {"group_by": "g", "min_group": 25, "clip": (-1, 2000)}
    with pytest.warns(UserWarning, match="several groups"):
        alone = hushgrid.measure(ours, "id", other=theirs, sum=["n", "spend"], **asked)
    their_options = {"sum": "spend", "buckets": 3, "min_shared": 500}
    guard = {"peer_keys": (alone.peer_keys, alone.peer_keys)}
    with pytest.warns(UserWarning, match="several groups"):
        found, account = against(
            ours, theirs, "id", their_options, "measure", sum="n", **asked, **guard
        )
    assert found.rows == alone.rows and 3 < len(alone.rows) < 23 and found.buckets == 3
    assert account["rows"] == str(alone.rows.to_pydict()) and account["keys"] == found.peer_keys


def test_the_peers_guard_stops_a_cluster_before_it_learns_any_row(against, tmp_path):
    ours, theirs = pa.table({"id": [1, 2]}), pa.table({"id": [2, 3]})
    with pytest.raises(hushgrid.GuardError, match="fewer than 2"):
        against(ours, theirs, "id", {"min_shared": 2})
    assert not (tmp_path / "our-rows").exists() and not (tmp_path / "their-rows").exists()


def test_a_bad_cell_stops_a_cluster_before_it_meets_its_peer(tmp_path, trust):
    (tmp_path / "ours").mkdir()
    pq.write_table(pa.table({"id": [1, 2], "x": ["1", "ten"]}), tmp_path / "ours" / "0.parquet")
    link = hushgrid.listen("127.0.0.1:0", **trust[0])
    with pytest.raises(hushgrid.InputError, match='0.parquet, line 2: "ten"'):
        hushgrid.ray.measure(tmp_path / "ours", "id", sum="x", link=link)


# It is last, as it leaves the cluster a node short.
def test_psi_survives_the_death_of_a_worker_and_of_a_node(against, cluster, rng, tmp_path):
    def table(spelling):
        mails = [spelling.format(rng.randrange(40_000)) for _ in range(20_000)]
        return pa.table({"row": range(20_001), "mail": [*mails, None]})

    faults = [lambda: cluster.remove_node(*cluster.worker_nodes), lambda: kill_actors("Worker")]

    def progress(*_):
        if faults:
            faults.pop()()

    ours, theirs = table("u{}@example.org"), table("U{}@Example.org")
    found, account = against(
        ours,
        theirs,
        "mail:email",
        {"workers": 2, "timeout": 20},
        buckets=8,
        timeout=20,
        progress=progress,
    )
    assert not faults and found.retries == account["retries"] >= 1
    for own, other, folder in [(ours, theirs, "our-rows"), (theirs, ours, "their-rows")]:
        alone = hushgrid.psi(own, "mail:email", other=other)
        assert pq.read_table(tmp_path / folder) == alone.rows
        assert found.shared_keys == account["shared_keys"] == alone.shared_keys > 5000


def test_a_bucket_whose_peer_failed_a_check_is_not_tried_again():
    class Echo:
        listens = True

        def exchange(self, message):
            return message

    class Cheated:
        def introduce(self):
            return "key"

        def listen(self, peer, port):
            return "address"

        def match(self):
            raise hushgrid.PeerError("the peer broke the protocol: its trees fail their check")

    rounds = Rounds(Echo(), ray.remote(Cheated).options(num_cpus=0).remote, [0], tries=4)
    with pytest.raises(hushgrid.PeerError, match="bucket 0 is not tried again"):
        rounds.match([[]])
    assert rounds.retries == 0
