"""Local clusters, and the other party's driver."""

import fcntl
import json
import os
import socket
import struct
import sys
from contextlib import contextmanager

import hushgrid.ray
import ray
from ray.cluster_utils import Cluster

SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def raise_loopback():
    own = os.readlink("/proc/self/ns/net")
    if os.environ.get("HUSHGRID_OUTER_NETWORK", own) == own:
        raise RuntimeError("Ray needs a network namespace of its own; run test_ray.py")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


@contextmanager
def cluster_of(nodes):
    raise_loopback()
    cluster = Cluster()
    node = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "object_store_memory": 200 << 20}
    try:
        cluster.add_node(**node, include_dashboard=False)
        for _ in range(nodes - 1):
            cluster.add_node(**node)
        ray.init(address=cluster.address, _node_ip_address="127.0.0.1")
        yield cluster
    finally:
        ray.shutdown()
        cluster.shutdown()


def play_connector():
    """Answers each line of arguments with a line that tells how the job ended."""
    answers, sys.stdout = os.fdopen(os.dup(1), "w", buffering=1), sys.stderr
    os.dup2(2, 1)
    with cluster_of(1):
        for line in sys.stdin:
            link, name, job = json.loads(line)
            try:
                ending = vars(getattr(hushgrid.ray, name)(link=hushgrid.connect(**link), **job))
            except hushgrid.Error as error:
                ending = {"error": str(error)}
            print(json.dumps(ending, default=lambda table: str(table.to_pydict())), file=answers)


if __name__ == "__main__":
    play_connector()
